"""Duplicate students, or twins: two ids that hold one person's answers."""

from collections.abc import Iterable
from functools import cache

import numpy as np
from scipy import sparse
from scipy.special import expit, gammaln, log_expit

from benchmark.data.close_pairs import MIN_SHARED, Pairs, close_by_runs, close_to, cost_of_all_pairs
from benchmark.data.lookalikes import expected_lookalikes
from edugraph_core.data import Answers, Floats, Ids, pieces

AGREEMENT = 0.98
FALSE_ALARM = 0.01
"""The chance, over all pairs together, of accusing an honest one."""
NEAR = 0.88
"""Pairs that agree this often, and less than twins, show how alike honest students can be."""
LOOKALIKES = 0.05
"""Twins are so alike that the log would hold fewer honest pairs like them than this."""
EXHAUSTIVE = 1e9
"""Up to this cost, a few seconds, every pair of students is compared."""
SAMPLE = 500
"""Look-alikes are counted around this many students."""


def find_twins(first: Answers) -> Ids:
    """[pairs, 2], lower id first, from first attempts.

    Twins agree on 98% of the questions that they share, and that agreement must be beyond chance
    in three ways: given how many each got wrong, given how hard each question is, and given how
    alike this log's students of like skills are. Without the second, an exam of very easy and very
    hard questions would be full of twins; without the third, an exam of yes-or-no skills would.
    """
    students = np.count_nonzero(np.bincount(first.student))
    first = first[np.bincount(first.student)[first.student] >= MIN_SHARED]
    if not len(first):
        return np.empty((0, 2), np.int64)
    signs = sparse.csr_array((2.0 * first.correct - 1, (first.student, first.question)))
    limit = np.log(FALSE_ALARM / max(1, students * (students - 1) / 2))
    rasch = cache(lambda: _rough_rasch(first))

    def beyond_one_ability(candidates: Iterable[Pairs]) -> Pairs:
        found = [Pairs(np.empty((0, 2), np.int64), *np.empty((2, 0), np.int64))]
        for pairs in (c.where(some) for c in candidates for some in pieces(c.shared, 2_000_000)):
            if len(pairs.shared):
                one, other = (signs[pairs.students[:, side]] for side in (0, 1))
                one, other = one * abs(other), other * abs(one)  # their shared questions only
                by_counts = _log_chance_of_shared_errors(one, other)
                by_rasch = _log_chance_of_agreeing(
                    one, other, rasch()[0][pairs.students], rasch()[1]
                )
                found.append(pairs.where(np.maximum(by_counts, by_rasch) < limit))
        return Pairs(*map(np.concatenate, zip(*found, strict=True)))

    everyone = np.arange(signs.shape[0])
    if cost_of_all_pairs(signs) <= EXHAUSTIVE:
        close = close_to(signs, None, AGREEMENT)
    else:
        close = close_by_runs(signs, AGREEMENT, -0.6 * limit)
    suspects = beyond_one_ability(c.where(c.students[:, 0] < c.students[:, 1]) for c in close)
    if not len(suspects.shared):
        return suspects.students

    sample = np.random.default_rng(0).permutation(everyone)[:SAMPLE]
    close = close_to(signs, sample, NEAR)
    near = beyond_one_ability(c.where(c.shared - c.differ < AGREEMENT * c.shared) for c in close)
    each = len(everyone) / len(sample) / 2  # a pair is found from both ends
    expected = expected_lookalikes(signs, suspects, near, each)
    return suspects.students[expected < LOOKALIKES]


def _log_chance_of_shared_errors(one: sparse.csr_array, other: sparse.csr_array) -> Floats:
    """The hypergeometric chance of sharing this many wrong answers, or more."""
    from scipy.stats import hypergeom  # slow to import, and most logs have no close pair

    shared, both = abs(one).sum(1), (one + other < 0).sum(1)
    with np.errstate(divide="ignore"):
        return np.log(hypergeom.sf(both - 1, shared, (one < 0).sum(1), (other < 0).sum(1)))


def _log_chance_of_agreeing(
    one: sparse.csr_array, other: sparse.csr_array, ability: Floats, difficulty: Floats
) -> Floats:
    """A bound on the chance that two independent students would agree so often."""
    agreed = (one + other).tocoo()  # +2, -2, or nothing where they differ
    logits = np.sign(agreed.data) * (ability.mean(1)[agreed.row] - difficulty[agreed.col])
    matching = np.bincount(agreed.row, log_expit(logits), len(ability))
    return matching + _log_choose(abs(one).sum(1), np.bincount(agreed.row, minlength=len(ability)))


def _log_choose(n: Floats, k: Floats | Ids) -> Floats:
    return gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1)


def _rough_rasch(answers: Answers) -> tuple[Floats, Floats]:
    """Ability and difficulty, by damped Newton steps under a wide prior."""
    ability, easiness = (np.zeros(ids.max() + 1) for ids in (answers.student, answers.question))
    for _ in range(10):
        for values, ids in ((easiness, answers.question), (ability, answers.student)):
            chance = expit(ability[answers.student] + easiness[answers.question])
            slope = np.bincount(ids, answers.correct - chance) - values / 4
            values += np.clip(slope / (np.bincount(ids, chance * (1 - chance)) + 1 / 4), -1, 1)
    return ability, -easiness
