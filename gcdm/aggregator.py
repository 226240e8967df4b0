"""The attentive knowledge aggregator (Eqs. 9 to 14)."""

import torch
from torch import Tensor, nn

from edugraph_core.graphs.attention import attend
from edugraph_core.graphs.edges import Edges


class Aggregator(nn.Module):
    """The attention-weighted sum of messages in Eqs. 11 and 14, averaged over heads.

    Eq. 9 is linear, so an edge's score is one number of its target plus one of its message.
    """

    def __init__(self, width: int, heads: int, slope: float) -> None:
        super().__init__()
        self.slope = slope
        node_map = nn.init.xavier_uniform_(torch.empty(heads * width, width))
        self.node_map = nn.Parameter(node_map.view(heads, width, width))
        """W_n, for each head."""
        score = nn.init.xavier_uniform_(torch.empty(heads, 2 * width))
        self.score = nn.Parameter(score.view(heads, 2, width))
        """W_a, for each head: the half for the target, then the half for the message."""

    def forward(self, edges: Edges, targets: Tensor, own: Tensor, messages: Tensor) -> Tensor:
        """`own` holds the embeddings of the chosen `targets`."""
        heads = [
            attend(edges, targets, own @ of_target, of_message, messages, self.slope)
            for of_target, of_message in self.score @ self.node_map
        ]
        return heads[0] if len(heads) == 1 else torch.stack(heads).mean(0)


class MeanAggregator(nn.Module):
    """The ablation: every neighbour has the same weight."""

    def forward(self, edges: Edges, targets: Tensor, own: Tensor, messages: Tensor) -> Tensor:
        equal = own.new_zeros(len(own)), own.new_zeros(own.shape[1])
        return attend(edges, targets, *equal, messages, 1.0)
