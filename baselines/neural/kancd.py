"""Knowledge-association based NCDM (Wang et al. 2022)."""

from dataclasses import dataclass
from typing import ClassVar

import torch
from torch import Tensor, nn

from edugraph_core.data import Answers, Domain, Floats
from edugraph_core.diagnosis import DiagnosisModel, Pairs
from edugraph_core.graphs.edges import skill_links
from edugraph_core.layers.dense import take
from edugraph_core.layers.heads import MonotoneHead
from edugraph_core.protocol import LogRange, SearchSpace
from edugraph_core.training import TrainingConfig


@dataclass(frozen=True, kw_only=True)
class KaNCDConfig(TrainingConfig):
    lr: float = 2e-3
    patience: int = 3
    width: int = 20
    dropout: float = 0.5


def vectors(rows: int, width: int) -> nn.Parameter:
    return nn.Parameter(nn.init.xavier_normal_(torch.empty(rows, width)))


class KaNCD(DiagnosisModel):
    """Proficiency on skill k is s(w . (student * skill_k) + b), and difficulty likewise from the
    question. NCDM's network takes their gap, which is computed for the question's skills alone.
    """

    Config = KaNCDConfig
    search_space: ClassVar[SearchSpace] = {
        "lr": LogRange(2e-3, 2e-2),
        "weight_decay": LogRange(1e-8, 1e-5),
        "dropout": (0.0, 0.2, 0.5),
        "batch_size": (2048,),
    }

    def __init__(self, config: KaNCDConfig, domain: Domain, train: Answers) -> None:
        super().__init__(config, domain, train)
        self.links = skill_links(domain)
        self.students = vectors(domain.students, config.width)
        self.questions = vectors(domain.questions, config.width)
        self.skills = vectors(domain.skills, config.width)
        self.discrimination = nn.Parameter(torch.zeros(domain.questions))
        self.proficiency, self.difficulty = (nn.Linear(config.width, 1) for _ in range(2))
        self.head = MonotoneHead(domain.skills, config.dropout, hidden=(256, 128))

    def encode(self) -> tuple[Tensor, Tensor, Tensor]:
        """The vectors of all students, questions and skills."""
        return self.students, self.questions, self.skills

    def forward(self, pairs: Pairs) -> Tensor:
        return self.respond(pairs, *self.encode())

    def respond(self, pairs: Pairs, students: Tensor, questions: Tensor, skills: Tensor) -> Tensor:
        links = self.links.into(pairs.question)
        student, question = (take(ids, links.owner) for ids in (pairs.student, pairs.question))
        skill = take(skills, links.source)  # [links, width]
        mastery = self.proficiency(take(students, student) * skill).sigmoid()[:, 0]
        difficulty = self.difficulty(take(questions, question) * skill).sigmoid()[:, 0]
        discrimination = 10 * take(self.discrimination, question).sigmoid()
        return self.head((mastery - difficulty) * discrimination, links)

    def after_step(self) -> None:
        self.head.project()

    @torch.no_grad()
    def mastery(self) -> Floats:
        students, _, skills = self.encode()
        logits = students @ (skills * self.proficiency.weight).T + self.proficiency.bias
        return logits.sigmoid_().cpu().numpy()
