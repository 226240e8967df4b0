"""GCDM+, this project's own model and not the paper's. docs/our-models.md has its equations."""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, pad

from edugraph_core.averaging import AveragedModel
from edugraph_core.data import Answers, Domain, Floats, Ids, pieces, ranges
from edugraph_core.diagnosis import MIN_STEPS
from edugraph_core.graphs.edges import skill_links
from edugraph_core.layers.dense import sum_by, take
from edugraph_core.layers.means import mean_by
from edugraph_core.layers.priors import prior_penalty
from edugraph_core.linear.effects import question_effects
from edugraph_core.protocol import LogRange, SearchSpace, require
from edugraph_core.training import TrainingConfig
from gcdm.evidence import DENSE_SKILLS, Histories, Pooled, Pooling
from gcdm.monotone import MonotoneNetwork

BLOCKS = 4
"""An ordered history is cut into blocks of this share, each predicted from those before it."""
CELLS_AT_ONCE = 200_000
"""Students are taken some at a time, to hold about this many cells and answers."""


@dataclass(frozen=True, kw_only=True)
class GCDMPlusConfig(TrainingConfig):
    lr: float = 3e-2
    batch_size: int = 8192
    """About how many answers a batch of whole students holds."""
    width: int = 16
    rank: int = 8
    """The size of the student-by-question term; 0 leaves it out."""
    question_std: float = 0.8
    slope_std: float = 0.2
    pair_std: float = 0.3
    related: bool = True
    recency: bool = True
    leave_out: bool = True
    """Train on question effects from which the student's own answers are taken out."""
    averaged: float = 0.2
    together_std: float = 0.7
    """Of a typical question's further intercept for each two of its skills; 0 leaves it out."""

    def __post_init__(self) -> None:
        super().__post_init__()
        require(
            min(self.question_std, self.slope_std, self.pair_std) > 0, "each std must be above 0"
        )


class Batch(NamedTuple):
    histories: Histories
    owner: Tensor
    """The history behind each answer to be predicted."""
    question: Tensor
    row: Tensor | None = None
    """In training, which rows these are. Without recency, they are the histories' own."""


