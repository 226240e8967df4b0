"""Knowledge-sensed cognitive diagnosis (Ma et al. 2022)."""

from dataclasses import dataclass
from typing import ClassVar

import torch
from torch import Tensor, nn

from baselines.neural.kancd import vectors
from edugraph_core.data import Answers, Domain, Floats
from edugraph_core.diagnosis import DiagnosisModel, Pairs
from edugraph_core.graphs.edges import skill_links
from edugraph_core.layers.dense import linear, take
from edugraph_core.layers.heads import logit_of_mean
from edugraph_core.protocol import LogRange, SearchSpace, require
from edugraph_core.training import TrainingConfig


@dataclass(frozen=True, kw_only=True)
class KSCDConfig(TrainingConfig):
    lr: float = 2e-3
    patience: int = 3
    width: int = 20
    hidden: int = 64

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.hidden > 0, "hidden must be above 0")


class Sense(nn.Module):
    """s(W [s(node . skills), skill_k]) for each link: [links, hidden].

    W's first half is non-negative, so its inputs are measured from one half, as in NCDM's network.
    """

    def __init__(self, skills: int, config: KSCDConfig) -> None:
        super().__init__()
        self.of_levels = nn.Parameter(vectors(config.hidden, skills).data.abs())
        self.of_skill = nn.Parameter(vectors(config.hidden, config.width).data.abs())

    def forward(self, nodes: Tensor, node: Tensor, skills: Tensor, skill: Tensor) -> Tensor:
        distinct, place = node.unique(return_inverse=True)
        distinct = nn.functional.pad(distinct, (0, -len(distinct) % 64))  # few shapes to compile
        levels = linear(take(nodes, distinct), skills).sigmoid_()  # [distinct, K]
        of_node = take(linear(levels, self.of_levels, -self.of_levels.sum(1) / 2), place)
        return (of_node + take(linear(skills, self.of_skill), skill)).sigmoid_()


class KSCD(DiagnosisModel):
    """The mean over its skills k of s(w . (sense(student, k) - sense(question, k)) + b)."""

    Config = KSCDConfig
    zero_is_typical = True
    search_space: ClassVar[SearchSpace] = {
        "lr": LogRange(2e-3, 2e-2),
        "weight_decay": LogRange(1e-8, 3e-5),
        "batch_size": (2048,),
    }

    def __init__(self, config: KSCDConfig, domain: Domain, train: Answers) -> None:
        super().__init__(config, domain, train)
        self.links = skill_links(domain)
        self.students = vectors(domain.students, config.width)
        self.questions = vectors(domain.questions, config.width)
        self.skills = vectors(domain.skills, config.width)
        self.proficiency, self.difficulty = (Sense(domain.skills, config) for _ in range(2))
        self.output = nn.Linear(config.hidden, 1)
        self.output.weight.data.abs_()

    def forward(self, pairs: Pairs) -> Tensor:
        _, owner, _, skill = self.links.into(pairs.question)
        can = self.proficiency(self.students, take(pairs.student, owner), self.skills, skill)
        needs = self.difficulty(self.questions, take(pairs.question, owner), self.skills, skill)
        return logit_of_mean(self.output(can - needs)[:, 0], owner, len(pairs.question))

    def after_step(self) -> None:
        for weight in (
            *self.proficiency.parameters(),
            *self.difficulty.parameters(),
            self.output.weight,
        ):
            weight.clamp_(min=0)

    @torch.no_grad()
    def mastery(self) -> Floats:
        return (self.students @ self.skills.T).sigmoid_().cpu().numpy()
