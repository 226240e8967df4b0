"""DKVMN's value memory. For each history, M [slots, width] begins as `first`, and at each step

    read = w M
    M   <- M (1 - w e) + w a

where w is [slots], and the erase and add vectors e and a are [width].
"""

from typing import Any

import numpy as np
import torch
from numpy import ndarray
from torch import Tensor

from edugraph_core.data import Ids
from edugraph_core.graphs.compiled import FAST, as_arrays, compiled


def reads(going: Ids, first: Tensor, weight: Tensor, erase: Tensor, add: Tensor) -> Tensor:
    """[answers, width], for answers that are packed as `Steps` has them."""
    backend = _CompiledReads.apply if first.is_cpu else reads_in_torch
    return backend(going, first, weight, erase, add)


def reads_in_torch(going: Ids, first: Tensor, weight: Tensor, erase: Tensor, add: Tensor) -> Tensor:
    """The back end for any device."""
    memory, found = first.expand(going[0], -1, -1), []
    for w, e, a in zip(*(x.split(going.tolist()) for x in (weight, erase, add)), strict=True):
        memory = memory[: len(w)]
        found.append((w[:, None] @ memory)[:, 0])
        memory = memory + w[:, :, None] * (a[:, None] - memory * e[:, None])
    return torch.cat(found)


class _CompiledReads(torch.autograd.Function):
    """The CPU back end. It keeps no memory for each step: the gradient works them out again."""

    @staticmethod
    def forward(ctx: Any, going: Ids, *tensors: Tensor) -> Tensor:
        ctx.layout = np.cumsum(going) - going, np.searchsorted(-going, -np.arange(going[0]))
        ctx.save_for_backward(*tensors)
        return torch.from_numpy(_reads(*ctx.layout, *as_arrays(*tensors)))

    @staticmethod
    def backward(ctx: Any, *grads: Tensor) -> tuple[Tensor | None, ...]:
        gradients = _gradients(*ctx.layout, *as_arrays(*ctx.saved_tensors, *grads))
        return None, *map(torch.from_numpy, gradients)


@compiled(fastmath=FAST)
def _reads(
    step_start: ndarray, lengths: ndarray, first: ndarray, w: ndarray, e: ndarray, a: ndarray
) -> ndarray:
    read = np.zeros_like(e)
    for history, length in enumerate(lengths):
        memory = first.copy()
        for step in range(length):
            row = np.uint64(step_start[step] + history)
            for slot in range(first.shape[0]):
                share = w[row, slot]
                for j in range(first.shape[1]):
                    value = memory[slot, j]
                    read[row, j] += share * value
                    memory[slot, j] = value + share * (a[row, j] - value * e[row, j])
    return read


@compiled(fastmath=FAST)
def _gradients(
    step_start: ndarray,
    lengths: ndarray,
    first: ndarray,
    w: ndarray,
    e: ndarray,
    a: ndarray,
    of_read: ndarray,
) -> tuple[ndarray, ndarray, ndarray, ndarray]:
    """One history's whole past is all that is held at a time."""
    of_first = np.zeros_like(first)
    of_w, of_e, of_a = np.empty_like(w), np.empty_like(e), np.empty_like(a)
    slots, width = first.shape
    past = np.empty((lengths[0], slots, width), first.dtype)
    past[0] = first
    for history, length in enumerate(lengths):
        for step in range(length - 1):
            row = np.uint64(step_start[step] + history)
            erase, add = e[row], a[row]
            for slot in range(slots):
                share, old, new = w[row, slot], past[step, slot], past[step + 1, slot]
                for j in range(width):
                    new[j] = old[j] + share * (add[j] - old[j] * erase[j])
        grad = np.zeros_like(first)
        for back in range(length):
            at = np.uint64(length - 1 - back)
            row = np.uint64(step_start[at] + history)
            erase, add, read = e[row], a[row], of_read[row]
            of_erase, of_add = np.zeros(width, first.dtype), np.zeros(width, first.dtype)
            for slot in range(slots):
                share, total, old, own = (
                    w[row, slot],
                    first.dtype.type(0),
                    past[at, slot],
                    grad[slot],
                )
                for j in range(width):
                    later = own[j]
                    pull = read[j] - later * erase[j]
                    total += old[j] * pull + later * add[j]
                    of_add[j] += share * later
                    of_erase[j] -= share * later * old[j]
                    own[j] = later + share * pull
                of_w[row, slot] = total
            of_e[row], of_a[row] = of_erase, of_add
        of_first += grad
    return of_first, of_w, of_e, of_a
