"""The arrays that a model is given."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

Ids = NDArray[np.int64]
Floats = NDArray[np.floating]
Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Answers:
    """One row per answer, grouped by student and, in an ordered log, in time order."""

    student: Ids
    question: Ids
    correct: Floats
    """1 for right and 0 for wrong."""
    seconds: Floats
    """The response time as logged; NaN where it is unknown."""

    def __len__(self) -> int:
        return len(self.student)

    def __getitem__(self, rows: Ids | Mask | slice) -> "Answers":
        return Answers(
            self.student[rows], self.question[rows], self.correct[rows], self.seconds[rows]
        )

    def hidden(self) -> Self:
        """The same student-question pairs without their outcomes or times."""
        unknown = np.full(len(self), np.nan, np.float32)
        return replace(self, correct=unknown, seconds=unknown)


@dataclass(frozen=True)
class Domain:
    """What is known before anyone answers: the counts, and the skills of each question."""

    students: int
    questions: int
    skills: int
    link_question: Ids
    link_skill: Ids
    """Distinct question-skill links, sorted by question and then by skill."""
    ordered: bool
    """Whether each student's rows are in time order."""

    @property
    def nodes(self) -> int:
        return self.students + self.questions + self.skills

    def skills_of(self, question: Ids) -> tuple[Ids, Ids]:
        """One (position in `question`, skill) pair for each skill of each question."""
        start = np.searchsorted(self.link_question, np.arange(self.questions + 1))
        owner, link = ranges(start[question], start[question + 1] - start[question])
        return owner, self.link_skill[link]

    def cells_of(self, answers: Answers) -> tuple[Ids, Ids]:
        """One (row, cell) pair for each skill of each answer. A cell is a student on a skill."""
        row, skill = self.skills_of(answers.question)
        return row, answers.student[row] * self.skills + skill


def ranges(start: Ids, length: Ids) -> tuple[Ids, Ids]:
    """Every `range(start[i], start[i] + length[i])` end to end, as (i, value) pairs."""
    owner = np.repeat(np.arange(len(start)), length)
    return owner, np.arange(len(owner)) + (start - np.cumsum(length) + length)[owner]


def positions(group: Ids) -> Ids:
    """Each row's number within its run of equal values: [7, 7, 9, 7] gives [0, 1, 0, 0]."""
    index = np.arange(len(group))
    first = np.ones(len(group), bool)
    first[1:] = group[1:] != group[:-1]
    return index - np.maximum.accumulate(np.where(first, index, 0))
