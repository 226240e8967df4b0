"""GCKT: skill states updated by a graph convolution, with answers weighted by their time."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from edugraph_core.data import Answers, Domain, Floats
from edugraph_core.layers.dense import linear, take
from edugraph_core.layers.heads import logit_of_mean
from edugraph_core.layers.tables import xavier
from edugraph_core.protocol import SearchSpace, require
from edugraph_core.sequences.skill_states import SkillGraphConfig, SkillStateModel
from edugraph_core.sequences.steps import Steps
from edugraph_core.tracing import reads_asked
from gckt.time_weight import Scaling, time_scale, time_weight

MAX_ENTRIES = 100_000_000
"""Answers in a batch times skills times width. Training holds about 15 arrays of this size."""
MAX_PRODUCTS = 5 * 10**12
"""In an epoch's graph convolutions: several minutes on one core."""


@dataclass(frozen=True, kw_only=True)
class GCKTConfig(SkillGraphConfig):
    layers: int = 1
    time: Scaling = "min-max"

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.layers > 0, "layers must be above 0")


def propagation_matrix(adjacency: Floats) -> Floats:
    """Eqs. 3 to 5, for the symmetrised graph: D^-1/2 (A + I) D^-1/2."""
    looped = (adjacency + adjacency.T) / 2 + np.eye(len(adjacency))
    scale = looped.sum(1) ** -0.5
    return scale[:, None] * looped * scale


class GCKT(SkillStateModel):
    Config = GCKTConfig
    search_space: ClassVar[SearchSpace] = {**SkillStateModel.search_space, "time": ("log",)}

    def __init__(self, config: GCKTConfig, domain: Domain, train: Answers) -> None:
        super().__init__(config, domain, train)
        self.counted["time_scale"] = time_scale(train.seconds, config.time)
        self.counted["propagation"] = propagation_matrix(self.counted.pop("adjacency"))
        widths = [config.width + config.embedding] + [config.width] * (config.layers - 1)
        self.layers = nn.ParameterList(
            xavier(nn.Linear(width, config.width, bias=False)).weight for width in widths
        )
        self.output = nn.Linear(config.width, 1, bias=False)
        self.bias = nn.Parameter(torch.zeros(domain.skills))

    @classmethod
    def check(cls, config: GCKTConfig, domain: Domain, answers: Answers) -> None:
        products = len(answers) * domain.skills**2 * config.width * config.layers
        require(
            products <= MAX_PRODUCTS,
            f"each of {len(answers):,} answers passes messages between all {domain.skills:,} "
            f"skills, so an epoch takes {products:.0e} products, past its limit of "
            f"{MAX_PRODUCTS:.0e}; join skills, or use gkt or gckt-plus",
        )
        lengths = np.bincount(answers.student)
        pieces = np.ceil(lengths / config.window).sum()
        per_batch = len(answers) * min(1, config.batch_size / pieces)
        require(
            per_batch * domain.skills * config.width <= MAX_ENTRIES,
            f"it updates all {domain.skills:,} skills at a batch's {per_batch:,.0f} answers, "
            f"which is past its limit of {MAX_ENTRIES:,} entries; lower batch_size or window",
        )

    @reads_asked
    def forward(self, steps: Steps) -> Tensor:
        skills, width = self.domain.skills, self.config.width
        skill, links = self.tensor(steps.link_skill), steps.per_step(steps.link_step)
        # Eq. 1. The first layer takes [h_k, e_k], with the weighted answer for an answered e_k.
        weights = time_weight(steps.answers.seconds, self.counted["time_scale"], self.config.time)
        weight = self.tensor(weights[steps.link_answer])
        outcomes = take(self.outcomes.weight, self.tensor(steps.link_outcome)) * weight[:, None]
        of_state, of_skill = self.layers[0].split([width, self.config.embedding], dim=1)
        skill_part = self.skills.weight @ of_skill.T
        changes = outcomes @ of_skill.T - take(skill_part, skill)

        cells = self.tensor(steps.link_history * skills + steps.link_skill).split(links)
        asked = steps.asked
        wanted = self.tensor(asked.link_history * skills + asked.link_skill)
        going = steps.going.tolist()
        continuing = steps.link_history < np.append(steps.going[1:], 0)[steps.link_step]
        kept = steps.per_step(steps.link_step[continuing])
        propagation, gates = self.tensor(self.counted["propagation"]), self.update.gates()
        strength = self.update.strength.repeat(going[0], 1)
        state, read = skill_part.new_zeros(going[0] * skills, width), []
        for students, cell, change, count, read_now in zip(
            [*going[1:], 0],
            cells,
            changes.split(links),
            kept,
            wanted.split(steps.per_step(asked.link_step)),
            strict=True,
        ):
            read.append(take(state, read_now))
            if not students:
                break
            state = state[: students * skills] if len(state) > students * skills else state
            x = linear(state, of_state).index_add_(0, cell[:count], change[:count])
            message = self.convolve(x.view(students, skills, width) + skill_part, propagation)
            state = self.update(message, state, strength[: len(state)], gates)
        logits = self.output(torch.cat(read))[:, 0] + take(self.bias, wanted % skills)  # Eq. 8
        return logit_of_mean(logits, self.tensor(asked.link_answer), len(asked))

    def convolve(self, mapped: Tensor, propagation: Tensor) -> Tensor:
        """Eqs. 3 and 7, from X W of the first layer: [students, skills, width]."""
        graphs = propagation.expand(len(mapped), -1, -1)
        x = torch.bmm(graphs, mapped).relu_()
        for weight in self.layers[1:]:
            x = torch.bmm(graphs, x @ weight.T).relu_()
        return x.flatten(0, 1)
