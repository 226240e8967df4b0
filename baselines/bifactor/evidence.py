"""Students' answers, arranged for the sums that the posterior needs.

A *cell* is one student on one skill, and a *link* is one skill of one answer.
"""

from functools import cached_property

import numpy as np
from scipy import sparse

from edugraph_core.data import Answers, Domain, Floats, Ids, Mask, positions

HALF_LIFE = 40
"""Where there is order, an answer's weight halves after this many later ones on its skill."""
REPEAT = 0.5
"""Where there is order, the weight of any attempt at a question but the first."""
STEADY = 15
"""Practice grows by a fifth with each of the first answers, and as a square root well past this."""


class Groups:
    """Each row's group, with quick sums by group."""

    def __init__(self, group: Ids, groups: int) -> None:
        self.of, self.count = group.astype(np.int32), groups
        ones, starts = np.ones(len(group), np.float32), np.arange(len(group) + 1, dtype=np.int32)
        self._members = sparse.csc_array((ones, self.of, starts), (groups, len(group)))

    def sum(self, values: Floats) -> Floats:
        return self._members @ values

    def spread(self, values: np.ndarray) -> Floats:
        """Each row's group's value."""
        return values.astype(np.float32, copy=False).take(self.of)

    def mean(self, values: Floats, weight: Floats) -> Floats:
        return self.sum(weight * values) / self.sum(weight).clip(1e-9)


class Practice:
    """How much a group had practised before each link, at its middle, and by now."""

    def __init__(self, groups: Groups, earlier: Ids, total: Ids, weight: Floats) -> None:
        self.groups = groups
        self.of_link, self.now = (
            (np.sqrt(1 + count / STEADY, dtype=np.float32) - 1) * (0.4 * STEADY)
            for count in (earlier, total)
        )
        self.middle = groups.mean(self.of_link, weight)
        self.centred = self.of_link - groups.spread(self.middle)


class Evidence:
    def __init__(self, domain: Domain, answers: Answers, repeats_as_one: bool) -> None:
        self.domain, self.answers = domain, answers
        answer, cell = domain.cells_of(answers)
        order = np.argsort(cell, kind="stable")
        answer, cell = answer[order], cell[order]
        is_first = np.diff(cell, prepend=-1) != 0
        self.cell_ids = cell[is_first]
        """[cells]: student * skills + skill, in order."""
        self.student, self.skill = np.divmod(self.cell_ids, domain.skills)
        self.by_cell = Groups(np.cumsum(is_first) - 1, len(self.cell_ids))
        self.by_answer = Groups(answer, len(answers))
        self.by_question = Groups(answers.question[answer], domain.questions)
        self.by_student = Groups(answers.student[answer], domain.students)
        self.credit = self.by_answer.spread(answers.correct)
        self.share = self.by_answer.spread(1 / np.bincount(answer, minlength=len(answers)))
        """An answer's links share it."""
        self.weight = self.by_answer.spread(self._attempt_weights(repeats_as_one))
        self.practice: list[Practice] = []
        """Where there is order: on the skill, and on anything."""
        if domain.ordered:
            earlier, total = positions(cell), np.bincount(self.by_cell.of)
            self.weight *= np.exp2((earlier + 1 - self.by_cell.spread(total)) / HALF_LIFE)
            overall = positions(answers.student)[answer]
            whole = np.bincount(answers.student, minlength=domain.students)
            self.practice = [
                Practice(self.by_cell, earlier, total, self.weight),
                Practice(self.by_student, overall, whole, self.share),
            ]

    @property
    def _has_questions(self) -> bool:
        """Where each skill is one question, a repeat is no second attempt."""
        return (
            np.bincount(self.domain.link_skill).max() > 1
            or self.domain.links > self.domain.questions
        )

    def _attempt_weights(self, repeats_as_one: bool) -> Floats:
        if not self._has_questions:
            return np.ones(len(self.answers))
        pair = self.answers.student * self.domain.questions + self.answers.question
        _, first, pairs, attempts = np.unique(pair, True, True, True)
        if repeats_as_one or not self.domain.ordered:
            return 1 / attempts[pairs]
        return np.where(first[pairs] == np.arange(len(pair)), 1, REPEAT)

    @cached_property
    def retries(self) -> Ids:
        """The links that try a question again straight after a miss, perhaps with a hint."""
        answers = self.answers
        is_retry = np.zeros(len(answers), bool)
        if self.domain.ordered and self._has_questions:
            same = (np.diff(answers.student) == 0) & (np.diff(answers.question) == 0)
            is_retry[1:] = same & (answers.correct[:-1] < 1)
        return np.flatnonzero(is_retry[self.by_answer.of])

    def find(self, student: Ids, skill: Ids) -> tuple[Mask, Ids]:
        """Which of these pairs have answers, and those ones' cells."""
        wanted = student * self.domain.skills + skill
        cell = np.searchsorted(self.cell_ids, wanted)
        met = np.append(self.cell_ids, -1)[cell] == wanted
        return met, cell[met]

    def of_the_rest(self, of_links: Floats) -> tuple[Floats, Floats]:
        """The sum for each student, and for each cell over the answers not on its skill."""
        of_cells = own = self.by_cell.sum(of_links)
        if len(of_links) > len(self.answers):
            own = self.by_cell.sum(self.by_answer.spread(self.by_answer.sum(of_links)))
        whole: np.ndarray = np.bincount(self.student, of_cells, self.domain.students)
        return whole, whole[self.student] - own
