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


def as_arrays(*tensors: "Tensor") -> list[ndarray]:
    return [tensor.detach().contiguous().numpy() for tensor in tensors]
