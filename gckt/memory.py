"""GCKT+'s learned memory: a minimal LSTM, whose gates read the answer and not the state."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from edugraph_core.data import Answers, Floats, Queries, positions
from edugraph_core.layers.means import mean_by
from edugraph_core.sequences.gated import recalled
from edugraph_core.sequences.history import chained
from edugraph_core.sequences.tallies import Running, Topics
from gckt.features import OWN


class Gates(NamedTuple):
    """Two of [answers, cells]."""

    kept: Tensor
    added: Tensor


class Memory(nn.Module):
    """Each answer moves each cell a share of the way to a target: m <- m + rate (target - m).

    Context cells see no outcome. The others' target is 1 if the answer was right and -1 if not,
    so whatever the rates, they are higher after a right one. The last of them are kept by skill.
    """

    def __init__(self, vector: int, width: int) -> None:
        super().__init__()
        self.context = self.by_skill = -(-width // 4)
        self.evidence = 3 * self.by_skill
        self.overall = self.context + self.evidence - self.by_skill
        self.of_question = nn.Linear(vector + OWN, 2 * self.context + self.evidence)
        self.of_outcome = nn.Linear(vector + OWN, self.evidence)
        cells = self.context, self.evidence - self.by_skill, self.by_skill
        with torch.no_grad():
            slow_to_fast = [torch.linspace(-4, 1, count) for count in cells]
            self.of_question.bias[self.context :] = torch.cat(slow_to_fast)
            self.of_outcome.bias.zero_()

    def forward(self, vectors: Tensor, own: Tensor, correct: Tensor) -> Gates:
        seen, sign = torch.cat([vectors, own], dim=1), 2 * correct[:, None] - 1
        target, plain, signed = self.of_question(seen).split(
            [self.context, self.context, self.evidence], dim=1
        )
        rate = torch.cat([plain, signed + sign * self.of_outcome(seen)], dim=1).sigmoid()
        target = torch.cat([target.tanh(), sign.expand_as(signed)], dim=1)
        return Gates(1 - rate, rate * target)

    def recall(
        self, gates: Gates, history: Answers, own: Topics, asked: Queries | None, wanted: Topics
    ) -> Tensor:
        """[questions, cells]: just before each of `asked`, or before each answer itself."""
        step, row = positions(history.student), np.arange(len(history))
        skills = max(own.link_skill.max(initial=0), wanted.link_skill.max()) + 1
        cell = history.student[own.link_owner] * skills + own.link_skill
        at = at_cell = None
        if asked is not None:
            at, of_links = (asked.student, asked.seen), asked.take(wanted.link_owner)
            at_cell = of_links.student * skills + wanted.link_skill, of_links.seen
        kept, added = (gate.split([self.overall, self.by_skill], dim=1) for gate in gates)
        overall = recalled(*chained(history.student, step, at), row, kept[0], added[0])
        links = chained(cell, step[own.link_owner], at_cell)
        on_skills = recalled(*links, own.link_owner, kept[1], added[1])
        owner = torch.as_tensor(wanted.link_owner, device=overall.device)
        return torch.cat([overall, mean_by(on_skills, owner, wanted.count)], dim=1)


class Recall:
    """One student's cells, kept up as their answers arrive."""

    def __init__(self, memory: Memory) -> None:
        self.cut = memory.overall
        self.overall, self.on_skills = Running(memory.overall), Running(memory.by_skill)

    def add(self, gates: Gates, topics: Topics) -> None:
        (kept, added), cut, row = (
            (gate.numpy() for gate in gates),
            self.cut,
            np.arange(topics.count),
        )
        self.overall.add(0 * row, row, kept[:, :cut], added[:, :cut])
        self.on_skills.add(topics.link_skill, topics.link_owner, kept[:, cut:], added[:, cut:])

    def __getitem__(self, topics: Topics) -> Floats:
        on_skills = topics.mean_over_skills(self.on_skills[topics.link_skill])
        return np.concatenate([self.overall[0 * topics.question], on_skills], axis=1)
