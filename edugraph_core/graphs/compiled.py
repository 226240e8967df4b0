"""What the compiled loops over edges share. Their unsigned indices skip numba's wrap-around."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from numba import njit
from numpy import ndarray

if TYPE_CHECKING:
    from torch import Tensor

FAST = {"contract", "reassoc", "arcp", "nsz"}
"""Lets sums be vectorised, while NaN and infinity keep their meaning."""
SOURCES_AT_ONCE = 24_000


def compiled(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """numba's `njit`, cached where numba finds a folder that it can write to."""

    def decorate(function: Callable[..., Any]) -> Any:
        try:
            return njit(cache=True, **options)(function)
        except RuntimeError:  # "no locator available": the package and the home are read-only
            return njit(**options)(function)

    return decorate


@compiled()
def row_starts(edge_start: ndarray, targets: ndarray) -> ndarray:
    """Where each chosen target's edges begin, once those of all others are taken out."""
    start = np.zeros(len(targets) + 1, np.int32)
    for row, target in enumerate(targets):
        start[row + 1] = start[row] + edge_start[target + 1] - edge_start[target]
    return start


@compiled()
def segments(start: ndarray, source: ndarray, sources: int) -> ndarray:
    """[segments, 3]: a row, and where some of its edges begin and end. Sources rise in each row.

    They come block by block of the sources, so that on a large graph those stay in the cache.
    """
    blocks, rows = max(1, sources // SOURCES_AT_ONCE), len(start) - 1
    found, count, done = np.empty((blocks * rows, 3), np.uint64), 0, start[:-1].copy()
    for block in range(1, blocks + 1):
        for row in range(rows):
            first, end = done[row], start[row + 1]
            if block < blocks:
                end = first + np.searchsorted(source[first:end], block * sources // blocks)
            if end > first:
                found[count, 0], found[count, 1], found[count, 2] = row, first, end
                done[row], count = end, count + 1
    return found[:count]


def as_arrays(*tensors: "Tensor") -> list[ndarray]:
    return [tensor.detach().contiguous().numpy() for tensor in tensors]
