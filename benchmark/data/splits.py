"""Which rows are for training, validation and test."""

from dataclasses import asdict, dataclass, replace
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.random import Generator

from benchmark.data.catalog import SPLITS
from benchmark.data.log import AnswerLog
from benchmark.data.parts import SUPPORT, TEST, TRAIN, UNUSED, VALIDATION, runs_forward
from benchmark.messages import UserError, choose
from edugraph_core.data import Answers, Domain, Ids, Mask, positions
from edugraph_core.protocol import require

TEST_SHARE = 0.2
VALIDATION_SHARE = 0.1
"""Of what the test set leaves."""
DEFAULT_SUPPORT = 5


@dataclass(frozen=True)
class Split:
    """A way to choose test rows, with its options. Without a name, the data and model decide."""

    name: str = ""
    folds: int | None = None
    """Cross-validation, in which a run's seed is its fold."""
    train_fraction: float | None = None
    support: int | None = None
    """How many answers of a new student the model sees."""
    window: int | None = None
    """The most earlier answers that a tracing model sees."""
    ahead: int | None = None
    """A tracing model predicts each answer without the `ahead - 1` just before it."""

    def __post_init__(self) -> None:
        if self.name:
            choose(self.name, SPLITS, "split")
        for option, least in (("folds", 2), ("support", 0), ("window", 1), ("ahead", 1)):
            value = getattr(self, option)
            if value is not None and not (
                isinstance(value, Integral) and least <= int(value) < 2**31
            ):
                raise UserError(f"{option} must be a whole number from {least}, not {value!r}")
        share = self.train_fraction
        if share is not None and not (isinstance(share, Real) and 0 < share <= 1):
            raise UserError(f"a train fraction must be above 0 and at most 1, not {share!r}")
        if self.folds and self.name in ("future", "given"):
            raise UserError(f"the {self.name} split has one test set; give --folds another --split")
        if self.support is not None and self.name != "new-student":
            raise UserError("--support needs --split new-student")
        if self.name == "new-student" and (self.ahead or 1) > 1:
            raise UserError("a new student is predicted from their support; leave out --ahead")
        if self.support is None and self.name == "new-student":
            object.__setattr__(self, "support", DEFAULT_SUPPORT)

    @property
    def options(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if name != "name"}

    @property
    def details(self) -> str:
        """Such as `, folds 5`; nothing for a plain split."""
        given = {name.replace("_", " "): value for name, value in self.options.items()}
        return "".join(f", {name} {value}" for name, value in given.items() if value is not None)

    def __str__(self) -> str:
        return self.name + self.details

    def parts(self, log: AnswerLog, seed: int, *, fixed_test: bool = False) -> Ids:
        """Each row's part. The outcomes play no role in it.

        With `fixed_test`, all seeds share seed 0's test rows, so none is tuned on and tested.
        """
        answers, like = log.answers, self.name.removeprefix("new-")
        test_seed = 0 if fixed_test or self.folds or like == "future" else seed
        rng = np.random.default_rng([test_seed, TEST])
        if like == "given":
            require(log.part is not None, "the given split needs a split column")
            part = np.array(log.part)
            if log.fold is not None:
                part[log.fold == seed % (log.fold.max() + 1)] = VALIDATION
            like = _kind_of_split(answers, log.domain, part)
        elif self.folds:
            require(seed < self.folds, f"a seed names a fold, so it must be under {self.folds}")
            part = np.where(_folds(answers, like, self.folds, rng) == seed, TEST, TRAIN)
        else:
            require(
                like != "future" or log.domain.ordered,
                "the future split needs an order or time column",
            )
            part = np.where(HOLD_OUT[like](answers, TEST_SHARE, rng), TEST, TRAIN)
        own_seed = 0 if like == "future" else seed
        if not (part == VALIDATION).any() and (rest := np.flatnonzero(part == TRAIN)).size:
            own = np.random.default_rng([own_seed, VALIDATION])
            part[rest[HOLD_OUT[like](answers[rest], VALIDATION_SHARE, own)]] = VALIDATION
        if self.train_fraction and (rest := np.flatnonzero(part == TRAIN)).size:
            keep = _random if like == "cold-question" else HOLD_OUT[like]
            own = np.random.default_rng([own_seed, 3])
            part[rest[~keep(answers[rest], self.train_fraction, own)]] = UNUSED
        if self.support:
            order = np.arange(len(answers)) if log.domain.ordered else _shuffled(answers, rng)
            shown = order[positions(answers.student[order]) < self.support]
            part[shown[part[shown] > TRAIN]] = SUPPORT
        return part

    def named(self, name: str) -> "Split":
        return replace(self, name=name)


def _folds(answers: Answers, like: str, folds: int, rng: Generator) -> Ids:
    """Each row's fold: a student's answers, the questions or the students are dealt out in turn."""
    if like == "random":
        fold = np.empty(len(answers), np.int64)
        fold[_shuffled(answers, rng)] = np.arange(len(answers)) % folds
        return fold
    unit = answers.student if like == "student" else answers.question
    return rng.permutation(unit.max() + 1)[unit] % folds


def _shuffled(answers: Answers, rng: Generator) -> Ids:
    return np.argsort(answers.student + rng.random(len(answers)) / 2)


def _random(answers: Answers, share: float, rng: Generator) -> Mask:
    return _per_student(answers.student, _shuffled(answers, rng), share, rng)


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
