"""What GCKT+ knows of a question from the other students' answers to it."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from edugraph_core.data import Answers, Domain, Floats, Ids, Mask, positions
from edugraph_core.linear.effects import question_effects
from edugraph_core.protocol import Weights
from edugraph_core.sequences.pairs import BASE, looked_up
from edugraph_core.sequences.tallies import Topics
from gckt.time_weight import time_scale, time_weight

KINDS = QUESTION, SKILL_PAIR, AFTER_WRONG, AFTER_RIGHT = range(4)
"""What answers are summed by. The last two are the pair of the previous question and this one."""
SUMS = COUNT, RESIDUAL, VARIANCE, DELAY = range(4)
PAIR_PRECISION, OUTCOME_PRECISION, SKILL_PAIR_PRECISION, DELAY_PRECISION = 1.5, 3.0, 3.0, 3.0
"""Of the normal priors that shrink each effect toward the one above it."""


class Usual(NamedTuple):
    """Of some questions, for an average student."""

    skill_easiness: Floats
    easiness: Floats
    slowness: Floats


class Peers:
    """Sums of residuals, once the skills and the student are allowed for, by question and by pair.

    They go into `counted`, which the model saves. A training row gets them without its own
    student's answers, so the network trusts them as much as they deserve for a new student.
    """

    def __init__(
        self, domain: Domain, train: Answers, counted: Weights, question_std: float, *, times: bool
    ) -> None:
        self.domain, self.train, self.counted, self.std = domain, train, counted, question_std
        scale = counted["time_scale"] = time_scale(train.seconds, "log" if times else "none")
        counted["mean_weight"] = time_weight(train.seconds, scale, "log").mean(keepdims=True)
        effects = (
            question_effects(domain, train, train.correct, question_std, binary=True),
            question_effects(domain, train, self.slowness(train), 0.6, binary=False),
        )
        counted["overall"] = np.concatenate([each.overall for each in effects])
        counted["skill"] = np.column_stack([each.skill for each in effects])
        self.students = np.column_stack([each.student for each in effects])
        """[training rows, 2]: the student's part in the logit, and in the slowness."""
        self.summed = np.ones(len(train), bool)
        """The training rows that are in the sums."""
        counted["keys"], counted["sums"] = _by_key(*self._terms(self.summed))

    def slowness(self, answers: Answers) -> Floats:
        """Log response time, centred, with a deviation near 1."""
        weight = time_weight(answers.seconds, self.counted["time_scale"], "log")
        return 5 * (weight - self.counted["mean_weight"])

    def of_skills(self, topics: Topics) -> Floats:
        """[questions, 2]: the easiness and the slowness of a typical question on their skills."""
        skills = topics.mean_over_skills(self.counted["skill"][topics.link_skill])
        return self.counted["overall"] + skills

    def keys(self, previous: Ids, question: Ids) -> Ids:
        """[questions, kinds], after the `previous` ones or -1. Skills pair by each one's last."""
        skill, end = self.domain.link_skill, self.domain.link_start[1:]
        skills = (skill[end[previous] - 1] + 1) * (previous >= 0) * BASE + skill[end[question] - 1]
        pair = (previous + 1) * BASE + question
        return len(KINDS) * np.array([question, skills, pair, pair]).T + KINDS

    def sums(self, keys: Ids) -> Floats:
        """[*keys.shape, sums]."""
        return looked_up(self.counted["keys"], self.counted["sums"], keys)

    def sums_of_others(self, rows: slice) -> Floats:
        """[rows, kinds, sums] for whole training histories, each without its own student."""
        train = self.train[rows]
        keys = self.keys(previous_questions(train), train.question)
        sums, own = self.sums(keys), np.unique(keys, return_inverse=True)[1].reshape(keys.shape)
        own = own + train.student[:, None] * keys.size
        counts = self._counts_toward(train) & self.summed[rows, None]
        terms = self._residuals(rows)[np.nonzero(counts)[0]]
        return sums - looked_up(*_by_key(own[counts], terms), own)

    def usual(self, topics: Topics, sums: Floats) -> Usual:
        """From the `QUESTION` sums."""
        easiness, slowness = self.of_skills(topics).T
        return Usual(
            easiness,
            easiness + sums[:, RESIDUAL] / (sums[:, VARIANCE] + self.std**-2),
            slowness + sums[:, DELAY] / (sums[:, COUNT] + DELAY_PRECISION),
        )

    def include(self, earlier: Weights, fresh: Mask, *, anew: bool) -> None:
        """Add the `fresh` rows to earlier sums. With `anew`, all rows replace any sum of fewer."""
        keys, sums = self._terms(fresh)
        keys, sums = _by_key(np.append(earlier["keys"], keys), np.vstack([earlier["sums"], sums]))
        self.summed = fresh | anew
        if anew:
            own = looked_up(*_by_key(*self._terms(self.summed)), keys)
            before = looked_up(earlier["keys"], earlier["sums"], keys)
            sums = np.where((own[:, COUNT] >= before[:, COUNT])[:, None], own, sums)
        self.counted["keys"], self.counted["sums"] = keys, sums

    def _terms(self, chosen: Mask) -> tuple[Ids, Floats]:
        """Each sum that the chosen training rows count toward, and what they add to it."""
        keys = self.keys(previous_questions(self.train), self.train.question)
        counts = self._counts_toward(self.train) & chosen[:, None]
        return keys[counts], self._residuals(slice(None))[np.nonzero(counts)[0]]

    def _counts_toward(self, answers: Answers) -> Mask:
        after_right = (np.roll(answers.correct, 1) == 1) & (positions(answers.student) > 0)
        every = np.ones(len(answers), bool)
        return np.column_stack([every, every, ~after_right, after_right])

    def _residuals(self, rows: slice) -> Floats:
        train = self.train[rows]
        logit, slowness = (
            self.of_skills(Topics(self.domain, train.question)) + self.students[rows]
        ).T
        chance, delay = expit(logit), self.slowness(train) - slowness
        one = np.ones(len(train))
        return np.column_stack([one, train.correct - chance, chance * (1 - chance), delay])


