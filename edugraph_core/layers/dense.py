"""Dense operations whose stock CPU versions dominate a training step."""

from typing import Any

import torch
from torch import Tensor

ONEDNN_MIN_PRODUCTS = 2_000_000
"""Below this many multiplications, calling oneDNN costs more than it saves."""


def linear(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """`x @ weight.T + bias` for a matrix `x`.

    Large single-precision products go to oneDNN, which ships with torch and uses the widest
    vector instructions of any maker's processor. The default, MKL, is half as fast on AMD's.
    """
    if (
        len(x) * weight.numel() >= ONEDNN_MIN_PRODUCTS
        and x.is_cpu
        and x.dtype == torch.float32
        and torch.backends.mkldnn.is_available()
    ):
        return _OneDnnLinear.apply(x, weight, bias)
    return torch.nn.functional.linear(x, weight, bias)


def _onednn(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return torch.ops.mkldnn._linear_pointwise(x, weight, bias, "none", [], "")


class _OneDnnLinear(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        # oneDNN falls back to a slow kernel for a strided operand.
        x, weight = x.contiguous(), weight.contiguous()
        ctx.save_for_backward(x, weight)
        return _onednn(x, weight, None if bias is None else bias.contiguous())

    @staticmethod
    def backward(ctx: Any, *grads: Tensor) -> tuple[Tensor | None, ...]:
        x, weight = ctx.saved_tensors
        grad = grads[0].contiguous()
        needs_x, needs_weight, needs_bias = ctx.needs_input_grad
        grad_weight = None
        if needs_weight:  # oneDNN copies its first operand, so that is the narrower one
            narrow_x = x.shape[1] < grad.shape[1]
            grad_weight = _onednn(x.T, grad.T).T if narrow_x else _onednn(grad.T, x.T)
        return (
            _onednn(grad, weight.T) if needs_x else None,
            grad_weight,
            grad.sum(0) if needs_bias else None,
        )


def dropout(x: Tensor, rate: float, training: bool) -> Tensor:
    """Inverted dropout. It cuts each 64-bit draw into four, so the rate is rounded to 1/65,536."""
    if not training or rate == 0:
        return x
    if not x.is_cpu:
        return torch.dropout(x, rate, True)
    draws = torch.empty((x.numel() + 3) // 4, dtype=torch.int64).random_(-(2**63), None)
    uniform = draws.view(torch.int16)[: x.numel()].view(x.shape).to(x.dtype)
    return x * uniform.ge_(round(rate * 2**16) - 2**15).mul_(1 / (1 - rate))


def tanh(x: Tensor) -> Tensor:
    """2 s(2x) - 1: on a CPU, torch's sigmoid is up to ten times as fast as its tanh."""
    return _Tanh.apply(x) if x.is_cpu and x.numel() > 10_000 else x.tanh()


class _Tanh(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor) -> Tensor:
        out = (x * 2).sigmoid_().mul_(2).sub_(1)
        ctx.save_for_backward(out)
        return out

    @staticmethod
    def backward(ctx: Any, *grads: Tensor) -> Tensor:
        return torch.ops.aten.tanh_backward(*grads, *ctx.saved_tensors)


def take(table: Tensor, rows: Tensor) -> Tensor:
    """`table[rows]`, with a quicker backward pass."""
    return table.index_select(0, rows)


def sum_by(values: Tensor, group: Tensor, groups: int) -> Tensor:
    """The sum of the rows of `values` in each group."""
    return values.new_zeros(groups, *values.shape[1:]).index_add(0, group, values)
