"""GCDM+'s network, which never turns a right answer into lower mastery."""

import torch
from torch import Tensor, nn

from edugraph_core.layers.dense import take


class MonotoneNetwork(nn.Module):
    """From a student's sums to their ability on a skill.

    Inputs that rise with right answers reach the output through positive weights only. Inputs that
    do not depend on the outcomes, such as counts, are free.
    """

    def __init__(self, channels: int, skills: int, width: int) -> None:
        super().__init__()
        self.shrink = nn.Parameter(torch.zeros(channels))
        self.direct = nn.Parameter(torch.zeros(channels))
        self.skill_direct = nn.Parameter(torch.zeros(skills, channels))
        self.free_direct = nn.Parameter(torch.zeros(2 * channels))
        self.rising = nn.Parameter(torch.randn(3 * channels, width) * 0.5)
        self.free = nn.Linear(2 * channels, width)
        self.skills = nn.Parameter(torch.zeros(skills, width))
        self.output = nn.Parameter(torch.zeros(width))

    def forward(self, sums: Tensor, skill: Tensor) -> Tensor:
        right, expected, count = sums.clamp(min=0).permute(2, 0, 1).contiguous()
        share = 4 / (count + 2 * self.shrink.exp())  # 4 turns a rate into about a logit
        surplus, wrong = (right - expected) * share, (count - right).clamp(min=0)
        rising = torch.cat([surplus, (right + 1).log(), -(wrong + 1).log()], dim=1)
        free = torch.cat([(count + 1).log() - 2, (expected - count / 2) * share], dim=1)
        hidden = rising @ _positive(self.rising) + self.free(free) + take(self.skills, skill)
        direct = surplus * (self.direct + take(self.skill_direct, skill)).exp() / 2
        bent = (hidden.sigmoid() - 0.5) @ _positive(self.output)
        return direct.sum(1) + bent + free @ self.free_direct / 3


def _positive(weight: Tensor) -> Tensor:
    """Small at 0, where the prior holds it."""
    return nn.functional.softplus(weight - 2)
