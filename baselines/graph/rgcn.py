"""The relational graph convolutional network."""

import torch
from torch import Tensor, nn

from baselines.graph.gnn import EDGE_TYPES, GNN, SlowGNNConfig
from baselines.graph.pyg import RGCNConv
from edugraph_core.data import Ids
from edugraph_core.diagnosis import Pairs
from edugraph_core.graphs.edges import Edges
from edugraph_core.graphs.neighbours import neighbour_sum
from edugraph_core.layers.dense import linear, take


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
