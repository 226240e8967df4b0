"""ORCDF's graphs: some of the answers, the Q-matrix's links, and a loop at each node."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from edugraph_core.data import Answers, Domain
from edugraph_core.graphs.edges import weighted_sum
from edugraph_core.layers.dense import dropout, take


class ResponseGraph:
    """D^-1/2 (A + I) D^-1/2 over students, then questions, then skills, in compressed rows."""

    def __init__(self, domain: Domain, answers: Answers, like: Tensor) -> None:
        nodes, first_skill = np.arange(domain.nodes), domain.students + domain.questions
        one = np.concatenate([answers.student, domain.link_skill + first_skill])
        other = np.concatenate([answers.question, domain.link_question]) + domain.students
        target, source = np.concatenate([one, other, nodes]), np.concatenate([other, one, nodes])
        edge = np.concatenate([np.arange(len(one)), np.arange(len(one) + len(nodes))])
        degree, order = np.bincount(target), np.argsort(target, kind="stable")
        self.edges = len(one) + len(nodes)
        self.start, self.source, self.edge = (
            torch.as_tensor(x, dtype=torch.int32, device=like.device)
            for x in (np.append(0, degree.cumsum()), source[order], edge[order])
        )
        self.weight = torch.as_tensor((degree[target] * degree[source])[order] ** -0.5).to(like)

    def sum_of_layers(self, x: Tensor, layers: int, rate: float) -> Tensor:
        """(A + A^2 + ... + A^layers) x, with each edge dropped at `rate`: [nodes, width]."""
        weight = self.weight
        if rate:
            weight = weight * take(dropout(weight.new_ones(self.edges), rate, True), self.edge)
        return _SumOfLayers.apply(x, (self.start, self.source, weight), layers)


class _SumOfLayers(torch.autograd.Function):
    """An edge is dropped both ways, so the map is symmetric and is its own gradient."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, rows: tuple[Tensor, Tensor, Tensor], layers: int) -> Tensor:
        ctx.graph, x = (rows, layers), x.detach().contiguous()
        total = torch.zeros_like(x)
        for _ in range(layers):
            x = weighted_sum(x, *rows)
            total += x
        return total

    @staticmethod
    def backward(ctx: Any, *grads: Tensor) -> tuple[Tensor | None, ...]:
        return _SumOfLayers.apply(*grads, *ctx.graph), None, None
