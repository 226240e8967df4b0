"""AKT's monotonic attention. For steps u <= t, with s = q_t . k_u / sqrt(d):

    D[t, u] = sqrt((t - u + gap) * the softmax(s) weight of the steps after u), with no gradient
    out[t]  = sum over u of softmax(s * exp(-rate D))[t, u] v_u

Scores and weights are [histories, heads, u, t], for the last few t of the steps u.
"""

import math
from typing import Any

import numpy as np
import torch
from numpy import ndarray
from torch import Tensor

from edugraph_core.graphs.compiled import FAST, as_arrays, compiled
from edugraph_core.layers.exponential import exp

QUERIES = 32
"""They are taken so many at a time, which skips most of the masked half of the scores."""


def monotonic_attention(
    query: Tensor, key: Tensor, value: Tensor, rate: Tensor, gap: int
) -> Tensor:
    """`rate` is [heads]. The others, and the result, are [histories, heads, steps, d]."""
    weights = _CompiledWeights.apply if query.is_cpu else weights_in_torch
    key, value, steps = key.contiguous(), value.contiguous(), query.shape[2]
    ends = range((steps - 1) % QUERIES + 1, steps + 1, QUERIES)
    queries = (query / math.sqrt(query.shape[3])).split(np.diff([0, *ends]).tolist(), dim=2)
    parts = [
        weights(key[:, :, :end] @ some.mT, rate, gap).mT @ value[:, :, :end]
        for some, end in zip(queries, ends, strict=True)
    ]
    return torch.cat(parts, dim=2)


def weights_in_torch(scores: Tensor, rate: Tensor, gap: int) -> Tensor:
    """The back end for any device."""
    step = torch.arange(scores.shape[2], device=scores.device)
    apart = step[-scores.shape[3] :] - step[:, None]
    so_far = scores.detach().masked_fill(apart < 0, -math.inf).softmax(2).cumsum(2)
    distance = ((so_far[:, :, -1:] - so_far).clamp(min=0) * (apart + gap).clamp(min=0)).sqrt()
    faded = scores * (-rate[:, None, None] * distance).exp()
    return faded.masked_fill(apart < 0, -math.inf).softmax(2)


class _CompiledWeights(torch.autograd.Function):
    """The CPU back end. Each head's scores stay in the cache through all the passes."""

    @staticmethod
    def forward(ctx: Any, scores: Tensor, rate: Tensor, gap: int) -> Tensor:
        weights, distance = torch.empty_like(scores), torch.empty_like(scores)
        _weights(*as_arrays(scores, rate, weights, distance), gap)
        ctx.save_for_backward(scores, rate, weights, distance)
        return weights

    @staticmethod
    def backward(ctx: Any, *grads: Tensor) -> tuple[Tensor | None, ...]:
        return *map(torch.from_numpy, _gradients(*as_arrays(*ctx.saved_tensors, *grads))), None


@compiled(fastmath=FAST, error_model="numpy")
def _softmax(x: ndarray, out: ndarray) -> None:
    """Over u <= t."""
    steps, queries = x.shape
    zero, top, total = x.dtype.type(0), x[0].copy(), np.zeros_like(x[0])
    for u in range(steps):
        first = u + queries - steps
        for t in range(queries):
            top[t] = x[u, t] if (t >= first) & (x[u, t] > top[t]) else top[t]
    for u in range(steps):
        first = u + queries - steps
        for t in range(queries):
            weight = exp(x[u, t] - top[t])
            out[u, t] = weight = weight if t >= first else zero
            total[t] += weight
    for t in range(queries):
        total[t] = x.dtype.type(1) / total[t]
    for u in range(steps):
        for t in range(queries):
            out[u, t] *= total[t]


@compiled(fastmath=FAST, error_model="numpy")
def _weights(scores: ndarray, rate: ndarray, weights: ndarray, distance: ndarray, gap: int) -> None:
    histories, heads, steps, queries = scores.shape
    number, faded = scores.dtype.type, np.empty_like(scores[0, 0])
    place = np.arange(steps - queries + gap, steps + gap).astype(scores.dtype)
    for n in range(histories):
        for head in range(heads):
            s, w, d, fade = scores[n, head], weights[n, head], distance[n, head], -rate[head]
            _softmax(s, w)
            after = np.zeros_like(place)
            for back in range(steps):
                u = np.uint64(steps - 1 - back)
                for t in range(queries):
                    d[u, t] = after[t] * (place[t] - number(u))
                    after[t] += w[u, t]
            flat_s, flat_d, flat_faded = s.reshape(-1), d.reshape(-1), faded.reshape(-1)
            for i in range(len(flat_d)):
                flat_d[i] = math.sqrt(abs(flat_d[i]))
                flat_faded[i] = flat_s[i] * exp(fade * flat_d[i])
            _softmax(faded, w)


@compiled(fastmath=FAST)
def _gradients(
    scores: ndarray, rate: ndarray, weights: ndarray, distance: ndarray, of_weights: ndarray
) -> tuple[ndarray, ndarray]:
    histories, heads, steps, queries = scores.shape
    of_scores, of_rate = np.empty_like(scores), np.zeros((heads, queries), scores.dtype)
    for n in range(histories):
        for head in range(heads):
            s, w, d, fade = scores[n, head], weights[n, head], distance[n, head], -rate[head]
            grad, out, total = of_weights[n, head], of_scores[n, head], of_rate[head]
            mean = np.zeros_like(total)
            for u in range(steps):
                for t in range(queries):
                    mean[t] += w[u, t] * grad[u, t]
            for u in range(steps):
                for t in range(queries):
                    out[u, t] = w[u, t] * (grad[u, t] - mean[t]) * exp(fade * d[u, t])
                for t in range(queries):
                    total[t] -= out[u, t] * s[u, t] * d[u, t]
    return of_scores, of_rate.sum(1)
