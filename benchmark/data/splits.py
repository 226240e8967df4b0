"""Which rows are for training, validation and test."""

import numpy as np
from numpy.random import Generator

from edugraph_core.data import Answers, Domain, Ids, Mask, positions
from edugraph_core.protocol import require

TRAIN, VALIDATION, TEST = range(3)
TEST_SHARE = 0.2
VALIDATION_SHARE = 0.1
"""Of what the test set leaves."""


def split_rows(
    answers: Answers,
    domain: Domain,
    split: str,
    seed: int,
    *,
    fixed_test: bool = False,
    given: Ids | None = None,
) -> Ids:
    """Each row's part. The outcomes play no role in it.

    With `fixed_test`, all seeds share seed 0's test rows, so no row is tuned on and later tested.
    """
    if split == "given":
        require(given is not None, "the given split needs a split column")
        part = np.array(given)
        split = _kind_of_split(answers, domain, part)
    else:
        require(
            split != "future" or domain.ordered, "the future split needs an order or time column"
        )
        rng = np.random.default_rng([0 if fixed_test or split == "future" else seed, TEST])
        part = np.where(HOLD_OUT[split](answers, TEST_SHARE, rng), TEST, TRAIN)
    if not (part == VALIDATION).any() and (rest := np.flatnonzero(part == TRAIN)).size:
        rng = np.random.default_rng([0 if split == "future" else seed, VALIDATION])
        part[rest[HOLD_OUT[split](answers[rest], VALIDATION_SHARE, rng)]] = VALIDATION
    return part


def _random(answers: Answers, share: float, rng: Generator) -> Mask:
    order = np.argsort(answers.student + rng.random(len(answers)) / 2)
    return _per_student(answers.student, order, share, rng)


def _future(answers: Answers, share: float, rng: Generator) -> Mask:
    return _per_student(answers.student, np.arange(len(answers))[::-1], share, rng)


def _per_student(student: Ids, order: Ids, share: float, rng: Generator) -> Mask:
    """Each student's first rows in `order`. Rounding at random keeps the share right overall."""
    counts = np.bincount(student)
    quota = np.floor(counts * share + rng.random(len(counts)))
    held = np.empty(len(student), bool)
    held[order] = positions(student[order]) < quota[student[order]]
    return held


def _cold_question(answers: Answers, share: float, rng: Generator) -> Mask:
    counts = np.bincount(answers.question)
    drawn = rng.permutation(len(counts))
    needed = np.searchsorted(np.cumsum(counts[drawn]), share * len(answers)) + 1
    return np.isin(answers.question, drawn[:needed])


def _student(answers: Answers, share: float, rng: Generator) -> Mask:
    drawn = rng.permutation(np.unique(answers.student))
    return np.isin(answers.student, drawn[: max(1, round(share * len(drawn)))])


HOLD_OUT = {
    "random": _random,
    "cold-question": _cold_question,
    "future": _future,
    "student": _student,
}


def _kind_of_split(answers: Answers, domain: Domain, part: Ids) -> str:
    """The split that a ready-made one resembles, so that validation rows are drawn alike."""
    test = part == TEST
    if not np.isin(answers.student[test], answers.student[~test]).any():
        return "student"
    if not np.isin(answers.question[test], answers.question[~test]).any():
        return "cold-question"
    return "future" if domain.ordered and runs_forward(answers, part) else "random"


def runs_forward(answers: Answers, part: Ids) -> bool:
    """Whether each student's rows go from training to validation to test, and never back."""
    return not ((np.diff(part) < 0) & (np.diff(answers.student) == 0)).any()
