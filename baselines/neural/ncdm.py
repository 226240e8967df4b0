"""The neural cognitive diagnosis model (Wang et al. 2020)."""

import math
from dataclasses import dataclass
from typing import ClassVar

import torch
from torch import Tensor, nn

from edugraph_core.data import Answers, Domain, Floats
from edugraph_core.diagnosis import DiagnosisModel, Pairs
from edugraph_core.graphs.edges import skill_links
from edugraph_core.layers.dense import take
from edugraph_core.layers.heads import MonotoneHead
from edugraph_core.layers.tables import StudentSkillTable
from edugraph_core.protocol import LogRange, SearchSpace
from edugraph_core.training import TrainingConfig


@dataclass(frozen=True, kw_only=True)
class NCDMConfig(TrainingConfig):
    lr: float = 2e-3
    batch_size: int = 1024
    patience: int = 3
    dropout: float = 0.5


class NCDM(DiagnosisModel):
    """A monotone network on q * (s(student) - s(difficulty)) * 10 s(discrimination).

    q is 0 outside the question's skills, so difficulty is stored for its links alone.
    `students` is [students, skills], `difficulty` [links] and `discrimination` [questions].
    """

    Config = NCDMConfig
    search_space: ClassVar[SearchSpace] = {
        "lr": LogRange(1e-3, 3e-2),
        "weight_decay": LogRange(1e-9, 1e-5),
        "dropout": (0.0, 0.2, 0.5),
    }

    def __init__(self, config: NCDMConfig, domain: Domain, train: Answers) -> None:
        super().__init__(config, domain, train)
        self.links = skill_links(domain)
        self.students = StudentSkillTable(
            domain, train, _xavier_std(domain.students, domain.skills)
        )
        self.difficulty = nn.Parameter(
            torch.randn(len(domain.link_skill)) * _xavier_std(domain.questions, domain.skills)
        )
        self.discrimination = nn.Parameter(
            torch.randn(domain.questions) * _xavier_std(domain.questions, 1)
        )
        self.head = MonotoneHead(domain.skills, config.dropout)

    def forward(self, pairs: Pairs) -> Tensor:
        links = self.links.into(pairs.question)
        mastery = self.students(take(pairs.student, links.owner), links.source).sigmoid()
        difficulty = take(self.difficulty, links.edge).sigmoid()
        discrimination = 10 * take(self.discrimination, pairs.question).sigmoid()
        return self.head((mastery - difficulty) * take(discrimination, links.owner), links)

    def after_step(self) -> None:
        self.head.project()

    def mastery(self) -> Floats:
        return self.students.dense().sigmoid_().cpu().numpy()


def _xavier_std(rows: int, columns: int) -> float:
    return math.sqrt(2 / (rows + columns))
