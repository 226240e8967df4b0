"""Predicting further ahead: each answer without the few just before it."""

import numpy as np

from edugraph_core.data import Answers, Floats, Ids, Queries, positions
from edugraph_core.predictor import ASKED_AT_ONCE
from edugraph_core.protocol import Model


def ahead_queries(history: Answers, wanted: Ids, ahead: int, shown: Answers, row: Ids) -> Queries:
    """For some rows of `history`. `row` has the row of `shown` that predicts each of its answers.

    An answer's question is put at the place of the answer `ahead - 1` before it, or of the first.
    """
    place = row[wanted - np.minimum(positions(history.student)[wanted], ahead - 1)]
    seen = positions(shown.student)[place]
    return Queries(shown.student[place], seen, history.question[wanted], history.timestamp[wanted])


def predicted(model: Model, shown: Answers, asked: Queries) -> Floats:
    """A model is given no student's answers that no query of theirs may see."""
    chances = []
    for first in range(0, len(asked.seen), ASKED_AT_ONCE):
        some = asked.take(slice(first, first + ASKED_AT_ONCE))
        longest = np.zeros(shown.student[-1] + 1, np.int64)
        np.maximum.at(longest, some.student, some.seen)
        own = shown[slice(*np.searchsorted(shown.student, [some.student[0], some.student[-1] + 1]))]
        own = own[positions(own.student) < longest[own.student]]
        chances.append(model.predict_ahead(own, some))
    return np.concatenate(chances)
