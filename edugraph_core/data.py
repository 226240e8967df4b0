"""The arrays that a model is given."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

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
    """1 for right and 0 for wrong. A model that declares `partial_credit` gets shares too."""
    seconds: Floats
    """The response time as logged; NaN where it is unknown."""

    timestamp: Floats = field(default_factory=lambda: np.empty(0))
    """Seconds since 1970; NaN where they are unknown."""

    def __post_init__(self) -> None:
        if len(self.timestamp) != len(self):
            object.__setattr__(self, "timestamp", np.full(len(self), np.nan, np.float32))

    def __len__(self) -> int:
        return len(self.student)

    def __getitem__(self, rows: Ids | Mask | slice) -> "Answers":
        return Answers(*(column[rows] for column in vars(self).values()))

    @classmethod
    def unanswered(cls, student: Ids, question: Ids) -> "Answers":
        unknown = np.full(len(student), np.nan, np.float32)
        return cls(student, question, unknown, unknown)

    @classmethod
    def joined(cls, parts: Sequence["Answers"]) -> "Answers":
        columns = zip(*(vars(part).values() for part in parts), strict=True)
        return cls(*map(np.concatenate, columns))

    def hidden(self) -> "Answers":
        """The same student-question pairs without their outcomes or times."""
        return self.unanswered(self.student, self.question)

    def prefixes(
        self, student: Ids, seen: Ids, then: Ids | None = None, when: Floats | None = None
    ) -> "Answers":
        """The first `seen[i]` answers of `student[i]`, as student i. Students must be sorted here.

        With `then`, each ends in one more row: that question, with an outcome that means nothing.
        Its timestamp is `when` or, where that is unknown, that of the row before it.
        """
        owner, row = ranges(np.searchsorted(self.student, student), seen)
        found = replace(self[row], student=owner)
        if then is None:
            return found
        before = np.append(np.nan, found.timestamp)[np.cumsum(seen) * (seen > 0)]
        last = replace(
            self.unanswered(np.arange(len(then)), then),
            correct=np.zeros_like(then, "f"),
            timestamp=before if when is None else np.where(np.isnan(when), before, when),
        )
        both = self.joined([found, last])
        return both[np.argsort(both.student, kind="stable")]


class Queries(NamedTuple):
    """Questions to predict, each for a student who has given the first `seen` of their answers."""

    student: Ids
    seen: Ids
    question: Ids
    timestamp: Floats | None = None
    """When each is asked. None or NaN means straight after the last of those answers."""

    @classmethod
    def of(cls, answers: Answers) -> "Queries":
        """Each answer's own question, at its own place and time."""
        return cls(answers.student, positions(answers.student), answers.question, answers.timestamp)

    def take(self, rows: Ids | Mask | slice) -> "Queries":
        when = None if self.timestamp is None else self.timestamp[rows]
        return Queries(self.student[rows], self.seen[rows], self.question[rows], when)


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

    @property
    def links(self) -> int:
        return len(self.link_skill)

    def with_question(self, skills: Sequence[int]) -> "Domain":
        """With one more question, which needs these skills. They may be new too."""
        return replace(
            self,
            questions=self.questions + 1,
            skills=max(self.skills, max(skills) + 1),
            link_question=np.append(self.link_question, [self.questions] * len(skills)),
            link_skill=np.append(self.link_skill, skills),
        )

    @cached_property
    def link_start(self) -> Ids:
        """[questions + 1]: where each question's links begin."""
        return np.searchsorted(self.link_question, np.arange(self.questions + 1))

    def skills_of(self, question: Ids) -> tuple[Ids, Ids]:
        """One (position in `question`, skill) pair for each skill of each question."""
        start = self.link_start
        owner, link = ranges(start[question], start[question + 1] - start[question])
        return owner, self.link_skill[link]

    def cells_of(self, answers: Answers) -> tuple[Ids, Ids]:
        """One (row, cell) pair for each skill of each answer. A cell is a student on a skill."""
        row, skill = self.skills_of(answers.question)
        return row, answers.student[row] * self.skills + skill


def stand_in(domain: Domain, students: int) -> Answers:
    """Made-up rows to build a model on, whose state will then replace what it took from them."""
    row = np.arange(2 * students)
    correct = (row % 2).astype(np.float32)
    return Answers(row // 2, (row // 2 + row % 2) % domain.questions, correct, correct + 10)


def pieces(cost: Ids, most: int) -> Iterator[slice]:
    """Runs of items whose costs add up to about `most`, each with one item at least."""
    ends = np.flatnonzero(np.diff((np.cumsum(cost) - cost) // most)) + 1
    return (slice(*edges) for edges in pairwise([0, *ends.tolist(), len(cost)]))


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
