"""The graph attention network."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from baselines.graph.gnn import GNN, GNNConfig
from baselines.graph.pyg import GATConv
from edugraph_core.data import Ids
from edugraph_core.graphs.attention import attend
from edugraph_core.graphs.edges import Edges
from edugraph_core.layers.dense import linear, take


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
