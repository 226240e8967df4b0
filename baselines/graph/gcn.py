"""The graph convolutional network."""

import numpy as np
import torch
from torch import Tensor, nn

from baselines.graph.gnn import GNN
from baselines.graph.pyg import GCNConv
from edugraph_core.data import Ids
from edugraph_core.graphs.edges import Edges
from edugraph_core.graphs.neighbours import neighbour_sum
from edugraph_core.layers.dense import linear, take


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
