"""A question together with the one just before it, as one number."""

import numpy as np

from edugraph_core.data import Answers, Floats, Ids, positions

BASE = 2**30
"""A pair is (1 + the previous question, or 0 for none) * BASE + the question."""


def pairs_of(history: Answers, last: Ids, question: Ids) -> Ids:
    """For questions that follow these rows of `history`, or -1 for none."""
    return np.append(history.question + 1, 0)[last] * BASE + question


def pairs_in(answers: Answers) -> Ids:
    last = np.where(positions(answers.student), np.arange(len(answers)), 0) - 1
    return pairs_of(answers, last, answers.question)


def looked_up(pairs: Ids, table: Floats, wanted: Ids) -> Floats:
    """The rows of `table` for `wanted` among the sorted `pairs`, and zeros for one that is not."""
    if not len(pairs):
        return np.zeros((*wanted.shape, table.shape[1]))
    row = pairs[:-1].searchsorted(wanted)
    return table[row] * (pairs[row] == wanted)[..., None]
