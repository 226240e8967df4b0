"""A student's strictly earlier answers."""

import numpy as np

from edugraph_core.data import Floats, Ids, positions


class Earlier:
    """For each row, the rows before it that are in the same group.

    With `at`, the same for other groups and places, where `place` gives each row's own, rising.
    """

    def __init__(
        self, group: Ids, place: Ids | None = None, at: tuple[Ids, Ids] | None = None
    ) -> None:
        self.order = np.argsort(group, kind="stable")
        if at is None:
            self.start, self.end = np.empty((2, len(group)), np.int64)
            self.end[self.order] = np.arange(len(group))
            self.start[self.order] = np.arange(len(group)) - positions(group[self.order])
        else:
            place = np.arange(len(group)) if place is None else place
            size = max(place.max(initial=0), at[1].max(initial=0)) + 1
            keys = (group * size + place)[self.order]
            self.start, self.end = np.searchsorted(keys, [at[0] * size, at[0] * size + at[1]])

    def sums(self, values: Floats) -> Floats:
        """[rows, columns] to [rows or places asked, columns]."""
        running = np.zeros((len(values) + 1, *values.shape[1:]))
        np.cumsum(values[self.order], axis=0, dtype=np.float64, out=running[1:])
        return running[self.end] - running[self.start]

    def last(self) -> Ids:
        """The last of those rows, or -1."""
        return np.append(self.order, -1)[np.where(self.end > self.start, self.end, 0) - 1]


def chained(group: Ids, place: Ids, at: tuple[Ids, Ids] | None) -> tuple[Ids, Ids]:
    """The row before each in its group, and the row before each of `at`, or else the same."""
    previous = Earlier(group).last()
    return previous, previous if at is None else Earlier(group, place, at).last()
