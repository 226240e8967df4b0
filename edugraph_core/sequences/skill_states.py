"""What GKT and GCKT share: a state per skill, its gated update, and the graph between skills."""

from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np
import torch
from torch import Tensor, nn

from edugraph_core.data import Answers, Domain
from edugraph_core.layers.dense import linear
from edugraph_core.protocol import LogRange, SearchSpace
from edugraph_core.skill_graphs import row_normalised, transition_counts
from edugraph_core.tracing import TracingConfig, TracingModel


@dataclass(frozen=True, kw_only=True)
class SkillGraphConfig(TracingConfig):
    graph: Literal["transition", "dense"] = "transition"


class StateUpdate(nn.Module):
    """The erase-add gate, m (1 - w_k s(W_e m)) + w_k tanh(W_a m), and then a GRU cell.

    Messages and states are [cells, width], and `strength` is [cells, 1].
    """

    def __init__(self, skills: int, width: int) -> None:
        super().__init__()
        self.strength = nn.Parameter(torch.empty(skills, 1).uniform_(-1, 1) / skills**0.5)
        """w_k."""
        self.erase = nn.Linear(width, width)
        self.add = nn.Linear(width, width)
        self.gru = nn.GRUCell(width, width)

    def gates(self) -> list[tuple[Tensor, Tensor]]:
        """The GRU's maps one by one, so that each product is contiguous. Cut once a batch."""
        gru = self.gru
        of_input, of_state = gru.weight_ih.chunk(3), gru.weight_hh.chunk(3)
        input_bias, state_bias = gru.bias_ih.chunk(3), gru.bias_hh.chunk(3)
        joint = [
            (
                torch.cat([of_input[gate], of_state[gate]], dim=1),
                input_bias[gate] + state_bias[gate],
            )
            for gate in (0, 1)
        ]
        return [*joint, (of_input[2], input_bias[2]), (of_state[2], state_bias[2])]

    def forward(
        self, message: Tensor, state: Tensor, strength: Tensor, gates: list[tuple[Tensor, Tensor]]
    ) -> Tensor:
        erase = linear(message, self.erase.weight, self.erase.bias).sigmoid_()
        add = torch.tanh(linear(message, self.add.weight, self.add.bias))
        x = torch.addcmul(message, strength, add - erase * message)
        both = torch.cat([x, state], dim=1)
        reset, keep = (linear(both, *gate).sigmoid_() for gate in gates[:2])
        new = torch.tanh(linear(x, *gates[2]) + reset * linear(state, *gates[3]))
        return new + keep * (state - new)


class SkillStateModel(TracingModel):
    Config = SkillGraphConfig
    search_space: ClassVar[SearchSpace] = {
        "lr": LogRange(5e-3, 4e-2),
        "weight_decay": LogRange(1e-7, 1e-4),
        "batch_size": (32, 64, 128),
        "width": (16, 32),
    }

    def __init__(self, config: SkillGraphConfig, domain: Domain, train: Answers) -> None:
        super().__init__(config, domain, train)
        dense = config.graph == "dense"
        counts = np.ones((domain.skills,) * 2) if dense else transition_counts(domain, train)
        self.counted["adjacency"] = row_normalised(counts)
        self.skills = nn.Embedding(domain.skills, config.embedding)
        self.outcomes = nn.Embedding(2 * domain.skills, config.embedding)
        self.update = StateUpdate(domain.skills, config.width)
