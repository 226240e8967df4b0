"""A tracing model's batch."""

import numpy as np

from edugraph_core.data import Answers, Domain, Ids, ranges


class Steps:
    """Some histories without padding: every first answer, then every second answer, and so on.

    Histories are sorted longest first, so those still going at a step are always the first few.
    A *link* is one skill of one answer.
    """

    def __init__(self, domain: Domain, answers: Answers, start: Ids, length: Ids) -> None:
        longest_first = np.argsort(-length, kind="stable")
        start, length = start[longest_first], length[longest_first]
        self.going: Ids = np.searchsorted(-length, -np.arange(length[0]))
        """For each step, how many histories have it."""
        self.step, self.history = ranges(np.zeros_like(self.going), self.going)
        self.row = start[self.history] + self.step
        self.answers = answers[self.row]
        self.link_answer, self.link_skill = domain.skills_of(self.answers.question)
        self.link_step, self.link_history = (
            self.step[self.link_answer],
            self.history[self.link_answer],
        )
        correct = self.answers.correct[self.link_answer].astype(np.int64)
        self.link_outcome = 2 * self.link_skill + correct
        """The row of a (skill, answer) embedding."""
        self.link_share = 1 / np.bincount(self.link_answer)[self.link_answer]

    def __len__(self) -> int:
        return len(self.row)

    def per_step(self, step: Ids) -> list[int]:
        """How many of the given items fall in each step."""
        return np.bincount(step, minlength=len(self.going)).tolist()
