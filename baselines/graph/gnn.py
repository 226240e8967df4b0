"""What GCN, RGCN, SAGE, GIN and GAT share: the cognitive graph, and GCDM's linear head.

Each layer is PyG's own, with its parameters and its start. Only the message passing is replaced,
by a sparse product on the prepared graph; the tests hold it equal to PyG's on an `edge_index`.
"""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from edugraph_core.data import Answers, Domain, Floats, Ids
from edugraph_core.diagnosis import DiagnosisModel, Pairs
from edugraph_core.graphs.edges import Edges
from edugraph_core.layers.dense import take
from edugraph_core.layers.heads import LinearHead
from edugraph_core.layers.tables import node_embeddings
from edugraph_core.protocol import LogRange, SearchSpace
from edugraph_core.training import TrainingConfig

EDGE_TYPES = 3
"""A wrong answer, a right answer and a question-skill link."""


def cognitive_graph(domain: Domain, train: Answers) -> tuple[Ids, Ids, Ids]:
    """Sources, targets and types, reverse edges last. Nodes run students, questions, skills."""
    first_skill = domain.students + domain.questions
    other = np.concatenate([train.student, domain.link_skill + first_skill])
    question = np.concatenate([train.question, domain.link_question]) + domain.students
    kind = np.concatenate([train.correct.astype(np.int64), np.full(len(domain.link_skill), 2)])
    return np.concatenate([other, question]), np.concatenate([question, other]), np.tile(kind, 2)


@dataclass(frozen=True, kw_only=True)
class GNNConfig(TrainingConfig):
    lr: float = 1e-2
    batch_size: int = 8192
    clip: float = 5.0
    width: int = 32
    layers: int = 1
    dropout: float = 0.4


@dataclass(frozen=True, kw_only=True)
class SlowGNNConfig(GNNConfig):
    lr: float = 1e-3


class GNN(DiagnosisModel):
    """The shared skeleton: node embeddings, layers with a ReLU between them, and the head."""

    Config: ClassVar[type[GNNConfig]] = GNNConfig
    search_space: ClassVar[SearchSpace] = {
        "lr": LogRange(1e-3, 2e-2),
        "weight_decay": LogRange(1e-8, 1e-4),
        "width": (16, 32, 64),
        "layers": (1, 2),
        "dropout": (0.0, 0.2, 0.4),
    }

    def __init__(self, config: GNNConfig, domain: Domain, train: Answers) -> None:
        super().__init__(config, domain, train)
        self.nodes = node_embeddings(domain.nodes, config.width, domain)
        self.layers = nn.ModuleList(self.make_layer(config.width) for _ in range(config.layers))
        self.head = LinearHead(config.width, config.dropout)
        self.graph = self.prepare(*cognitive_graph(domain, train))

    @abstractmethod
    def make_layer(self, width: int) -> nn.Module: ...

    @abstractmethod
    def convolve(self, layer: Any, x: Tensor, targets: Tensor) -> Tensor:
        """What `layer(x, edge_index)[targets]` gives: [nodes, width] to [targets, width]."""

    def prepare(self, source: Ids, target: Ids, kind: Ids) -> Edges:
        return Edges(source, target, self.domain.nodes, self.domain.nodes)

    def encode(self, chosen: Tensor | None = None) -> Tensor:
        """The vectors of all nodes, or of the chosen ones: the last layer computes no others."""
        x: Tensor = self.nodes
        everyone = torch.arange(len(x), device=x.device)
        chosen = everyone if chosen is None else chosen
        for depth, layer in enumerate(self.layers, 1):
            targets = chosen if depth == len(self.layers) else everyone
            x = self.convolve(layer, x.relu() if depth > 1 else x, targets)
        return x if self.layers else take(x, chosen)

    def forward(self, pairs: Pairs) -> Tensor:
        ends = torch.cat([pairs.student, pairs.question + self.domain.students])
        used = ends.bincount() > 0  # `unique` would sort
        place = take(used.cumsum(0) - 1, ends)
        return self.head(*take(self.encode(used.nonzero()[:, 0]), place).chunk(2))

    @torch.no_grad()
    def mastery(self) -> Floats:
        students = self.encode()[: self.domain.students]
        return self.head.mastery(students, self.nodes[-self.domain.skills :])

    @torch.no_grad()
    def embeddings(self) -> dict[str, Floats]:
        parts = self.encode().split(
            [self.domain.students, self.domain.questions, self.domain.skills]
        )
        kinds = "student", "question", "skill"
        return {kind: x.detach().cpu().numpy() for kind, x in zip(kinds, parts, strict=True)}
