"""RCD's fusion layer. Every node is a vector as wide as the number of skills."""

import math

import torch
from torch import Tensor, nn

from edugraph_core.graphs.attention import attend
from edugraph_core.graphs.edges import Edges
from edugraph_core.layers.dense import linear, take

RELATIONS = {
    "skill": {"prerequisite": "skill", "similar": "skill", "skill_from_question": "question"},
    "question": {"question_from_skill": "skill", "question_from_student": "student"},
    "student": {"student_from_question": "question"},
}
"""For each kind of node, its incoming relations and the kind that each comes from."""


Nodes = dict[str, Tensor]
"""For each kind of node, its vectors [nodes, width] or some of its ids."""


class Relation(nn.Module):
    """One-head attention with a linear score, whose target half cancels in the softmax."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.map = nn.Linear(width, width, bias=False)
        self.score = nn.Parameter(torch.randn(width) * math.sqrt(2 / (2 * width + 1)))

    def forward(self, sources: Tensor, edges: Edges, targets: Tensor) -> Tensor:
        # The map commutes with the sum, so it goes on the side with fewer nodes.
        map_first = len(sources) <= len(targets)
        key = self.score if map_first else self.score @ self.map.weight
        values = linear(sources, self.map.weight) if map_first else sources
        message = attend(edges, targets, values.new_zeros(len(targets)), key, values, slope=1.0)
        return message if map_first else linear(message, self.map.weight)


class Fusion(nn.Module):
    """One layer: a node becomes itself plus a softmax mixture of its relations' messages."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.relations = nn.ModuleDict(
            {name: Relation(width) for names in RELATIONS.values() for name in names}
        )
        self.mixers = nn.ModuleDict(
            {
                name: nn.Linear(2 * width, 1)
                for name in (*RELATIONS["skill"], *RELATIONS["question"])
            }
        )

    def forward(self, nodes: Nodes, graph: nn.ModuleDict, chosen: Nodes) -> Nodes:
        """The new vectors of the nodes whose ids, distinct and sorted, are in `chosen`."""
        updated = {}
        for kind, relations in RELATIONS.items():
            own, targets = nodes[kind], chosen[kind]
            messages = {
                name: self.relations[name](nodes[source], graph[name], targets)
                for name, source in relations.items()
            }
            updated[kind] = self.mix(
                own if len(own) == len(targets) else take(own, targets), messages
            )
        return updated

    def mix(self, node: Tensor, messages: dict[str, Tensor]) -> Tensor:
        if len(messages) == 1:
            return node + next(iter(messages.values()))
        weights = torch.cat([self.mixers[name].get_parameter("weight") for name in messages])
        bias = torch.cat([self.mixers[name].get_parameter("bias") for name in messages])
        of_node, of_message = weights.chunk(2, dim=1)
        scores = torch.stack([m @ w for m, w in zip(messages.values(), of_message, strict=True)])
        shares = (scores + of_node @ node.T + bias[:, None]).softmax(0)
        for share, message in zip(shares, messages.values(), strict=True):
            node = torch.addcmul(node, share[:, None], message)
        return node
