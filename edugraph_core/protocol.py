"""What the harness asks of every model, and how a model declares its settings."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from edugraph_core.axes import Axes, Weights
from edugraph_core.data import Answers, Domain, Floats, Mask, Queries, pieces

Validate = Callable[[float], float]
"""Takes an epoch's training loss and returns the model's validation score; higher is better.

The validation rows stay with the harness, so a model cannot train on them by mistake. Where
there are none, the score rises with every epoch, so that the last one is kept.
"""

PRIOR = "prior/"
"""In a state, the start of the names that stand for the students' own parameters."""


class Estimate(NamedTuple):
    """A parameter that means something to a reader, of one question or of the whole test."""

    question: int | None
    name: str
    value: float
    error: float = np.nan


class Start(NamedTuple):
    """What a model learned earlier, from which it goes on with its present training rows."""

    state: Weights
    """Extended to the present domain."""
    free: Mapping[str, Mask]
    """For each of its arrays, what may change. The rest was learned from more than these rows."""
    fresh: Mask
    """[training rows]: those that it has not learned from."""
    effort: float
    """The share of a full training's epochs that it may take."""

    def merged(self, learned: Weights) -> Weights:
        """`learned` where it is free, and the earlier state elsewhere."""

        def merge(name: str, new: np.ndarray) -> np.ndarray:
            if name not in self.state or self.free[name].all():
                return new
            old, free = self.state[name], self.free[name]
            return np.where(free, new, old) if free.any() else old

        return {name: merge(name, array) for name, array in learned.items()}


class UnsuitableError(ValueError):
    """The settings or the data do not suit this model. The message says why."""


def without_validation() -> Validate:
    epochs = itertools.count()
    return lambda _loss: next(epochs)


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
    `estimates(skill_names) -> list[Estimate]`, and `statistics()` of its fit, by name. Users are
    shown its chances on each skill's questions, unless it adds `reported_mastery()` for that.

    A tracer that can sum a history up adds `remember(memory, answers)`, which gives one student's
    memory after more answers (None before any), and `predict_from(memory, asked)`.
    """

    Config: ClassVar[type[Any]]
    """A frozen dataclass whose defaults are the `paper` preset."""
    search_space: ClassVar[SearchSpace] = {}
    axes: ClassVar[Axes | None] = None
    """What its state's axes run over. With None, building it on other domains shows that."""
    zero_is_typical: ClassVar[bool] = False
    """Whether a new question's or skill's parameters are 0, and not the mean of the others'."""
    converged: bool | None = None
    """Set by a `fit` that iterates to a tolerance: whether it got there in the rounds allowed."""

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

    def parameter_count(self) -> int:
        """How many numbers `fit` learned."""
        constants = self.constants()
        return sum(np.size(x) for name, x in self.weights().items() if name not in constants)

    def unrounded(self, answers: Answers) -> Floats:
        """`predict` before any rounding to yes or no, which would hide how far training has got."""
        return self.predict(answers)

    def state(self) -> Weights:
        """What a saved model holds: all that was learned, and nothing that is one student's."""
        return self.weights()

    def resume(self, state: Weights) -> None:
        """Take `state`, having been built on other students' histories, and fit what is theirs."""
        self.load(state)

    def refit(self, start: Start) -> Weights:
        """In place of `fit`, to update an earlier model. It returns the new state."""
        self.fit(without_validation(), "cpu")
        return start.merged(self.state())

    def given(self, history: Answers, students: int) -> Self | None:
        """This model with other students, where that is quicker than to build it and resume."""
        return None

    def sample_state(self) -> Weights:
        """A state of the right shapes, from a model that was just built on made-up rows."""
        self.fit(without_validation(), "cpu")
        return self.state()

    def constants(self) -> Weights:
        """What the constructor worked out and training leaves alone, such as a Q-matrix."""
        return {}

    def predict_ahead(self, history: Answers, asked: Queries) -> Floats:
        """For a tracing model. Here each question gets a copy of its student's history."""
        chances = []
        for some in pieces(asked.seen + 1, 100_000):
            copies = history.prefixes(*asked.take(some))
            chances.append(self.predict(copies)[np.cumsum(asked.seen[some] + 1) - 1])
        return np.concatenate(chances)
