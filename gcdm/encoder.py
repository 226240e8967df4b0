"""GCDM's embeddings and graph layers (Eqs. 3 to 14)."""

from dataclasses import dataclass
from typing import NamedTuple, cast

import numpy as np
import torch
from torch import Tensor, nn

from edugraph_core.data import Answers, Domain
from edugraph_core.diagnosis import Pairs
from edugraph_core.graphs.edges import Edges, skill_links
from edugraph_core.layers.dense import take
from edugraph_core.layers.tables import node_embeddings
from edugraph_core.protocol import require
from edugraph_core.training import TrainingConfig
from gcdm.aggregator import Aggregator, MeanAggregator
from gcdm.propagator import PlainPropagator, Propagator


@dataclass(frozen=True, kw_only=True)
class GCDMConfig(TrainingConfig):
    lr: float = 5e-4
    batch_size: int = 1024
    patience: int = 3
    clip: float = 5.0
    dropout: float = 0.4
    width: int = 32
    layers: int = 1
    """With 0, the head sees plain embeddings."""
    heads: int = 1
    slope: float = 0.2
    propagator: bool = True
    aggregator: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.slope <= 1, "slope must be at most 1")


class Targets(NamedTuple):
    """The nodes that a layer is to update: their edges, their ids and their vectors so far."""

    edges: Edges
    ids: Tensor
    own: Tensor


class Layer(nn.Module):
    def __init__(self, config: GCDMConfig) -> None:
        super().__init__()
        self.residual = config.aggregator  # the paper's ablation drops e_s along with attention
        self.propagator = Propagator(config.width) if config.propagator else PlainPropagator()
        self.aggregator = (
            Aggregator(config.width, config.heads, config.slope)
            if config.aggregator
            else MeanAggregator()
        )

    def forward(
        self, answers: Targets, links: Targets, questions: Tensor, skills: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The chosen students (Eq. 11) and the chosen questions (Eq. 14)."""
        of_answers, of_skills = self.propagator(questions, skills)
        gathered = self.aggregator(*answers, of_answers)
        return (
            answers.own + gathered if self.residual else gathered,
            links.own + self.aggregator(*links, of_skills),
        )


class Encoder(nn.Module):
    def __init__(self, config: GCDMConfig, domain: Domain, train: Answers) -> None:
        super().__init__()
        self.students = node_embeddings(domain.students, config.width, domain)
        self.questions = node_embeddings(domain.questions, config.width, domain)
        self.skills = node_embeddings(domain.skills, config.width, domain)
        self.layers = nn.ModuleList(Layer(config) for _ in range(config.layers))
        self.links = skill_links(domain)
        message = train.correct.astype(np.int64) * domain.questions + train.question
        self.answers = Edges(message, train.student, 2 * domain.questions, domain.students)

    def forward(self, pairs: Pairs) -> tuple[Tensor, Tensor]:
        """e'_s and e'_q for each pair. An edge's type is its label, so the batch's are left out."""
        student, place = pairs.student.unique(return_inverse=True)
        with self.answers.without(pairs.row):
            students, questions = self.encode(student, pairs.question)
        return take(students, place), questions

    def encode(self, student: Tensor, question: Tensor) -> tuple[Tensor, Tensor]:
        """No node receives from a student, so only the chosen students are ever computed."""
        students, questions = take(self.students, student), cast(Tensor, self.questions)
        for depth, layer in enumerate(self.layers, 1):
            last = depth == len(self.layers)
            ids = question if last else torch.arange(len(questions), device=questions.device)
            answers = Targets(self.answers, student, students)
            links = Targets(self.links, ids, take(questions, ids))
            students, questions = layer(answers, links, questions, self.skills)
        return students, questions if self.layers else take(questions, question)

    def encode_all(self) -> tuple[Tensor, Tensor]:
        student, question = (
            torch.arange(len(table), device=table.device)
            for table in (self.students, self.questions)
        )
        return self.encode(student, question)
