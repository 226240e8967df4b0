"""The oversmoothing-resistant cognitive diagnosis framework (Qian et al. 2024), on KaNCD's head."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from baselines.graph.response_graph import ResponseGraph
from baselines.neural.kancd import KaNCD, KaNCDConfig
from edugraph_core.data import Answers, Domain, Mask
from edugraph_core.diagnosis import Pairs
from edugraph_core.layers.dense import linear, take
from edugraph_core.layers.modules import Linear
from edugraph_core.protocol import LogRange, SearchSpace, require

CONTRASTED = 512
"""At most so many of a batch's students, and of its questions, are told apart between the views."""


@dataclass(frozen=True, kw_only=True)
class ORCDFConfig(KaNCDConfig):
    lr: float = 4e-3
    batch_size: int = 4096
    width: int = 32
    layers: int = 3
    edge_dropout: float = 0.1
    flip: float = 0.1
    temperature: float = 0.8
    contrast: float = 0.01

    def __post_init__(self) -> None:
        super().__post_init__()
        require(
            self.edge_dropout < 1 and self.temperature > 0,
            "edge_dropout must be below 1, and temperature above 0",
        )


class ORCDF(KaNCD):
    """The mean over layers l of W [R^l x, V^l x] + b, and of x itself, feeds KaNCD's head.

    R and V are the graphs of right and of wrong answers. A second view of them flips some answers,
    and InfoNCE holds the two views together.
    """

    Config = ORCDFConfig
    search_space: ClassVar[SearchSpace] = {
        "lr": LogRange(2e-3, 2e-2),
        "weight_decay": LogRange(1e-8, 1e-5),
        "dropout": (0.0, 0.2, 0.5),
        "batch_size": (8192,),
    }

    def __init__(self, config: ORCDFConfig, domain: Domain, train: Answers) -> None:
        super().__init__(config, domain, train)
        self.join = Linear(2 * config.width, config.width)
        self.graphs: list[ResponseGraph] = []
        self.flipped: list[ResponseGraph] = []

    def view(self, right: Mask) -> list[ResponseGraph]:
        train = self.train_answers
        return [ResponseGraph(self.domain, train[rows], self.students) for rows in (right, ~right)]

    def batches(self) -> Iterator[tuple[Pairs, Tensor]]:
        flips = torch.rand(len(self.train_answers)).numpy() < self.config.flip
        self.flipped = self.view((self.train_answers.correct == 1) ^ flips)
        return super().batches()

    def encode(self, graphs: list[ResponseGraph] | None = None) -> tuple[Tensor, Tensor, Tensor]:
        """W is linear and the same at each layer, so it is applied once, to their sum."""
        self.graphs = self.graphs or self.view(self.train_answers.correct == 1)
        own, layers = super().encode(), self.config.layers
        x, rate = torch.cat(own), self.config.edge_dropout * self.training
        sums = torch.cat([g.sum_of_layers(x, layers, rate) for g in graphs or self.graphs], dim=1)
        mean = (x + linear(sums, self.join.weight, layers * self.join.bias)) / (layers + 1)
        students, questions, skills = mean.split([len(table) for table in own])
        return students, questions, skills

    def loss(self, batch: Pairs, correct: Tensor) -> Tensor:
        plain, flipped, config = self.encode(), self.encode(self.flipped), self.config
        loss = binary_cross_entropy_with_logits(self.respond(batch, *plain), correct)
        for kind, ids in enumerate((batch.student, batch.question)):
            ids = ids[:CONTRASTED].unique()
            scores = take(plain[kind], ids) / config.temperature @ take(flipped[kind], ids).T
            same = torch.arange(len(ids), device=ids.device)
            loss = loss + config.contrast * cross_entropy(scores, same)
        return loss
