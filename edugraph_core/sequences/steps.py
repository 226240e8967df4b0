"""A tracing model's batch."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from torch import Tensor

from edugraph_core.data import Answers, Domain, Floats, Ids, Mask, positions, ranges


class Places:
    """Questions at some steps of some histories, sorted by step. A *link* is one skill of one."""

    def __init__(self, domain: Domain, step: Ids, history: Ids, question: Ids, beside: Ids) -> None:
        self.step, self.history, self.question = step, history, question
        self.beside = beside
        """The batch's answer at the same step of the same history."""
        self.link_answer, self.link_skill = domain.skills_of(question)
        self.link_step, self.link_history = step[self.link_answer], history[self.link_answer]
        self.link_share = 1 / np.bincount(self.link_answer)[self.link_answer]

    def __len__(self) -> int:
        return len(self.step)


class Padded(NamedTuple):
    """The same answers as [students, steps]. Past a history's end, everything is 0."""

    mask: Mask
    question: Ids
    correct: Floats
    seconds: Floats
    timestamp: Floats
    skills: Ids
    """[students, steps, the most skills of one question]."""
    skill_share: Floats
    """Likewise: 1 / n for each of a question's n skills, and 0 after them."""


class Steps(Places):
    """Some histories without padding: every first answer, then every second answer, and so on.

    Histories are sorted longest first, so those still going at a step are always the first few.
    """

    def __init__(self, domain: Domain, answers: Answers, start: Ids, length: Ids) -> None:
        self.domain = domain
        self.longest_first = np.argsort(-length, kind="stable")
        start, length = start[self.longest_first], length[self.longest_first]
        self.going: Ids = np.searchsorted(-length, -np.arange(length[0]))
        """For each step, how many histories have it."""
        step, history = ranges(np.zeros_like(self.going), self.going)
        self.row = start[history] + step
        self.answers = answers[self.row]
        super().__init__(domain, step, history, self.answers.question, np.arange(len(step)))
        correct = self.answers.correct[self.link_answer].astype(np.int64)
        self.link_outcome = 2 * self.link_skill + correct
        """The row of a (skill, answer) embedding."""
        self.others: Places | None = None

    @property
    def asked(self) -> Places:
        """What to predict: the answers themselves, or other questions in their places."""
        return self if self.others is None else self.others

    def ask(self, history: Ids, step: Ids, question: Ids) -> None:
        """`history` counts as the constructor's arguments do, and `step` must be sorted."""
        history = np.argsort(self.longest_first)[history]
        beside = (np.cumsum(self.going) - self.going)[step] + history
        self.others = Places(self.domain, step, history, question, beside)

    def per_step(self, step: Ids) -> list[int]:
        """How many of the given items fall in each step."""
        return np.bincount(step, minlength=len(self.going)).tolist()

    @cached_property
    def padded(self) -> Padded:
        def spread(values: np.ndarray, *place: Ids) -> np.ndarray:
            grid = np.zeros([index.max() + 1 for index in place], values.dtype)
            grid[place] = values
            return grid

        answers = self.answers
        columns = answers.question, answers.correct, answers.seconds, answers.timestamp
        link = self.link_history, self.link_step, positions(self.link_answer)
        return Padded(
            *(spread(x, self.history, self.step) for x in (np.ones(len(self), bool), *columns)),
            *(spread(x, *link) for x in (self.link_skill, self.link_share)),
        )

    def packed(self, padded: Tensor) -> Tensor:
        """From [students, steps, ...] to [answers, ...], which `forward` returns."""
        return padded[self.history, self.step]
