"""The prediction heads that the baselines and the papers' models have in common."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn

from edugraph_core.data import Floats
from edugraph_core.graphs.edges import Incoming, weighted_sum
from edugraph_core.layers.dense import dropout, linear
from edugraph_core.layers.tables import xavier

NORMAL_OGIVE = 1.702
"""D, which makes the logistic curve match the normal one."""
ROWS_AT_ONCE = 4096
"""A larger batch goes through NCDM's network in parts, which fit the processor's cache."""


def irt_logit(ability: Tensor, difficulty: Tensor, discrimination: Tensor | float) -> Tensor:
    """D a (theta - b): Eq. 19 of the GCDM paper."""
    return (ability - difficulty) * discrimination * NORMAL_OGIVE


class LinearHead(nn.Module):
    """GCDM's Eqs. 15 to 17: `w . dropout(student + question) + b`."""

    def __init__(self, width: int, rate: float) -> None:
        super().__init__()
        self.rate = rate
        self.output = xavier(nn.Linear(width, 1))

    def forward(self, student: Tensor, question: Tensor) -> Tensor:
        """Two of [batch, width] to [batch]."""
        both = dropout(student + question, self.rate, self.training)
        return torch.addmv(self.output.bias, both, self.output.weight[0])

    @torch.no_grad()
    def mastery(self, students: Tensor, skills: Tensor) -> Floats:
        """Eq. 16: [students, width] and [skills, width] to [students, skills]."""
        logits = self.output(students) + skills @ self.output.weight[0]
        return logits.sigmoid().cpu().numpy()


class MonotoneHead(nn.Module):
    """NCDM's K-512-256-1 sigmoid network. Its weights stay non-negative through `project`.

    Non-negative weights on sigmoid outputs would start every unit saturated, so each bias is
    measured from the point where all of the unit's inputs are one half.
    """

    def __init__(self, skills: int, rate: float, hidden: tuple[int, int] = (512, 256)) -> None:
        super().__init__()
        self.rate = rate
        self.first = nn.Parameter(torch.empty(skills, hidden[0]))
        self.first_bias = nn.Parameter(torch.zeros(hidden[0]))
        self.second = nn.Linear(*hidden)
        self.output = nn.Linear(hidden[1], 1)
        for weight in self.constrained():
            nn.init.xavier_normal_(weight).data.abs_()
        nn.init.zeros_(self.second.bias)
        nn.init.zeros_(self.output.bias)

    def constrained(self) -> Iterable[Tensor]:
        return self.first, self.second.weight, self.output.weight

    def forward(self, margin: Tensor, links: Incoming) -> Tensor:
        """`margin` [links] to logits [batch]. The inputs of the other skills are 0."""
        if len(links.start) <= ROWS_AT_ONCE + 1:
            return self.network(links.start, links.source, margin)
        logits = []
        for first in range(0, len(links.start) - 1, ROWS_AT_ONCE):
            start = links.start[first : first + ROWS_AT_ONCE + 1]
            own = slice(start[0], start[-1])
            logits.append(self.network(start - start[0], links.source[own], margin[own]))
        return torch.cat(logits)

    def network(self, start: Tensor, skill: Tensor, margin: Tensor) -> Tensor:
        x = weighted_sum(self.first, start, skill, margin) + self.first_bias
        for layer in (self.second, self.output):
            x = dropout(x.sigmoid_(), self.rate, self.training)
            x = linear(x, layer.weight, layer.bias - layer.weight.sum(1) / 2)
        return x.squeeze(1)

    def project(self) -> None:
        for weight in self.constrained():
            weight.clamp_(min=0)


def logit_of_mean(logits: Tensor, group: Tensor, groups: int) -> Tensor:
    """The logit of each group's mean probability, without forming 1 - p: [items] to [groups]."""
    both = torch.stack([logits, -logits]).sigmoid()
    right, wrong = both.new_zeros(2, groups).index_add(1, group, both).clamp(min=1e-30).log()
    return right - wrong
