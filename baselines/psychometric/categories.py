"""The scores that each question can give, as the columns of a table of answers."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from edugraph_core.data import Answers, Floats, Ids, Mask, positions

STEPS = 100_000
"""Credit is told apart to one part in this many."""
MOST_CATEGORIES = 21


@dataclass(frozen=True)
class Categories:
    """Sorted by question, and then by credit. Every question has at least two."""

    question: Ids
    credit: Floats

    @classmethod
    def right_or_wrong(cls, questions: int) -> Self:
        return cls(np.arange(questions).repeat(2), np.tile([0.0, 1.0], questions))

    @classmethod
    def seen_in(cls, answers: Answers, with_ends: Mask) -> Self:
        """Those that someone got, and for the questions `with_ends` also no credit and full credit.

        A question with more than `MOST_CATEGORIES` keeps that many, evenly spaced by rank.
        """
        ends = _keys(np.flatnonzero(with_ends)[:, None], np.array([0, 1]))
        keys = np.union1d(_keys(answers.question, answers.correct), ends)
        question, steps = np.divmod(keys, STEPS + 1)
        rank, gaps = positions(question), np.bincount(question)[question] - 1
        kept = rank * (MOST_CATEGORIES - 1) % gaps < MOST_CATEGORIES - 1
        return cls(question[kept], steps[kept] / STEPS)

    def __len__(self) -> int:
        return len(self.question)

    @property
    def sizes(self) -> Ids:
        """[questions]: how many each has."""
        return np.bincount(self.question)

    def extended(self, questions: int) -> Self:
        """With right-or-wrong questions after its own, up to this many in all."""
        more = self.right_or_wrong(questions - self.question[-1] - 1)
        question = np.append(self.question, more.question + self.question[-1] + 1)
        return type(self)(question, np.append(self.credit, more.credit))

    def counts(self, row: Ids, answers: Answers, rows: int) -> sparse.csr_array:
        """[rows, categories]. Credit between two categories is shared so as to keep its mean, and
        credit beyond a question's lowest or highest counts as that one.
        """
        own, keys = _keys(self.question, self.credit), _keys(answers.question, answers.correct)
        sizes = self.sizes
        last = np.cumsum(sizes) - 1
        place = np.interp(keys, own, np.arange(len(own), dtype=float))
        place = place.clip((last + 1 - sizes)[answers.question], last[answers.question])
        below = place.astype(np.int64)
        upper, shape = place - below, (rows, len(self))
        between = np.flatnonzero(upper)
        above = sparse.csr_array((upper[between], (row[between], below[between] + 1)), shape)
        return sparse.csr_array((1 - upper, (row, below)), shape) + above


def varied(answers: Answers, questions: int) -> Mask:
    """Whether each question has had more than one score."""
    keys, one = _keys(answers.question, answers.correct), np.zeros(questions, np.int64)
    one[answers.question] = keys
    return np.bincount(answers.question, keys != one[answers.question], questions) > 0


def _keys(question: Ids, credit: Floats) -> Ids:
    return question * (STEPS + 1) + np.rint(credit * STEPS).astype(np.int64)
