"""Pairs of students whose answers nearly all agree, from [students, questions] of +1 and -1."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from edugraph_core.data import Ids, pieces, positions, ranges

MIN_SHARED = 30
"""Fewer shared questions than this are too few to tell."""
BLOCK_ENTRIES = 4_000_000
DIFFER = 2**24
"""One product counts both: a shared question adds 1 if the answers agree, and this if not."""
SHUFFLES = 3
LARGEST_GROUP = 20
"""A run of answers that more students share than this is no sign of a copy."""


class Pairs(NamedTuple):
    students: Ids
    """[pairs, 2]."""
    shared: Ids
    differ: Ids

    def where(self, chosen: np.ndarray | slice) -> "Pairs":
        return Pairs(*(column[chosen] for column in self))


def _is_dense(signs: sparse.csr_array) -> bool:
    return signs.nnz > 0.1 * signs.shape[0] * signs.shape[1]


def cost_of_all_pairs(signs: sparse.csr_array) -> float:
    """In sparse multiplications, of which a core makes some hundred million a second."""
    if _is_dense(signs):
        return signs.shape[0] ** 2 * (1 + signs.shape[1] / 50)
    return float((np.bincount(signs.indices).astype(float) ** 2).sum())


def close_to(signs: sparse.csr_array, students: Ids | None, agreement: float) -> Iterator[Pairs]:
    """Every pair of one of `students`, named first, and anyone else.

    With None it is every pair of all, at least with the lower id first.
    """
    is_all = students is None
    students = np.arange(signs.shape[0]) if students is None else students
    right, wrong = (signs > 0).astype(float), (signs < 0).astype(float)
    own = sparse.hstack([right, wrong], format="csr")[students]
    others = sparse.hstack([right + DIFFER * wrong, wrong + DIFFER * right]).T.tocsr()
    if _is_dense(signs):  # a gradebook: BLAS is far quicker
        own, others = own.toarray(), others.toarray()
    size = max(1, BLOCK_ENTRIES // signs.shape[0])
    for start in range(0, len(students), size):
        first = start if is_all else 0
        product = own[start : start + size] @ others[:, first:]
        counts = (product.data if sparse.issparse(product) else product.ravel()).astype(np.int64)
        differ = counts // DIFFER
        shared = (counts & (DIFFER - 1)) + differ
        close = np.flatnonzero(_agree(shared, differ, agreement))
        if sparse.issparse(product):
            row = np.searchsorted(product.indptr, close, "right") - 1
            column = product.indices[close]
        else:
            row, column = np.divmod(close, signs.shape[0] - first)
        both = np.column_stack([students[row + start], column + first])
        yield Pairs(both, shared[close], differ[close]).where(both[:, 0] != both[:, 1])


def _agree(shared: Ids, differ: Ids, agreement: float) -> np.ndarray:
    return (shared >= MIN_SHARED) & (shared - differ >= agreement * shared)


def close_by_runs(signs: sparse.csr_array, agreement: float, surprise: float) -> Iterator[Pairs]:
    """Pairs that share a rare run of answers, in time that follows the number of answers.

    With the questions shuffled, a run starts at each answer, and goes on until the negated log
    chance of its answers reaches `surprise`. A copy of most of a history shares many such runs.
    """
    rng, (students, questions) = np.random.default_rng(0), signs.shape
    lengths, found = np.diff(signs.indptr), []
    student = np.repeat(np.arange(students), lengths)
    for _ in range(SHUFFLES):
        order = rng.permutation(questions)[signs.indices]
        shuffled = sparse.csr_array((signs.data, order, signs.indptr), signs.shape).sorted_indices()
        token = 2 * shuffled.indices + (shuffled.data > 0)
        rarity = np.log(students / np.bincount(token).clip(1))
        running = np.append(0, np.cumsum(rarity[token]))
        codes = rng.integers(2**63, size=2 * questions, dtype=np.uint64)
        hashed = np.append(np.uint64(0), np.cumsum(codes[token]))
        end = np.searchsorted(running, running[:-1] + surprise)
        whole = np.flatnonzero(end <= signs.indptr[student + 1])
        # The student goes in the low bits, so that one plain sort brings equal runs together.
        bits = np.uint64(students.bit_length())
        runs = np.sort(
            (hashed[end[whole]] - hashed[whole]) << bits | student[whole].astype(np.uint64)
        )
        before = positions(runs >> bits)
        later = np.flatnonzero((before > 0) & (before < LARGEST_GROUP))
        pair, earlier = ranges(later - before[later], before[later])
        owner = (runs & (np.uint64(1) << bits) - np.uint64(1)).astype(np.int64)
        found.append(np.unique(owner[earlier] * students + owner[later[pair]]))
    both = np.column_stack(np.divmod(np.unique(np.concatenate(found)), students))
    for some in pieces(lengths[both].sum(1), BLOCK_ENTRIES):
        product = signs[both[some, 0]] * signs[both[some, 1]]
        shared, differ = np.diff(product.indptr), (product < 0).sum(1)
        yield Pairs(both[some], shared, differ).where(_agree(shared, differ, agreement))
