"""A gated memory whose gates read only the input, so that it is one pass over the answers."""

from typing import Any

import numpy as np
import torch
from numpy import ndarray
from torch import Tensor

from edugraph_core.data import Ids
from edugraph_core.graphs.compiled import FAST, as_arrays, compiled
from edugraph_core.sequences.tallies import scan


def recalled(previous: Ids, last: Ids, row: Ids, kept: Tensor, added: Tensor) -> Tensor:
    """`scan(previous, row, kept, added)[last]` with a gradient. It runs on the processor."""
    return _Scan.apply(previous, row, last, kept.cpu(), added.cpu()).to(kept.device)


class _Scan(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, previous: Ids, row: Ids, last: Ids, *gates: Tensor) -> Tensor:
        kept, added = as_arrays(*gates)
        sums = scan(previous, row, kept, added)
        ctx.arrays = previous, row, last, kept, sums
        return torch.from_numpy(sums[last])

    @staticmethod
    def backward(ctx: Any, *grads: Tensor) -> tuple[Tensor | None, ...]:
        gradients = _gradients(*ctx.arrays, *as_arrays(*grads))
        return None, None, None, *map(torch.from_numpy, gradients)


@compiled(fastmath=FAST)
def _gradients(
    previous: ndarray, row: ndarray, last: ndarray, kept: ndarray, sums: ndarray, of_read: ndarray
) -> tuple[ndarray, ndarray]:
    of_sums, of_kept, of_added = np.zeros_like(sums), np.zeros_like(kept), np.zeros_like(kept)
    columns = range(kept.shape[1])
    for read, item in enumerate(last):
        for column in columns:
            of_sums[item, column] += of_read[read, column]
    for item in range(len(previous) - 1, -1, -1):
        before, answer = previous[item], row[item]
        for column in columns:
            gradient = of_sums[item, column]
            of_added[answer, column] += gradient
            of_kept[answer, column] += gradient * sums[before, column]
            of_sums[before, column] += gradient * kept[answer, column]
    return of_kept, of_added
