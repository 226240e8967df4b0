"""DINA: deterministic inputs, noisy "and" gate."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import logsigmoid

from edugraph_core.data import Answers, Domain, Floats
from edugraph_core.diagnosis import DiagnosisModel, Pairs
from edugraph_core.graphs.edges import skill_links
from edugraph_core.layers.dense import sum_by, take
from edugraph_core.layers.tables import StudentSkillTable
from edugraph_core.protocol import Estimate, LogRange, SearchSpace
from edugraph_core.training import TrainingConfig

MAX_NOISE = 0.4
"""The upper bound of slip and guess."""


@dataclass(frozen=True, kw_only=True)
class DINAConfig(TrainingConfig):
    batch_size: int = 256
    init_std: float = 1.0


class DINA(DiagnosisModel):
    """p = (1 - slip) eta + guess (1 - eta); eta is the product of the mastery of each skill.

    Mastery is a probability while it is fitted, and is rounded to 0 or 1 for prediction. A skill
    that a student has not answered on is not rounded: they have it as often as their other skills.
    `students` is [students, skills], and `noise` is [2, questions]: slip and guess.
    """

    Config = DINAConfig
    search_space: ClassVar[SearchSpace] = {
        "lr": LogRange(5e-3, 1e-1),
        "weight_decay": LogRange(1e-8, 1e-5),
        "batch_size": (1024, 4096),
        "init_std": (0.01, 0.1),
    }

    def __init__(self, config: DINAConfig, domain: Domain, train: Answers) -> None:
        super().__init__(config, domain, train)
        self.links = skill_links(domain)
        self.students = StudentSkillTable(domain, train, config.init_std)
        self.noise = nn.Parameter(torch.randn(2, domain.questions) * config.init_std)
        self.answers = np.unique(domain.cells_of(train)[1], return_counts=True)[1]
        """How many answers each of the table's cells has."""

    def forward(self, pairs: Pairs) -> Tensor:
        links = self.links.into(pairs.question)
        student, rounded = take(pairs.student, links.owner), not torch.is_grad_enabled()
        theta = self.students(student, links.source)
        log_mastery = (theta >= 0).to(theta.dtype).log() if rounded else logsigmoid(theta)
        if not self.training and (unanswered := theta == 0).any():
            log_mastery = (
                take(self.usual_mastery(rounded), student).log().where(unanswered, log_mastery)
            )
        eta = sum_by(log_mastery, links.owner, len(pairs.question)).exp()
        slip, guess = (self.noise.index_select(1, pairs.question).sigmoid() * MAX_NOISE).unbind()
        return torch.lerp(guess, 1 - slip, eta).logit(eps=1e-6)

    @torch.enable_grad()
    def unrounded(self, answers: Answers) -> Floats:
        pairs = Pairs(self.tensor(answers.student), self.tensor(answers.question))
        return self(pairs).sigmoid().detach().cpu().numpy()

    @torch.no_grad()
    def usual_mastery(self, rounded: bool) -> Tensor:
        """[students]: the mean over their answers' skills, with one more mastered and one not."""
        theta, answers = self.students.values, self.tensor(self.answers.astype(float))
        mastery = theta >= 0 if rounded else theta.sigmoid()
        whose = self.students.cells // self.domain.skills, self.domain.students
        return (sum_by(answers * mastery, *whose) + 1) / (sum_by(answers, *whose) + 2)

    def mastery(self) -> Floats:
        theta = self.students.dense()
        return theta.sigmoid().where(theta != 0, self.usual_mastery(False)[:, None]).cpu().numpy()

    def estimates(self, skill_names: Sequence[str]) -> list[Estimate]:
        noise = zip(("slip", "guess"), (self.noise.sigmoid() * MAX_NOISE).tolist(), strict=True)
        return [Estimate(q, name, x) for name, row in noise for q, x in enumerate(row)]
