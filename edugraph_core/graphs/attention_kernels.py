"""The compiled loops behind `attention` on the CPU."""

import numpy as np
from numpy import ndarray

from edugraph_core.graphs.compiled import FAST, compiled, row_starts, segments


def weights(
    edges: list[ndarray],
    targets: ndarray,
    target_score: ndarray,
    source_score: ndarray,
    slope: float,
) -> tuple[ndarray, ndarray, ndarray, ndarray]:
    """The chosen targets' edges: row starts, sources, weights, and weights times the ReLU's slope.

    exp(LeakyReLU(u + v)) is the larger of exp(u) exp(v) and exp(slope u) exp(slope v), which
    needs two exponentials per node and none per edge. They are doubles, exact until two source
    scores lie some 700 apart.
    """
    sides, top = np.array([[1.0], [slope]]), np.float64(source_score.max())
    highest = sides * (target_score + top)
    exponents = highest - highest.max(0), sides * (source_score - top)
    factors = [np.exp(np.maximum(x, -700, out=x), out=x) for x in exponents]
    return _weights(*edges, targets, *factors, slope, source_score.dtype.type)


@compiled(fastmath=FAST, error_model="numpy")
def _weights(
    edge_start: ndarray,
    edge_source: ndarray,
    count: ndarray,
    targets: ndarray,
    target_factor: ndarray,
    source_factor: ndarray,
    slope: float,
    precision: type,
) -> tuple[ndarray, ndarray, ndarray, ndarray]:
    """Each loop is simple enough to be vectorised. In `raw`, a minus marks the sloped side."""
    start = row_starts(edge_start, targets)
    source = np.empty(start[-1], np.int32)
    weight: ndarray = np.empty(start[-1], precision)
    sloped = np.empty_like(weight)
    raw = np.empty(np.diff(start).max() if len(targets) else 0)
    for row, target in enumerate(targets):
        first, place = np.uint64(edge_start[target]), np.uint64(start[row])
        length = np.uint64(start[row + 1] - start[row])
        of_plain, of_sloped = target_factor[0, row], target_factor[1, row]
        for i in range(length):
            s = np.uint64(edge_source[first + i])
            plain, leaked = of_plain * source_factor[0, s], of_sloped * source_factor[1, s]
            raw[i] = count[first + i] * (plain if plain > leaked else -leaked)
        total = 0.0
        for i in range(length):
            total += abs(raw[i])
        inverse = 1 / max(total, 1e-305)  # a normal number, as training flushes denormals to 0
        for i in range(length):
            source[place + i] = edge_source[first + i]
            weight[place + i] = abs(raw[i]) * inverse
            sloped[place + i] = raw[i] * inverse * (1.0 if raw[i] > 0 else -slope)
    return start, source, weight, sloped


@compiled(fastmath=FAST)
def gradients(
    start: ndarray,
    source: ndarray,
    weight: ndarray,
    sloped: ndarray,
    values: ndarray,
    key: ndarray,
    out: ndarray,
    grad_out: ndarray,
    grad_values: ndarray,
) -> tuple[ndarray, ndarray, ndarray]:
    """The gradients of the target scores, the key and the values.

    `grad_values` comes as zeros from torch, whose rows start on a cache line. numba's may not.
    """
    zero = values.dtype.type(0)
    grad_target = np.zeros(len(out), values.dtype)
    grad_source = np.zeros(len(values), values.dtype)
    for row, first, end in segments(start, source, len(values)):
        grad = grad_out[row].copy()
        mean = zero
        for j in range(values.shape[1]):
            mean += grad[j] * out[row, j]
        total = zero
        for edge in range(first, end):
            s, share, dot = np.uint64(source[edge]), weight[edge], zero
            for j in range(values.shape[1]):
                dot += grad[j] * values[s, j]
                grad_values[s, j] += share * grad[j]
            grad_score = sloped[edge] * (dot - mean)
            grad_source[s] += grad_score
            total += grad_score
        grad_target[row] += total
    grad_key = np.zeros_like(key)
    for node, grad_score in enumerate(grad_source):
        if grad_score:
            for j in range(values.shape[1]):
                grad_values[node, j] += grad_score * key[j]
                grad_key[j] += grad_score * values[node, j]
    return grad_target, grad_key, grad_values
