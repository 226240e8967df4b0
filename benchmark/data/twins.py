"""Twin students: two ids that hold one person's answers."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse
from scipy.special import expit, gammaln, log_expit

from benchmark.data.lookalikes import Pairs, expected_lookalikes
from edugraph_core.data import Answers, Floats, Ids

AGREEMENT = 0.98
FALSE_ALARM = 0.01
"""The chance, over all pairs together, of accusing an honest one."""
NEAR = 0.88
"""Pairs that agree this often, and less than twins, show how alike honest students can be."""
LOOKALIKES = 0.05
"""Twins are so alike that the log would hold fewer honest pairs like them than this."""
MIN_SHARED = 30
"""Fewer shared questions than this are too few to tell."""
BLOCK_ENTRIES = 4_000_000
DIFFER = 2**24
"""One product counts both: a shared question adds 1 if the answers agree, and this if not."""


def find_twins(first: Answers) -> Ids:
    """[pairs, 2], lower id first, from first attempts.

    Twins agree on 98% of the questions that they share, and that agreement must be beyond chance
    in three ways: given how many each got wrong, given how hard each question is, and given how
    alike this log's students of like skills are. Without the second, an exam of very easy and very
    hard questions would be full of twins; without the third, an exam of yes-or-no skills would.
    """
    students = len(np.unique(first.student))
    first = first[np.bincount(first.student)[first.student] >= MIN_SHARED]
    if not len(first):
        return np.empty((0, 2), np.int64)
    signs = sparse.csr_array((2.0 * first.correct - 1, (first.student, first.question)))
    limit = np.log(FALSE_ALARM / max(1, students * (students - 1) / 2))
    ability, difficulty = _rough_rasch(first)

    def beyond_one_ability(agreement: float) -> Pairs:
        found = [Pairs(np.empty((0, 2), np.int64), *np.empty((2, 0), np.int64))]
        for pairs in _close_pairs(signs, agreement):
            one, other = (signs[pairs.students[:, side]] for side in (0, 1))
            one, other = one * abs(other), other * abs(one)  # their shared questions only
            by_counts = _log_chance_of_shared_errors(one, other)
            by_difficulty = _log_chance_of_agreeing(one, other, ability[pairs.students], difficulty)
            found.append(pairs.where(np.maximum(by_counts, by_difficulty) < limit))
        return Pairs(*map(np.concatenate, zip(*found, strict=True)))

    suspects = beyond_one_ability(AGREEMENT)
    if not len(suspects.shared):
        return suspects.students
    near = beyond_one_ability(NEAR)
    near = near.where(near.differ > (1 - AGREEMENT) * near.shared)
    return suspects.students[expected_lookalikes(signs, suspects, near) < LOOKALIKES]


def _close_pairs(signs: sparse.csr_array, agreement: float) -> Iterator[Pairs]:
    """Pairs that agree often enough, found a block of students at a time."""
    right, wrong = (signs > 0).astype(float), (signs < 0).astype(float)
    own = sparse.hstack([right, wrong], format="csr")
    others = sparse.hstack([right + DIFFER * wrong, wrong + DIFFER * right]).T.tocsr()
    if signs.nnz > 0.1 * signs.shape[0] * signs.shape[1]:  # a gradebook: BLAS is far quicker
        own, others = own.toarray(), others.toarray()
    size = max(1, BLOCK_ENTRIES // signs.shape[0])
    for start in range(0, signs.shape[0], size):
        product = own[start : start + size] @ others
        counts = (product.data if sparse.issparse(product) else product.ravel()).astype(np.int64)
        agree, differ = counts & (DIFFER - 1), counts // DIFFER
        shared = agree + differ
        close = np.flatnonzero((shared >= MIN_SHARED) & (agree >= agreement * shared))
        if sparse.issparse(product):
            row, column = (
                np.searchsorted(product.indptr, close, "right") - 1,
                product.indices[close],
            )
        else:
            row, column = np.divmod(close, signs.shape[0])
        pairs = Pairs(np.column_stack([row + start, column]), shared[close], differ[close])
        pairs = pairs.where(row + start < column)
        for first in range(0, len(pairs.shared), 20_000):
            yield pairs.where(np.arange(first, min(first + 20_000, len(pairs.shared))))


def _log_chance_of_shared_errors(one: sparse.csr_array, other: sparse.csr_array) -> Floats:
    """The hypergeometric chance of sharing this many wrong answers, or more."""
    shared, errors, other_errors = abs(one).sum(1), (one < 0).sum(1), (other < 0).sum(1)
    both = (one + other < 0).sum(1)
    most = np.minimum(errors, other_errors)
    count = both[:, None] + np.arange((most - both).max() + 1)
    ways = _log_choose(errors[:, None], count) + _log_choose(
        (shared - errors)[:, None], other_errors[:, None] - count
    )
    return np.logaddexp.reduce(ways, axis=1) - _log_choose(shared, other_errors)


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
    ability, ease = np.zeros(answers.student.max() + 1), np.zeros(answers.question.max() + 1)
    for _ in range(10):
        for values, ids in ((ease, answers.question), (ability, answers.student)):
            chance = expit(ability[answers.student] + ease[answers.question])
            slope = np.bincount(ids, answers.correct - chance) - values / 4
            values += np.clip(slope / (np.bincount(ids, chance * (1 - chance)) + 1 / 4), -1, 1)
    return ability, -ease
