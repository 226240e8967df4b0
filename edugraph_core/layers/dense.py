"""Dense operations whose stock CPU versions dominate a training step."""

import torch
from torch import Tensor

ONEDNN_MIN_WIDTH = 128
ONEDNN_MIN_PRODUCTS = 2_000_000
"""In a narrower layer, or with fewer multiplications, oneDNN's copies cost more than it saves."""


def linear(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """`x @ weight.T + bias` for a matrix `x`.

    Large single-precision products go to oneDNN, which ships with torch and uses the widest
    vector instructions of any maker's processor. The default, MKL, is half as fast on AMD's,
    where an epoch of NCDM or AKT would take an eighth to a third longer.
    """
    if (
        min(weight.shape) >= ONEDNN_MIN_WIDTH
        and len(x) * weight.numel() >= ONEDNN_MIN_PRODUCTS
        and x.is_cpu
        and x.dtype == torch.float32
        and torch.backends.mkldnn.is_available()
    ):
        x, weight = x.contiguous(), weight.contiguous()  # or oneDNN takes a slow kernel
        return torch.nn.functional.linear(x.to_mkldnn(), weight, bias).to_dense()
    return torch.nn.functional.linear(x, weight, bias)


def dropout(x: Tensor, rate: float, training: bool) -> Tensor:
    """Inverted dropout. It cuts each 64-bit draw into four, so the rate is rounded to 1/65,536.

    With `torch.dropout`, an epoch of NCDM takes 1.7 times as long.
    """
    if not training or rate == 0:
        return x
    if not x.is_cpu:
        return torch.dropout(x, rate, True)
    draws = torch.empty((x.numel() + 3) // 4, dtype=torch.int64).random_(-(2**63), None)
    uniform = draws.view(torch.int16)[: x.numel()].view(x.shape).to(x.dtype)
    return x * uniform.ge_(round(rate * 2**16) - 2**15).mul_(1 / (1 - rate))


def take(table: Tensor, rows: Tensor) -> Tensor:
    """`table[rows]`, with a quicker backward pass."""
    return table.index_select(0, rows)


def sum_by(values: Tensor, group: Tensor, groups: int) -> Tensor:
    """The sum of the rows of `values` in each group."""
    return values.new_zeros(groups, *values.shape[1:]).index_add(0, group, values)
