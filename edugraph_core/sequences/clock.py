"""How much time has passed in a student's history."""

from typing import NamedTuple

import numpy as np
from numpy import ndarray

from edugraph_core.data import Answers, Floats, Ids, Queries
from edugraph_core.graphs.compiled import compiled

BREAK = 300.0
"""A pause of fewer seconds is taken as none, for the answer that follows it. Many logs stamp an
answer when it is submitted, so such a pause is mostly that answer's own duration."""


class Clock(NamedTuple):
    """As it stands after each of some answers. It never runs backwards."""

    elapsed: Floats
    """Seconds since the student's first answer."""
    latest: Floats
    """The latest timestamp so far; NaN until there is one."""

    @classmethod
    def of(cls, answers: Answers, pace: float = 0.0, before: "Clock | None" = None) -> "Clock":
        """An unknown pause counts as `pace` seconds. `before` is one student's clock so far."""
        start = (-pace, np.nan) if before is None else (before.elapsed[-1], before.latest[-1])
        return cls(*_run(answers.student, answers.timestamp.astype(float), pace, *start))

    def at(self, last: Ids, timestamp: Floats | None) -> Floats:
        """The elapsed time at queries that follow these answers, or -1 for none."""
        if not len(self.elapsed):
            return np.zeros(len(last))
        pause = 0 if timestamp is None else timestamp - self.latest[last]
        return (self.elapsed[last] + np.where(pause >= BREAK, pause, 0)) * (last >= 0)


def last_seen(history: Answers, asked: Queries) -> Ids:
    """The row of `history` just before each query, or -1."""
    return np.where(asked.seen, np.searchsorted(history.student, asked.student) + asked.seen, 0) - 1


@compiled()
def _run(student: ndarray, timestamp: ndarray, pace: float, start: float, last: float) -> ndarray:
    clock = np.empty((2, len(student)))
    elapsed, latest = start, last
    for row, now in enumerate(timestamp):
        if row and student[row] != student[row - 1]:
            elapsed, latest = start, last
        elapsed += pace if np.isnan(now - latest) else max(now - latest, 0)
        latest = np.fmax(latest, now)
        clock[0, row], clock[1, row] = elapsed, latest
    return clock
