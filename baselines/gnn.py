"""GCN, RGCN, SAGE, GIN and GAT on the cognitive graph, under GCDM's linear head.

Each layer is PyG's own, with its parameters and its start. Only the message passing is replaced,
by a sparse product on the prepared graph; the tests hold it equal to PyG's on an `edge_index`.
"""

import warnings
from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from edugraph_core.attention import attend
from edugraph_core.data import Answers, Domain, Floats, Ids
from edugraph_core.dense import linear, take
from edugraph_core.diagnosis import DiagnosisModel, Pairs
from edugraph_core.edges import Edges
from edugraph_core.heads import LinearHead
from edugraph_core.neighbours import neighbour_sum
from edugraph_core.protocol import LogRange, SearchSpace
from edugraph_core.tables import node_embeddings, xavier
from edugraph_core.training import TrainingConfig

with warnings.catch_warnings():  # about PyG's own code, which a user cannot change
    warnings.filterwarnings("ignore", "`torch.jit.script` is deprecated")
    from torch_geometric.nn import GATConv, GCNConv, GINConv, RGCNConv, SAGEConv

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
        """What `layer(x, edge_index)[targets]` gives."""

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


class GCN(GNN):
    """D^-1/2 (A + I) D^-1/2 X W + b (Kipf and Welling 2017)."""

    degree: Tensor

    def make_layer(self, width: int) -> nn.Module:
        return GCNConv(width, width)

    def prepare(self, source: Ids, target: Ids, kind: Ids) -> Edges:
        degree = np.bincount(target, minlength=self.domain.nodes).astype(np.float32)
        self.register_buffer("degree", torch.from_numpy(degree)[:, None], persistent=False)
        return super().prepare(source, target, kind)

    def convolve(self, layer: GCNConv, x: Tensor, targets: Tensor) -> Tensor:
        scale = (self.degree + 1).rsqrt()
        x = x * scale
        total = neighbour_sum(self.graph, targets, x) + take(x, targets)
        return linear(total * take(scale, targets), layer.lin.weight, layer.bias)


class SAGE(GNN):
    """W1 mean(neighbours) + W2 x + b, over all neighbours (Hamilton et al. 2017)."""

    def make_layer(self, width: int) -> nn.Module:
        return SAGEConv(width, width)

    def convolve(self, layer: SAGEConv, x: Tensor, targets: Tensor) -> Tensor:
        mean = neighbour_sum(self.graph, targets, x, mean=True)
        own = linear(take(x, targets), layer.lin_r.weight)
        return linear(mean, layer.lin_l.weight, layer.lin_l.bias) + own


class GIN(GNN):
    """MLP(x + sum(neighbours)) (Xu et al. 2019)."""

    Config = SlowGNNConfig

    def make_layer(self, width: int) -> nn.Module:
        layer = GINConv(nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, width)))
        xavier(layer.nn[0])
        xavier(layer.nn[2])
        return layer

    def convolve(self, layer: GINConv, x: Tensor, targets: Tensor) -> Tensor:
        first, _, second = layer.nn
        total = neighbour_sum(self.graph, targets, x) + take(x, targets)
        hidden = linear(total, first.weight, first.bias).relu()
        return linear(hidden, second.weight, second.bias)


class RGCN(GNN):
    """W0 x + b + the sum over edge types r of W_r mean(r-neighbours) (Schlichtkrull et al. 2018).

    Its edges carry answers, so a training batch's own edges are taken out of the means.
    """

    Config = SlowGNNConfig

    def make_layer(self, width: int) -> nn.Module:
        return RGCNConv(width, width, EDGE_TYPES)

    def prepare(self, source: Ids, target: Ids, kind: Ids) -> Edges:
        """Each node has one row of edges for each type."""
        size = self.domain.nodes
        return Edges(source, target * EDGE_TYPES + kind, size, size * EDGE_TYPES)

    def forward(self, pairs: Pairs) -> Tensor:
        rows, reverse = pairs.row, len(self.graph.merged) // 2
        with self.graph.without(None if rows is None else torch.cat([rows, rows + reverse])):
            return super().forward(pairs)

    def convolve(self, layer: RGCNConv, x: Tensor, targets: Tensor) -> Tensor:
        rows = (targets[:, None] * EDGE_TYPES + torch.arange(EDGE_TYPES, device=x.device)).flatten()
        means = neighbour_sum(self.graph, rows, x, mean=True).view(len(targets), -1)
        own = linear(take(x, targets), layer.root.T, layer.bias)
        return linear(means, layer.weight.flatten(0, 1).T) + own


@dataclass(frozen=True, kw_only=True)
class GATConfig(GNNConfig):
    heads: int = 1


class GAT(GNN):
    """Attention over a node's neighbours and itself, heads averaged (Velickovic et al. 2018)."""

    Config = GATConfig

    def make_layer(self, width: int) -> nn.Module:
        return GATConv(width, width, heads=self.config.heads, concat=False)

    def prepare(self, source: Ids, target: Ids, kind: Ids) -> Edges:
        size = self.domain.nodes
        loops = np.arange(size)
        return Edges(np.concatenate([source, loops]), np.concatenate([target, loops]), size, size)

    def convolve(self, layer: GATConv, x: Tensor, targets: Tensor) -> Tensor:
        out = layer.bias
        maps = layer.lin.weight.chunk(layer.heads)
        for weight, of_target, of_source in zip(
            maps, layer.att_dst[0], layer.att_src[0], strict=True
        ):
            mapped = linear(x, weight)
            scores = take(mapped, targets) @ of_target, of_source
            head = attend(self.graph, targets, *scores, mapped, layer.negative_slope)
            out = torch.add(out, head, alpha=1 / layer.heads)
        return out