class GCDMPlus(AveragedModel):
    """No parameter belongs to a student, so a new student needs only their answers."""

    Config = GCDMPlusConfig
    zero_is_typical = True
    search_space: ClassVar[SearchSpace] = {
        "lr": LogRange(1.5e-2, 6e-2),
        "question_std": LogRange(0.6, 1.2),
        "slope_std": LogRange(0.1, 0.4),
        "pair_std": LogRange(0.15, 0.6),
        "rank": (4, 8, 16),
    }
    intercept: Tensor
    skill_intercept: Tensor
    question_intercept: Tensor
    training_intercept: Tensor
    seen: Tensor

    def __init__(self, config: GCDMPlusConfig, domain: Domain, train: Answers) -> None:
        super().__init__(config, domain, train)
        self.recency = config.recency and domain.ordered
        self.start = np.searchsorted(train.student, np.arange(domain.students + 1))
        self.links = skill_links(domain)
        *intercepts, without, _ = question_effects(
            domain, train, train.correct, config.question_std, binary=True
        )
        for name, intercept in zip(
            ("intercept", "skill_intercept", "question_intercept"), intercepts, strict=True
        ):
            self.register_buffer(name, torch.tensor(intercept).float())
        training_intercept = without if config.leave_out else intercepts[-1][train.question]
        self.register_buffer(
            "training_intercept", torch.tensor(training_intercept).float(), persistent=False
        )
        self.register_buffer("seen", torch.tensor(np.isin(range(domain.questions), train.question)))

        self.pooling = Pooling(domain.skills, config.related)
        self.network = MonotoneNetwork(5 if self.recency else 3, domain.skills, config.width)
        self.shift = nn.Parameter(torch.zeros(domain.skills, 2))
        """For each skill: on a question that has answers, and on a typical one."""
        self.scale = nn.Parameter(torch.zeros(2))
        """In logarithms: of a question's own intercept, and of the logit on a typical question."""
        self.slope = nn.Parameter(torch.zeros(domain.questions))
        self.sends = nn.Parameter(torch.randn(2 * domain.questions, config.rank) * 0.03)
        self.receives = nn.Parameter(torch.zeros(domain.questions, config.rank))
        if config.together_std:
            self.together = nn.Parameter(torch.zeros(domain.skills, domain.skills))

    def given(self, history: Answers, students: int) -> Self:
        model = copy(self)
        model.train_answers = history
        model.start = np.searchsorted(history.student, np.arange(students + 1))
        return model

    def histories(self, start: Ids, length: Ids) -> Histories:
        return Histories(self.domain, self.train_answers, start, length, self.recency, self.tensor)

    def batches(self) -> Iterator[tuple[Batch, Tensor]]:
        train, lengths = self.train_answers, np.diff(self.start)
        students = np.flatnonzero(lengths)
        steps = min(len(students), max(MIN_STEPS, len(train) // self.config.batch_size))
        for chosen in np.array_split(students[torch.randperm(len(students)).numpy()], steps):
            start, length = self.start[chosen], lengths[chosen]
            if not self.recency:
                own = self.histories(start, length)
                yield Batch(own, own.owner, own.question, own.row), own.correct
                continue
            shares = (np.arange(-1, BLOCKS + 1) + torch.rand(len(chosen), 1).numpy()) / BLOCKS
            cuts = (shares.clip(0, 1) * length[:, None]).round().astype(np.int64)
            start, known = np.repeat(start, BLOCKS + 1), cuts[:, :-1].ravel()
            owner, row = ranges(start + known, np.diff(cuts).ravel())
            targets = map(self.tensor, (owner, train.question[row], row))
            yield Batch(self.histories(start, known), *targets), self.tensor(train.correct[row])

    def messages(self, histories: Histories) -> Tensor:
        """Each answer's outcome, the outcome expected of an average student, and a 1."""
        of_skills = take(self.skill_intercept, histories.link_skill)
        intercept = self.intercept + mean_by(
            of_skills, histories.link_answer, len(histories.question)
        )
        expected = (intercept + take(self.question_intercept, histories.question)).sigmoid()
        return torch.stack([histories.correct, expected, torch.ones_like(expected)], dim=1)

    def abilities(self, pooled: Pooled) -> Tensor:
        """[histories * skills]."""
        skills = self.domain.skills
        cell = torch.arange(pooled.histories.count * skills, device=self.device)
        return self.network(pooled.at(cell // skills, cell % skills), cell % skills)

    def typical_logit(self, ability: Tensor, skill: Tensor) -> Tensor:
        plain = ability + self.intercept + take(self.skill_intercept, skill)
        return plain * self.scale[1].exp() + take(self.shift[:, 1], skill)

    def logits(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """With the question's own terms, and for a typical question of the same skills."""
        question, size = batch.question, len(batch.question)
        messages = self.messages(batch.histories)
        pooled = self.pooling(batch.histories, messages)
        _, answer, _, skill = self.links.into(question)
        among_evidence = batch.row is not None and not self.recency
        if batch.row is None and len(skill) > batch.histories.count * self.domain.skills:
            cell = take(batch.owner, answer) * self.domain.skills + skill
            ability = take(self.abilities(pooled), cell)
        else:
            sums = pooled.at(take(batch.owner, answer), skill)  # [links, channels, 3]
            if among_evidence:
                shares = self.own_shares(pooled, take(question, answer), skill)
                sums = sums - shares[:, :, None] * take(messages, answer)[:, None]
            ability = self.network(sums, skill)
        scaled = ability * (1 + take(self.slope, take(question, answer)))
        on_skill = scaled + take(self.skill_intercept + self.shift[:, 0], skill)
        own = (
            take(self.question_intercept, question)
            if batch.row is None
            else take(self.training_intercept, batch.row)
        )
        known = mean_by(on_skill, answer, size) + self.intercept + own * self.scale[0].exp()
        if self.config.rank:
            known = known + self.pair_term(batch, among_evidence)
        typical = self.typical_logit(ability, skill)
        if self.config.together_std:
            typical = typical + self.over_siblings(
                self.together.triu(1), take(question, answer), skill
            )
        return known, mean_by(typical, answer, size)

    def over_siblings(self, table: Tensor, question: Tensor, skill: Tensor) -> Tensor:
        """For each link, the sum of `table[skill, j]` over its question's skills j."""
        siblings = self.links.into(question)
        pair = take(skill, siblings.owner) * self.domain.skills + siblings.source
        return sum_by(take(table.flatten(), pair), siblings.owner, len(skill))

    def own_shares(self, pooled: Pooled, question: Tensor, skill: Tensor) -> Tensor:
        """How much an answer to `question` added to each of its student's sums on `skill`."""
        related = self.over_siblings(pooled.relatedness, question, skill)
        return pad(related[:, None], (2, 0), value=1.0)

    def pair_term(self, batch: Batch, among_evidence: bool) -> Tensor:
        """What particular earlier answers say about this particular question."""
        histories, weight = batch.histories, batch.histories.weight[:, -1]
        sent = take(self.sends, 2 * histories.question + histories.correct.long()) * weight[:, None]
        total = take(sum_by(sent, histories.owner, histories.count), batch.owner)
        count = take(sum_by(weight, histories.owner, histories.count), batch.owner)
        if among_evidence:
            total, count = total - sent, count - 1
        return (total * take(self.receives, batch.question)).sum(1) * (count + 5).rsqrt()

    def forward(self, batch: Batch) -> Tensor:
        return torch.where(take(self.seen, batch.question), *self.logits(batch))

    def loss(self, batch: Batch, correct: Tensor) -> Tensor:
        network = self.network
        priors: list[tuple[float, list[Tensor]]] = [
            (self.config.slope_std, [self.slope, network.skill_direct]),
            (self.config.pair_std, [self.sends, self.receives]),
            (0.5, [self.shift, self.scale, self.pooling.position, network.skills]),
            (0.5, [network.direct, network.shrink, network.free_direct]),
            (1.0, [self.pooling.closeness, network.output, network.rising, network.free.weight]),
        ]
        if self.config.together_std:
            priors.append((self.config.together_std, [self.together]))
        known, typical = (binary_cross_entropy_with_logits(x, correct) for x in self.logits(batch))
        return known + typical / 2 + prior_penalty(priors, len(self.train_answers))

    def whole_histories(self, cells: Ids | int) -> Iterator[tuple[slice, Histories]]:
        """All students, some at a time. Each takes so many `cells` beside their answers."""
        lengths = np.diff(self.start)
        for some in pieces(np.add(lengths, cells, dtype=np.int64), CELLS_AT_ONCE):
            yield some, self.histories(self.start[some], lengths[some])

    @torch.no_grad()
    def predict(self, answers: Answers) -> Floats:
        chance, skills = np.empty(len(answers), np.float32), self.domain.skills
        order = np.argsort(answers.student, kind="stable")
        edges = np.searchsorted(answers.student[order], np.arange(len(self.start)))
        for some, histories in self.whole_histories(
            np.diff(edges) + min(skills, DENSE_SKILLS) // 4
        ):
            rows = order[edges[some.start] : edges[some.stop]]
            owner = self.tensor(answers.student[rows] - some.start)
            question = self.tensor(answers.question[rows])
            chance[rows] = self(Batch(histories, owner, question)).sigmoid().cpu().numpy()
        return chance

    @torch.no_grad()
    def mastery(self) -> Floats:
        """The chance on a typical question of the skill, after the student's last answer."""
        skills, blocks = self.domain.skills, []
        for _, histories in self.whole_histories(skills):
            ability = self.abilities(self.pooling(histories, self.messages(histories)))
            skill = torch.arange(skills, device=self.device).repeat(histories.count)
            blocks.append(self.typical_logit(ability, skill))
        return torch.cat(blocks).sigmoid_().view(-1, skills).cpu().numpy()
