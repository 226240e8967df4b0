"""The graph isomorphism network."""

from torch import Tensor, nn

from baselines.graph.gnn import GNN, SlowGNNConfig
from baselines.graph.pyg import GINConv
from edugraph_core.graphs.neighbours import neighbour_sum
from edugraph_core.layers.dense import linear, take
from edugraph_core.layers.tables import xavier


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
