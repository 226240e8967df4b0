"""Relation map driven cognitive diagnosis (Gao et al. 2021)."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from baselines.graph.concept_map import concept_map
from baselines.graph.rcd_layer import RELATIONS, Fusion, Nodes
from edugraph_core.data import Answers, Domain, Floats
from edugraph_core.diagnosis import DiagnosisModel, Pairs
from edugraph_core.graphs.edges import Edges, skill_links
from edugraph_core.layers.dense import linear, take
from edugraph_core.layers.heads import logit_of_mean
from edugraph_core.protocol import LogRange, SearchSpace, require
from edugraph_core.training import TrainingConfig

MAX_ENTRIES = 30_000_000
"""Nodes times skills. A step holds about 40 arrays of this size."""


@dataclass(frozen=True, kw_only=True)
class RCDConfig(TrainingConfig):
    lr: float = 3e-4
    batch_size: int = 8192
    patience: int = 3
    layers: int = 2

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.layers > 0, "layers must be above 0")


class RCD(DiagnosisModel):
    """The mean over its skills k of s(w3 . (s(W1 [student, k]) - s(W2 [question, k])) + b)."""

    Config = RCDConfig
    search_space: ClassVar[SearchSpace] = {
        "lr": LogRange(5e-4, 1e-2),
        "weight_decay": LogRange(1e-9, 1e-5),
        "layers": (1, 2),
    }

    def __init__(self, config: RCDConfig, domain: Domain, train: Answers) -> None:
        super().__init__(config, domain, train)
        width = domain.skills
        self.links = skill_links(domain)
        self.graph = _relation_map(domain, train)
        self.skills = nn.Parameter(torch.empty(domain.skills, width))
        self.questions = nn.Parameter(torch.empty(domain.questions, width))
        self.students = nn.Parameter(torch.empty(domain.students, width))
        self.layers = nn.ModuleList(Fusion(width) for _ in range(config.layers))
        self.proficiency = nn.Linear(2 * width, width, bias=False)
        self.difficulty = nn.Linear(2 * width, width, bias=False)
        self.output = nn.Linear(width, 1)
        for parameter in self.parameters():
            if parameter.dim() == 2:
                nn.init.xavier_normal_(parameter)
        for layer in (self.proficiency, self.difficulty, self.output):
            layer.weight.data.abs_()

    @classmethod
    def check(cls, config: RCDConfig, domain: Domain, answers: Answers) -> None:
        require(
            domain.nodes * domain.skills <= MAX_ENTRIES,
            f"its width is the number of skills, and {domain.nodes:,} nodes by {domain.skills:,} "
            f"skills is past its limit of {MAX_ENTRIES:,} entries",
        )

    def encode(self, **chosen: Tensor) -> Nodes:
        """All nodes' vectors, or for a kind that is named, those of the given ids only."""
        nodes: Nodes = {"skill": self.skills, "question": self.questions, "student": self.students}
        everyone = {kind: torch.arange(len(x), device=x.device) for kind, x in nodes.items()}
        for layer in self.layers[:-1]:
            nodes = layer(nodes, self.graph, everyone)
        return self.layers[-1](nodes, self.graph, everyone | chosen)

    def forward(self, pairs: Pairs) -> Tensor:
        students, student = pairs.student.unique(return_inverse=True)
        questions, question = pairs.question.unique(return_inverse=True)
        nodes = self.encode(student=students, question=questions)
        _, owner, _, skill = self.links.into(pairs.question)
        skills = nodes["skill"], skill
        proficiency = _with_skill(self.proficiency, nodes["student"], take(student, owner), *skills)
        difficulty = _with_skill(self.difficulty, nodes["question"], take(question, owner), *skills)
        logits = torch.addmv(self.output.bias, proficiency - difficulty, self.output.weight[0])
        return logit_of_mean(logits, owner, len(pairs.question))

    def after_step(self) -> None:
        for layer in (self.proficiency, self.difficulty, self.output):
            layer.weight.clamp_(min=0)

    @torch.no_grad()
    def mastery(self) -> Floats:
        """s(w3 . s(W1 [student, k]))."""
        nodes = self.encode()
        of_student, of_skill = self.proficiency.weight.chunk(2, dim=1)
        students = nodes["student"] @ of_student.T
        logits = [
            (students + k).sigmoid() @ self.output.weight[0] for k in nodes["skill"] @ of_skill.T
        ]
        return torch.stack(logits, dim=1).sigmoid().cpu().numpy()

    @torch.no_grad()
    def embeddings(self) -> dict[str, Floats]:
        return {kind: x.detach().cpu().numpy() for kind, x in self.encode().items()}


def _with_skill(
    layer: nn.Linear, nodes: Tensor, node: Tensor, skills: Tensor, skill: Tensor
) -> Tensor:
    """s(W [node, skill]) for each pair, mapping each node and skill once."""
    of_node, of_skill = layer.weight.chunk(2, dim=1)
    return (take(linear(nodes, of_node), node) + take(linear(skills, of_skill), skill)).sigmoid_()


def _relation_map(domain: Domain, train: Answers) -> nn.ModuleDict:
    prerequisite, similar = concept_map(domain, train)
    edges = {
        "prerequisite": np.nonzero(prerequisite),
        "similar": np.nonzero(similar),
        "skill_from_question": (domain.link_question, domain.link_skill),
        "question_from_skill": (domain.link_skill, domain.link_question),
        "question_from_student": (train.student, train.question),
        "student_from_question": (train.question, train.student),
    }
    size = {"skill": domain.skills, "question": domain.questions, "student": domain.students}
    return nn.ModuleDict(
        {
            name: Edges(edges[name][0], edges[name][1], size[source], size[kind])
            for kind, relations in RELATIONS.items()
            for name, source in relations.items()
        }
    )
