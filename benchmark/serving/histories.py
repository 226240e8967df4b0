"""One student's answers, as a fitted model holds them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from edugraph_core.data import Answers, Floats, Ids


class History:
    """Adding an answer, or asking after it, costs the same however many came before."""

    def __init__(self) -> None:
        self._buffer = np.empty((4, 0))
        self._count = 0
        self._memory: tuple[Any, int] = None, 0
        """A model's summary of so many of the answers."""

    def __len__(self) -> int:
        return self._count

    @property
    def columns(self) -> Floats:
        """[4, answers], as `columns_of` gives. Later answers leave it as it is."""
        return self._buffer[:, : self._count]

    def append(self, columns: Floats) -> None:
        end = self._count + columns.shape[1]
        if end > self._buffer.shape[1]:
            room = np.empty((4, max(end, 2 * self._count) - self._count))
            self._buffer = np.hstack([self.columns, room])
        self._buffer[:, self._count : end] = columns
        self._count = end

    def memory(self, model: Any) -> Any:
        """The model's summary of all the answers. It reads only those that it has not yet."""
        (memory, read), self._memory = self._memory, (None, 0)  # a failure must leave no half
        if read < self._count:
            memory = model.remember(memory, joined([self.columns[:, read:]])[0])
        self._memory = memory, self._count
        return memory


def columns_of(answers: Answers) -> Floats:
    return np.array([answers.question, answers.correct, answers.seconds, answers.timestamp], float)


def joined(histories: Sequence[Floats]) -> tuple[Answers, Ids]:
    """The answers of students 0, 1 and so on, and how many each has."""
    seen = np.array([columns.shape[1] for columns in histories], np.int64)
    question, correct, seconds, timestamp = np.concatenate([np.empty((4, 0)), *histories], axis=1)
    student = np.arange(len(seen)).repeat(seen)
    outcomes = correct.astype(np.float32), seconds.astype(np.float32)
    return Answers(student, question.astype(np.int64), *outcomes, timestamp), seen


def overlap(held: Floats, given: Floats) -> int:
    """How many of `given` are held already: all of them at its end, or all that it holds first."""
    count = min(held.shape[1], given.shape[1])
    last = held[:, held.shape[1] - count :]
    return count if np.allclose(last, given[:, :count], rtol=0, atol=1e-3, equal_nan=True) else 0
