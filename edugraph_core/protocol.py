"""What the harness asks of every model, and how a model declares its settings."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from edugraph_core.data import Answers, Domain, Floats, Queries, pieces

Validate = Callable[[float], float]
"""Takes an epoch's training loss and returns the model's validation score; higher is better.

The validation rows stay with the harness, so a model cannot train on them by mistake. Where
there are none, the score rises with every epoch, so that the last one is kept.
"""

Weights = dict[str, np.ndarray]


class Estimate(NamedTuple):
    """A parameter that means something to a reader, of one question or of the whole test."""

    question: int | None
    name: str
    value: float
    error: float = np.nan


class UnsuitableError(ValueError):
    """The settings or the data do not suit this model. The message says why."""


def without_validation() -> Validate:
    epochs = itertools.count()
    return lambda _loss: next(epochs)


def padded_to(array: np.ndarray, shape: Sequence[int], mode: str = "constant") -> np.ndarray:
    """`array` with zeros, or with its means, after its end along each axis that is too short."""
    growth = [(0, new - old) for old, new in zip(array.shape, shape, strict=True)]
    return np.pad(array, growth, mode) if array.shape != tuple(shape) else array  # type: ignore[call-overload]


def require(condition: bool, message: str) -> None:
    if not condition:
        raise UnsuitableError(message)


@dataclass(frozen=True)
class LogRange:
    """A search range for a positive number, sampled evenly in its logarithm."""

    low: float
    high: float


SearchSpace = Mapping[str, LogRange | tuple[Any, ...]]
"""For each setting worth tuning, a range or a tuple of choices."""


class Model(ABC):
    """A student model. It is built from training rows and the question-skill links alone.

    A subclass may add `mastery() -> [students, skills]`, and `embeddings()`, which maps
    "student", "question" and "skill" to one vector each. It may add
    `estimates(skill_names) -> list[Estimate]`, and `statistics()` of its fit, by name.
    """

    Config: ClassVar[type[Any]]
    """A frozen dataclass whose defaults are the `paper` preset."""
    search_space: ClassVar[SearchSpace] = {}

    @abstractmethod
    def __init__(self, config: Any, domain: Domain, train: Answers) -> None: ...

    @classmethod
    def check(cls, config: Any, domain: Domain, answers: Answers) -> None:
        """Raise `UnsuitableError`, before any work is done, for data this model cannot take."""

    @abstractmethod
    def fit(self, validate: Validate, device: str) -> None:
        """Learn from the training rows, and call `validate` after each epoch."""

    @abstractmethod
    def predict(self, answers: Answers) -> Floats:
        """The chance of a right answer for each row.

        A diagnosis model gets the rows with their outcomes hidden. A tracing model gets whole
        histories, and may use only the same student's earlier rows for each prediction.
        """

    @abstractmethod
    def weights(self) -> Weights:
        """What `fit` learned."""

    @abstractmethod
    def load(self, weights: Weights) -> None:
        """Take the result of `weights` in place of fitting."""

    def unrounded(self, answers: Answers) -> Floats:
        """`predict` before any rounding to yes or no, which would hide how far training has got."""
        return self.predict(answers)

    def state(self) -> Weights:
        """What a saved model holds: all that was learned, and nothing that is one student's."""
        return self.weights()

    def resume(self, state: Weights) -> None:
        """Take `state`, having been built on other students' histories, and fit what is theirs."""
        self.load(state)

    def given(self, history: Answers, students: int) -> Self | None:
        """This model with other students, where that is quicker than to build it and resume."""
        return None

    def widened(self, state: Weights, old: Domain, new: Domain) -> Weights:
        """`state` for this model, built on `new`. Further questions and skills are typical ones."""
        rows = {old.skills: new.skills, old.questions: new.questions}
        return {
            name: padded_to(x, [*(rows.get(n) or n for n in x.shape[:1]), *x.shape[1:]], "mean")
            for name, x in state.items()
        }

    def predict_ahead(self, history: Answers, asked: Queries) -> Floats:
        """For a tracing model. Here each question gets a copy of its student's history."""
        chances = []
        for some in pieces(asked.seen + 1, 100_000):
            copies = history.prefixes(*asked.take(some))
            chances.append(self.predict(copies)[np.cumsum(asked.seen[some] + 1) - 1])
        return np.concatenate(chances)
