"""Honest students who answer alike because they have the same skills.

One ability cannot explain such a pair, so it looks like a pair of twins. But honest pairs differ
by their slips: for each that agrees almost wholly, the log holds many that agree a little less.
"""

import numpy as np
from scipy import sparse
from scipy.special import bdtr, bdtrc

from benchmark.data.close_pairs import Pairs
from edugraph_core.data import Floats

NEIGHBOURS = 8
FEWEST_NEIGHBOURS = 4


def expected_lookalikes(
    signs: sparse.csr_array, suspects: Pairs, near: Pairs, each: float
) -> Floats:
    """For each suspect pair, how many honest pairs of this log would be at least as alike.

    `near` has pairs that are too alike for one ability, and not alike enough to be twins; each
    stands for `each` of the log's.

    Twins also share their slips: the answers in which they depart from their nearest neighbours.
    """
    expected = np.zeros(len(suspects.shared))
    if not len(near.shared):
        return expected
    slips = _slips(signs, near)
    one, other = (slips[suspects.students[:, side]] for side in (0, 1))
    both = (one * other > 0).sum(1)
    for shared in np.unique(suspects.shared):
        own, like = suspects.shared == shared, near.where(2 * near.shared >= shared)
        if len(like.shared):
            rate = like.differ.sum() / like.shared.sum()
            slip = (1 - np.sqrt(1 - 2 * rate)) / 2  # two students differ where just one slips
            agreeing = bdtr(suspects.differ[own], shared, rate)
            slipping = bdtrc(both[own] - 1, shared, slip**2 / (1 - rate))
            expected[own] = each * len(like.shared) * agreeing * slipping
    return expected


def _slips(signs: sparse.csr_array, near: Pairs) -> sparse.csr_array:
    """`signs` where a student's nearest neighbours, all but one in eight, answer otherwise."""
    ends = near.students[np.lexsort([near.differ / near.shared, near.students[:, 1]]), ::-1]
    ends = ends[np.arange(len(ends)) - np.searchsorted(ends[:, 0], ends[:, 0]) < NEIGHBOURS]
    chosen = sparse.csr_array((np.ones(len(ends)), tuple(ends.T)), (signs.shape[0],) * 2)
    against = -(chosen @ signs) * signs  # those who answer otherwise, less those who do not
    voters = (chosen @ abs(signs)) * abs(signs)
    return signs * (against >= FEWEST_NEIGHBOURS) * (4 * against - 3 * voters + (voters > 0) > 0)