def described(usual: Usual, sums: Floats, was_right: Floats) -> tuple[list[Floats], Floats]:
    """Columns for the question in its place; and one that rises if the previous answer was right.

    `sums` is [questions, kinds, sums].
    """
    count, residual, variance, _ = sums.T
    of_question, pairs = usual.easiness - usual.skill_easiness, slice(AFTER_WRONG, None)
    pair = (residual[pairs].sum(0) + PAIR_PRECISION * of_question) / (
        variance[pairs].sum(0) + PAIR_PRECISION
    )
    after = (residual[pairs] + OUTCOME_PRECISION * pair) / (variance[pairs] + OUTCOME_PRECISION)
    swing, pair_count = after[1] - after[0], count[pairs].sum(0)
    columns = [
        *usual,
        np.log1p(count[QUESTION]) / 2,
        1 / (1 + count[QUESTION]),
        2 * (pair - of_question),
        np.log1p(pair_count) / 2,
        pair_count < 0.5,
        np.log((pair_count + 0.5) / (count[QUESTION] + 1)) / 2,
        swing,
        2 * residual[SKILL_PAIR] / (variance[SKILL_PAIR] + SKILL_PAIR_PRECISION),
        np.log1p(count[SKILL_PAIR]) / 3,
    ]
    return columns, np.maximum(swing, 0) * (2 * was_right - 1)


def previous_questions(answers: Answers) -> Ids:
    return np.where(positions(answers.student), np.roll(answers.question, 1), -1)


def _by_key(keys: Ids, terms: Floats) -> tuple[Ids, Floats]:
    distinct, group = np.unique(keys, return_inverse=True)
    sums = [np.bincount(group, column, len(distinct)) for column in terms.T]
    return distinct, np.column_stack(sums).astype(np.float32)
