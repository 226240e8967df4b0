"""Graph attention with no vector per edge.

For a target t and a source s,

    weight[t, s] = softmax over s of LeakyReLU(target_score[t] + key . values[s])
    out[t]       = sum over s of weight[t, s] * values[s]

An edge counts as often as it was given, and a target with no edges gets zeros.
"""

from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import leaky_relu, pad

from edugraph_core.graphs import attention_kernels
from edugraph_core.graphs.compiled import as_arrays
from edugraph_core.graphs.edges import Edges, weighted_sum
from edugraph_core.layers.dense import sum_by, take

LANES = 32
"""The compiled loops take this many columns at once, and any left over one by one."""


def attend(
    edges: Edges, targets: Tensor, target_score: Tensor, key: Tensor, values: Tensor, slope: float
) -> Tensor:
    """`target_score` [targets], `key` [width] and `values` [sources, width] to [targets, width]."""
    backend = _FusedAttention.apply if values.is_cpu else attend_in_torch
    return backend(edges, targets, target_score, key, values, slope)


def attend_in_torch(
    edges: Edges, targets: Tensor, target_score: Tensor, key: Tensor, values: Tensor, slope: float
) -> Tensor:
    """The back end for any device."""
    start, owner, edge, source = edges.into(targets)
    count = take(edges.count, edge)
    score = take(target_score, owner) + take(values @ key, source)
    score = leaky_relu(score, slope).masked_fill(count == 0, -1e30)
    peak = score.new_full((len(targets),), -1e30).scatter_reduce(0, owner, score.detach(), "amax")
    weight = count * (score - take(peak, owner)).exp()
    total = sum_by(weight, owner, len(targets)).clamp(min=0.5)  # 1 or more, given any edge
    return weighted_sum(values, start, source, weight / take(total, owner))


class _FusedAttention(torch.autograd.Function):
    """The CPU back end: one compiled loop for the weights and one for all gradients."""

    @staticmethod
    def forward(
        ctx: Any,
        edges: Edges,
        targets: Tensor,
        target_score: Tensor,
        key: Tensor,
        values: Tensor,
        slope: float,
    ) -> Tensor:
        rows = as_arrays(edges.start, edges.source, edges.count)
        chosen, of_target, of_source = as_arrays(targets, target_score, values @ key)
        ctx.weights = attention_kernels.weights(rows, chosen, of_target, of_source, slope)
        start, source, weight, _ = map(torch.from_numpy, ctx.weights)
        out = weighted_sum(values.detach().contiguous(), start, source, weight)
        ctx.save_for_backward(values, key, out)
        return out

    @staticmethod
    def backward(ctx: Any, *grads: Tensor) -> tuple[Tensor | None, ...]:
        tensors = *ctx.saved_tensors, *grads
        sources, width = tensors[0].shape
        if width % LANES and len(ctx.weights[1]) > 4 * sources:  # enough edges to repay a copy
            tensors = tuple(pad(x, (0, -width % LANES)) for x in tensors)
        arrays = as_arrays(*tensors, tensors[0].new_zeros(tensors[0].shape))
        gradients = attention_kernels.gradients(*ctx.weights, *arrays)
        of_targets, of_key, of_values = map(torch.from_numpy, gradients)
        return None, None, of_targets, of_key[:width], of_values[:, :width], None
