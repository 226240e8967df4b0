"""Honest students who answer alike because they have the same skills.

One ability cannot explain such a pair, so it looks like a pair of twins. But honest pairs differ
by their slips: for each that agrees almost wholly, the log holds many that agree a little less.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import bdtr, bdtrc

from edugraph_core.data import Floats, Ids

NEIGHBOURS = 8
FEWEST_NEIGHBOURS = 4


class Pairs(NamedTuple):
    students: Ids
    """[pairs, 2]."""
    shared: Ids
    differ: Ids

    def where(self, chosen: np.ndarray) -> "Pairs":
        return Pairs(*(column[chosen] for column in self))


def expected_lookalikes(signs: sparse.csr_array, suspects: Pairs, near: Pairs) -> Floats:
    """For each suspect pair, how many honest pairs of this log would be at least as alike.

    `near` has the pairs that are too alike for one ability, and not alike enough to be twins.
    Twins also share their slips: the answers in which they depart from their nearest neighbours.
    """
    expected = np.zeros(len(suspects.shared))
    if not len(near.shared):
        return expected
    slips = _slips(signs, np.unique(suspects.students), near)
    one, other = (slips[suspects.students[:, side]] for side in (0, 1))
    both = (one * other > 0).sum(1)
    for shared in np.unique(suspects.shared):
        own, like = suspects.shared == shared, near.where(2 * near.shared >= shared)
        if len(like.shared):
            rate = like.differ.sum() / like.shared.sum()
            slip = (1 - np.sqrt(1 - 2 * rate)) / 2  # two students differ where just one slips
            agreeing = bdtr(suspects.differ[own], shared, rate)
            slipping = bdtrc(both[own] - 1, shared, slip**2 / (1 - rate))
            expected[own] = len(like.shared) * agreeing * slipping
    return expected


def _slips(signs: sparse.csr_array, students: Ids, near: Pairs) -> sparse.csr_array:
    """`signs` where a student's nearest neighbours, all but one in eight, answer otherwise."""
    ends = np.concatenate([near.students, near.students[:, ::-1]])
    distance = np.tile(near.differ / near.shared, 2)
    wanted = np.isin(ends[:, 0], students)
    ends = ends[wanted][np.lexsort([distance[wanted], ends[wanted, 0]])]
    ends = ends[np.arange(len(ends)) - np.searchsorted(ends[:, 0], ends[:, 0]) < NEIGHBOURS]
    chosen = sparse.csr_array((np.ones(len(ends)), tuple(ends.T)), (signs.shape[0],) * 2)
    against = -(chosen @ signs) * signs  # those who answer otherwise, less those who do not
    voters = (chosen @ abs(signs)) * abs(signs)
    return signs * (against >= FEWEST_NEIGHBOURS) * (4 * against - 3 * voters + (voters > 0) > 0)
