"""GraphSAGE."""

from torch import Tensor, nn

from baselines.graph.gnn import GNN
from baselines.graph.pyg import SAGEConv
from edugraph_core.graphs.neighbours import neighbour_sum
from edugraph_core.layers.dense import linear, take


class SAGE(GNN):
    """W1 mean(neighbours) + W2 x + b, over all neighbours (Hamilton et al. 2017)."""

    def make_layer(self, width: int) -> nn.Module:
        return SAGEConv(width, width)

    def convolve(self, layer: SAGEConv, x: Tensor, targets: Tensor) -> Tensor:
        mean = neighbour_sum(self.graph, targets, x, mean=True)
        own = linear(take(x, targets), layer.lin_r.weight)
        return linear(mean, layer.lin_l.weight, layer.lin_l.bias) + own
