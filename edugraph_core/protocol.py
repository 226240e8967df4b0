"""What the harness asks of every model, and how a model declares its settings."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from edugraph_core.data import Answers, Domain, Floats

Validate = Callable[[float], float]
"""Takes an epoch's training loss and returns the model's validation score; higher is better.

The validation rows stay with the harness, so a model cannot train on them by mistake.
"""

Weights = dict[str, np.ndarray]


class UnsuitableError(ValueError):
    """The settings or the data do not suit this model. The message says why."""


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
    "student", "question" and "skill" to one vector each.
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
