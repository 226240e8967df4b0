"""Dynamic key-value memory networks (Zhang et al. 2017)."""

from dataclasses import dataclass
from typing import Any, ClassVar

import torch
from torch import Tensor, nn

from baselines.tracing.memory import reads
from edugraph_core.data import Answers, Domain
from edugraph_core.layers.modules import Dropout, Linear
from edugraph_core.protocol import LogRange, SearchSpace, require
from edugraph_core.sequences.skill_means import embedded
from edugraph_core.sequences.steps import Steps
from edugraph_core.tracing import SequenceConfig, TracingModel


@dataclass(frozen=True, kw_only=True)
class DKVMNConfig(SequenceConfig):
    width: int = 200
    slots: int = 50
    dropout: float = 0.2

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.slots > 0, "slots must be above 0")


class DKVMN(TracingModel):
    """A skill k reads the memory with w = softmax(M_key k), and predicts from tanh(W [read, k]).

    Then its (skill, answer) embedding v erases s(W_e v) and adds tanh(W_a v). The maps of k and v
    are linear, so they are applied to the tables and not to each answer.
    """

    Config: ClassVar[Any] = DKVMNConfig
    search_space: ClassVar[SearchSpace] = {
        "lr": LogRange(3e-3, 2e-2),
        "dropout": (0.1, 0.2, 0.4),
        "width": (32, 64, 200),
        "slots": (20, 50),
    }

    def __init__(self, config: DKVMNConfig, domain: Domain, train: Answers) -> None:
        super().__init__(config, domain, train)
        width = config.width
        self.skills, self.outcomes, self.keys, self.first = (
            nn.Parameter(nn.init.kaiming_normal_(torch.empty(rows, width)))
            for rows in (domain.skills, 2 * domain.skills, config.slots, config.slots)
        )
        self.erase, self.add, self.of_skill = (Linear(width, width) for _ in range(3))
        self.of_read = nn.Linear(width, width, bias=False)
        self.output = nn.Sequential(Dropout(config.dropout), Linear(width, 1))

    def forward(self, steps: Steps) -> Tensor:
        skill, outcome = (steps.link_skill, steps), (steps.link_outcome, steps)
        weight = embedded(self.skills @ self.keys.T, *skill).softmax(1)  # [answers, slots]
        erase = embedded(self.erase(self.outcomes), *outcome).sigmoid()  # [answers, width]
        add = torch.tanh(embedded(self.add(self.outcomes), *outcome))
        read = reads(steps.going, self.first, weight, erase, add)
        summary = torch.tanh(self.of_read(read) + embedded(self.of_skill(self.skills), *skill))
        return self.output(summary)[:, 0]
