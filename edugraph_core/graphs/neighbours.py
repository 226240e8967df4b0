"""Sums over the neighbours of chosen nodes, at a cost that follows their edges alone."""

from typing import Any

import numpy as np
import torch
from numpy import ndarray
from torch import Tensor

from edugraph_core.graphs.compiled import FAST, as_arrays, compiled, row_starts, segments
from edugraph_core.graphs.edges import Edges, weighted_sum
from edugraph_core.layers.dense import sum_by, take


def neighbour_sum(edges: Edges, targets: Tensor, values: Tensor, mean: bool = False) -> Tensor:
    """For each of `targets`, the sum or the mean of its sources' values [sources, width].

    An edge counts as often as it was given, and a target with no edges gets zeros.
    """
    backend = _CompiledSum.apply if values.is_cpu else neighbour_sum_in_torch
    return backend(edges, targets, values, mean)


def neighbour_sum_in_torch(edges: Edges, targets: Tensor, values: Tensor, mean: bool) -> Tensor:
    """The back end for any device."""
    start, owner, edge, source = edges.into(targets)
    weight = take(edges.count, edge)
    if mean:
        weight = weight / take(sum_by(weight, owner, len(targets)).clamp(min=1), owner)
    return weighted_sum(values, start, source, weight)


class _CompiledSum(torch.autograd.Function):
    """The CPU back end. torch's own gradient would sort the edges again at every step."""

    @staticmethod
    def forward(ctx: Any, edges: Edges, targets: Tensor, values: Tensor, mean: bool) -> Tensor:
        ctx.rows = _weights(*as_arrays(edges.start, edges.source, edges.count, targets), mean)
        ctx.sources = len(values)
        return weighted_sum(values.detach().contiguous(), *map(torch.from_numpy, ctx.rows))

    @staticmethod
    def backward(ctx: Any, *grads: Tensor) -> tuple[Tensor | None, ...]:
        grad_values = _gradient(*ctx.rows, *as_arrays(*grads), ctx.sources)
        return None, None, torch.from_numpy(grad_values), None


@compiled(fastmath=FAST, error_model="numpy")
def _weights(
    edge_start: ndarray, edge_source: ndarray, count: ndarray, targets: ndarray, mean: bool
) -> tuple[ndarray, ndarray, ndarray]:
    """The chosen targets' edges: row starts, sources and weights."""
    start = row_starts(edge_start, targets)
    source, weight = np.empty(start[-1], np.int32), np.empty(start[-1], count.dtype)
    for row, target in enumerate(targets):
        first, place = np.uint64(edge_start[target]), np.uint64(start[row])
        length = np.uint64(start[row + 1] - start[row])
        total = count.dtype.type(0)
        if mean:
            for i in range(length):
                total += count[first + i]
        share = count.dtype.type(1 / max(total, 1))
        for i in range(length):
            source[place + i], weight[place + i] = edge_source[first + i], count[first + i] * share
    return start, source, weight


@compiled(fastmath=FAST)
def _gradient(
    start: ndarray, source: ndarray, weight: ndarray, grad_out: ndarray, sources: int
) -> ndarray:
    grad_values = np.zeros((sources, grad_out.shape[1]), grad_out.dtype)
    for row, first, end in segments(start, source, sources):
        for edge in range(first, end):
            s, share = np.uint64(source[edge]), weight[edge]
            for j in range(grad_out.shape[1]):
                grad_values[s, j] += share * grad_out[row, j]
    return grad_values
