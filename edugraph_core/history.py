"""Sums over a student's strictly earlier answers."""

import numpy as np

from edugraph_core.data import Floats, Ids, positions


def earlier_sums(group: Ids, values: Floats) -> Floats:
    """For each row of `values`, the sum of the rows before it that are in the same group."""
    order = np.argsort(group, kind="stable")
    running = np.zeros((len(group), *values.shape[1:]))
    np.cumsum(values[order[:-1]], axis=0, dtype=np.float64, out=running[1:])
    sums = np.empty_like(running)
    sums[order] = running - running[np.arange(len(group)) - positions(group[order])]
    return sums
