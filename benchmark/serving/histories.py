"""One student's answers, as a fitted model holds them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from benchmark.serving.vocabulary import Vocabulary
from edugraph_core.data import Answers, Floats, Ids, positions


class History:
    """Adding an answer, or asking after it, costs the same however many came before."""

    def __init__(self) -> None:
        self._buffer: Floats = np.empty((4, 0))
        self._count = 0
        self._memory: tuple[Any, int] = None, 0
        """A model's summary of so many of the answers."""
        self.learned = 0
        """Training has taken in so many."""

    def copy(self) -> "History":
        """Without the memory, which is one model's."""
        other = History()
        other._buffer, other._count, other.learned = self.columns, self._count, self.learned
        return other

    def __len__(self) -> int:
        return self._count

    @property
    def columns(self) -> Floats:
        """[4, answers], as `columns_of` gives. Later answers leave it as it is."""
        return self._buffer[:, : self._count]

    def append(self, columns: Floats) -> None:
        if not self._count:  # no copy: a full buffer is replaced, and never written to
            self._buffer, self._count = columns, columns.shape[1]
            return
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


def as_frame(
    answers: Answers, students: Sequence[str], vocabulary: Vocabulary, separator: str
) -> pd.DataFrame:
    """Outcomes are True and False, or credit out of 1, so that no pass mark applies again."""
    used, question = np.unique(answers.question, return_inverse=True)
    skills = [
        separator.join(vocabulary.skills[skill] for skill in vocabulary.question_skills[number])
        for number in used
    ]
    is_partial = (answers.correct % 1 != 0).any()
    columns = {
        "student": pd.array(students, str).take(answers.student),
        "order": positions(answers.student) + 1,
        "question": pd.array([vocabulary.questions[number] for number in used], str).take(question),
        "skills": pd.array(skills, str).take(question),
        "correct": answers.correct if is_partial else answers.correct == 1,
        "seconds": answers.seconds,
        "timestamp": answers.timestamp,
    }
    return pd.DataFrame(columns | ({"max_score": 1} if is_partial else {}))


def overlap(held: Floats, given: Floats) -> int:
    """How many of `given` are held already: all of them at its end, or all that it holds first."""
    count = min(held.shape[1], given.shape[1])
    last = held[:, held.shape[1] - count :]
    return count if np.allclose(last, given[:, :count], rtol=0, atol=1e-3, equal_nan=True) else 0
