"""The performance-relative propagator (Eqs. 5 to 8).

A message depends on its source and its edge's type, and not on its target. So there are two
messages for each question and one for each skill, however many answers there are.
"""

from functools import reduce
from typing import Any

import torch
from torch import Tensor, nn

from edugraph_core.layers.dense import linear
from edugraph_core.layers.tables import xavier


class Propagator(nn.Module):
    gain: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        gates = [xavier(nn.Linear(2 * width, width)).weight.data for _ in range(3)]
        self.weight = nn.Parameter(torch.stack(gates))
        self.bias = nn.Parameter(torch.zeros(3, width))
        """W_l and b_l for a wrong answer, a right answer and a question-skill link."""
        self.relation = nn.Parameter(nn.init.xavier_uniform_(torch.empty(width, 1)).squeeze(1))
        """W_rel."""
        self.register_buffer("gain", torch.tensor([[0.0], [1.0], [1.0]]), persistent=False)

    def forward(self, questions: Tensor, skills: Tensor) -> tuple[Tensor, Tensor]:
        """The messages of answers (Eqs. 5 and 6), wrong ones first, and of skills (Eqs. 7 and 8).

        Each is e * (W_l [e, gain W_rel] + b_l), where the second half of W_l only adds to the bias.
        """
        weight, of_relation = self.weight.chunk(2, dim=2)
        bias = self.bias + self.gain * (of_relation @ self.relation)
        of_answers = _Gate.apply(questions, weight[:2], bias[:2])
        return of_answers, _Gate.apply(skills, weight[2:], bias[2:])


class _Gate(torch.autograd.Function):
    """e * (W e + b) for each W and b, one block of rows after another.

    This table is a step's largest array, and autograd would make twice the passes over it.
    """

    @staticmethod
    def forward(ctx: Any, e: Tensor, weights: Tensor, biases: Tensor) -> Tensor:
        degrees = [linear(e, weight, bias) for weight, bias in zip(weights, biases, strict=True)]
        messages = e.new_empty(len(degrees) * len(e), e.shape[1])
        for block, degree in zip(messages.split(len(e)), degrees, strict=True):
            torch.mul(e, degree, out=block)
        ctx.save_for_backward(e, weights, *degrees)
        return messages

    @staticmethod
    def backward(ctx: Any, *grads: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        e, weights, *degrees = ctx.saved_tensors
        of_e, of_weights, of_biases = [], [], []
        for grad, weight, degree in zip(grads[0].split(len(e)), weights, degrees, strict=True):
            of_degree = grad * e
            of_e.append(linear(of_degree, weight.T).addcmul_(grad, degree))
            of_weights.append(of_degree.T @ e)
            of_biases.append(of_degree.sum(0))
        return reduce(Tensor.add_, of_e), torch.stack(of_weights), torch.stack(of_biases)


class PlainPropagator(nn.Module):
    """The ablation: a source sends its embedding, whatever the answer."""

    def forward(self, questions: Tensor, skills: Tensor) -> tuple[Tensor, Tensor]:
        return torch.cat([questions, questions]), skills
