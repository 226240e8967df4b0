"""GCKT+, this project's own model and not the paper's. docs/our-models.md has its equations."""

from dataclasses import dataclass
from typing import ClassVar

import torch
from torch import Tensor, nn

from edugraph_core.averaging import AveragedModel
from edugraph_core.data import Answers, Domain
from edugraph_core.layers.dense import dropout, take
from edugraph_core.layers.priors import prior_penalty
from edugraph_core.protocol import LogRange, SearchSpace, require
from edugraph_core.sequences.recurrent import states_before
from edugraph_core.sequences.skill_means import embedded, mean_over_skills
from edugraph_core.sequences.steps import Places, Steps
from edugraph_core.tracing import TracingConfig, TracingModel, reads_asked
from gckt.features import OUTCOME, QUESTION, TALLY, Features


@dataclass(frozen=True, kw_only=True)
class GCKTPlusConfig(TracingConfig):
    batch_size: int = 32
    embedding: int = 16
    dropout: float = 0.2
    question_std: float = 0.9
    skill_std: float = 0.3
    difficulty: bool = True
    times: bool = True
    tallies: bool = True
    lstm: bool = True
    averaged: float = 0.2
    rank: int = 16
    """The width of each question's own vector; 0 leaves it out."""
    vector_std: float = 0.1

    def __post_init__(self) -> None:
        super().__post_init__()
        require(
            min(self.question_std, self.skill_std, self.vector_std) > 0, "each std must be above 0"
        )


class GCKTPlus(AveragedModel, TracingModel):
    """A small network on the question, tallies of earlier answers, and an LSTM over them."""

    Config = GCKTPlusConfig
    zero_is_typical = True
    search_space: ClassVar[SearchSpace] = {
        "lr": LogRange(3e-3, 2e-2),
        "width": (16, 32, 64),
        "dropout": (0.0, 0.2, 0.4),
        "question_std": LogRange(0.6, 1.4),
        "skill_std": LogRange(0.1, 0.6),
    }

    def __init__(self, config: GCKTPlusConfig, domain: Domain, train: Answers) -> None:
        super().__init__(config, domain, train)
        self.features = Features(
            domain,
            train,
            self.counted,
            config.question_std,
            difficulty=config.difficulty,
            times=config.times,
        )
        self.skills = nn.Parameter(torch.randn(domain.skills, config.embedding) * 0.1)
        embedding = config.embedding + config.rank
        if config.rank:
            self.questions = nn.Parameter(torch.randn(domain.questions, config.rank) * 0.02)
            self.bilinear = nn.Linear(config.width, embedding, bias=False)
        self.lstm = nn.LSTM(OUTCOME + 2 * embedding, config.width)
        known = QUESTION + (3 * TALLY + OUTCOME) * config.tallies
        self.hidden = nn.Linear(known + embedding + config.width * config.lstm, config.width)
        self.output = nn.Linear(known + config.width, 1)
        nn.init.zeros_(self.output.weight)

    @reads_asked
    def forward(self, steps: Steps) -> Tensor:
        asked, is_own = steps.asked, steps.asked is steps
        question = self.features.question(steps, steps.row if self.training else None)
        outcome = self.features.outcome(steps, question)  # [answers, 7]
        known = [self.tensor(question if is_own else self.features.question(asked))]
        if self.config.tallies:
            of_answers, of_links = map(self.tensor, self.features.past(steps, outcome))
            known += [of_answers, mean_over_skills(of_links, asked)]
        vector = self.vector_of(steps)
        inputs = [*known, vector if is_own else self.vector_of(asked)]
        if self.config.lstm:
            sign = self.tensor(2 * steps.answers.correct - 1)[:, None]
            seen = torch.cat([self.tensor(outcome), vector, vector * sign], dim=1)
            states = states_before(self.lstm, steps, seen)  # [answers, width]
            inputs.append(self.drop(states if is_own else take(states, self.tensor(asked.beside))))
        hidden = self.drop(self.hidden(torch.cat(inputs, dim=1)).relu())
        logit = self.output(torch.cat([*known, hidden], dim=1))[:, 0]
        if self.config.rank and self.config.lstm:
            logit = logit + (self.bilinear(inputs[-1]) * inputs[-2]).sum(1)
        return logit

    def vector_of(self, places: Places) -> Tensor:
        """[places, embedding + rank]: the mean of its skills' vectors, then the question's own."""
        skill = embedded(self.skills, places.link_skill, places)
        if not self.config.rank:
            return skill
        return torch.cat([skill, take(self.questions, self.tensor(places.question))], dim=1)

    def drop(self, x: Tensor) -> Tensor:
        return dropout(x, self.config.dropout, self.training)

    def loss(self, batch: Steps, correct: Tensor) -> Tensor:
        priors: list[tuple[float, list[Tensor]]] = [(self.config.skill_std, [self.skills])]
        if self.config.rank:
            priors.append((self.config.vector_std, [self.questions]))
        penalty = prior_penalty(priors, len(self.train_answers))
        return super().loss(batch, correct) + penalty
