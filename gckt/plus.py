"""GCKT+, this project's own model and not the paper's. docs/our-models.md has its equations."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np
import torch
from scipy.special import expit
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from edugraph_core.averaging import AveragedModel
from edugraph_core.axes import QUESTIONS, SKILLS, Axes
from edugraph_core.data import Answers, Domain, Floats, Ids, Queries, pieces, positions, ranges
from edugraph_core.layers.dense import dropout, take
from edugraph_core.layers.means import mean_by
from edugraph_core.layers.priors import prior_penalty
from edugraph_core.protocol import LogRange, SearchSpace, Start, Validate, Weights, require
from edugraph_core.sequences.tallies import Topics
from edugraph_core.tracing import TracingConfig
from edugraph_core.training import COUNTED
from gckt.features import CONTEXT, EVIDENCE, Before, Features, Progress, columns_in_use
from gckt.memory import Memory, Recall
from gckt.peers import Peers

AT_ONCE = 20_000
"""Answers and queries are described in parts of about so many."""
FEWEST_STEPS = 8
"""In an epoch: a small log gets smaller batches."""
WRONG_RUN, MARGIN = 10, 0.1
"""After so many wrong answers in a row on a skill, a logit is so far below a new student's."""


@dataclass(frozen=True, kw_only=True)
class GCKTPlusConfig(TracingConfig):
    lr: float = 0.01
    batch_size: int = 10
    """A batch has as many answers as so many full windows."""
    patience: int = 3
    width: int = 64
    embedding: int = 16
    rank: int = 16
    """The width of each question's own vector; 0 leaves it out."""
    dropout: float = 0.2
    question_std: float = 0.7
    skill_std: float = 0.25
    vector_std: float = 0.1
    averaged: float = 0.2
    difficulty: bool = True
    pairs: bool = True
    times: bool = True
    timestamps: bool = True
    tallies: bool = True
    lstm: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        stds = self.question_std, self.skill_std, self.vector_std
        require(min(stds) > 0, "each std must be above 0")


class Batch(NamedTuple):
    history: Answers
    own: Floats
    """[answers, own columns]."""
    columns: Floats
    """[questions asked, context + evidence]."""
    asked: Queries | None = None
    """None for the answers themselves."""


class GCKTPlus(AveragedModel):
    """Context decides how much each piece of evidence weighs, and no weight is negative.

    So an answer that turns from wrong to right never lowers a later prediction.
    """

    Config = GCKTPlusConfig
    zero_is_typical = True
    axes: ClassVar[Axes] = {
        "skills": (SKILLS, None),
        "questions": (QUESTIONS, None),
        f"{COUNTED}skill": (SKILLS, None),
    }
    search_space: ClassVar[SearchSpace] = {
        "lr": LogRange(3e-3, 2e-2),
        "width": (32, 64, 96),
        "dropout": (0.1, 0.2, 0.4),
        "question_std": LogRange(0.5, 1.2),
        "vector_std": LogRange(0.05, 0.3),
    }

    def __init__(self, config: GCKTPlusConfig, domain: Domain, train: Answers) -> None:
        super().__init__(config, domain, train)
        std = config.question_std if config.difficulty else 1e-3
        self.peers = Peers(domain, train, self.counted, std, times=config.times)
        self.features = Features(
            domain, train, self.counted, self.peers, timestamps=config.timestamps
        )
        self.counted["centre"] = np.zeros(CONTEXT + EVIDENCE)
        self.counted["range"] = np.outer([-np.inf, np.inf], np.ones(CONTEXT + EVIDENCE))

        self.skills = nn.Parameter(torch.randn(domain.skills, config.embedding) * 0.1)
        self.questions = nn.Parameter(torch.randn(domain.questions, config.rank) * 0.02)
        width, vector = config.width, config.embedding + config.rank
        self.memory = Memory(vector, width)
        evidence = EVIDENCE + self.memory.evidence
        self.context = nn.Linear(CONTEXT + vector + self.memory.context, width)
        self.heads = nn.Linear(width, 2 * width + evidence + 1)
        self.relevance = nn.Linear(vector, evidence, bias=False)
        self.mix = nn.Linear(evidence, width, bias=False)
        self.direct = nn.Linear(CONTEXT, 1, bias=False)
        with torch.no_grad():
            self.heads.weight[width:] *= 0.3
            self.heads.weight[-1] = 0
            self.heads.bias[width:] = torch.tensor([-2.0] * width + [-3] * evidence + [0])
            self.relevance.weight.mul_(0.2)
            self.mix.weight.abs_().mul_(0.5)
            self.direct.weight.zero_()[0, 0] = 0.8

    def vectors(self, topics: Topics) -> Tensor:
        """[questions, embedding + rank]: the mean of its skills' vectors, then its own."""
        skills = take(self.skills, self.tensor(topics.link_skill))
        skills = mean_by(skills, self.tensor(topics.link_owner), topics.count)
        return torch.cat([skills, take(self.questions, self.tensor(topics.question))], dim=1)

    def forward(self, batch: Batch) -> Tensor:
        topics = wanted = Topics(self.domain, batch.history.question)
        vectors = self.vectors(topics)
        gates = self.memory(vectors, self.tensor(batch.own), self.tensor(batch.history.correct))
        if batch.asked is not None:
            wanted = Topics(self.domain, batch.asked.question)
            vectors = self.vectors(wanted)
        recalled = self.memory.recall(gates, batch.history, topics, batch.asked, wanted)
        return self.logits(batch.columns, vectors, recalled)

    def logits(self, columns: Floats, vectors: Tensor, recalled: Tensor) -> Tensor:
        """The network takes a column as no further out than any that it trained on.

        Easiness is a logit itself, so what lies beyond is added as it is.
        """
        counted, width, free = self.counted, self.config.width, self.memory.context
        within = np.minimum(np.maximum(columns, counted["range"][0]), counted["range"][1])
        known, beyond = self.tensor(within - counted["centre"]), columns[:, 0] - within[:, 0]
        recalled = self.drop(recalled) if self.config.lstm else 0 * recalled
        context = torch.cat([known[:, :CONTEXT], vectors, recalled[:, :free]], dim=1)
        evidence = torch.cat([known[:, CONTEXT:], recalled[:, free:]], dim=1)
        heads = self.heads(self.drop(self.context(context).relu()))
        shift, of_mixed, of_evidence, base = heads.split([width, width, evidence.shape[1], 1], 1)
        mixed = self.drop((self.mix(evidence) + shift).tanh()) * of_mixed.sigmoid()
        weighed = evidence * (of_evidence + self.relevance(vectors)).sigmoid()
        base = (base + self.direct(known[:, :CONTEXT]))[:, 0] + self.tensor(beyond)
        return base + (mixed.sum(1) + weighed.sum(1)) / 2

    def drop(self, x: Tensor) -> Tensor:
        return dropout(x, self.config.dropout, self.training)

    def chances(self, logits: Tensor, before: Before, question: Ids) -> Floats:
        """The ceiling binds where practice alone raises chances, as in drills with feedback."""
        found = logits.cpu().numpy().astype(float)
        if (capped := np.flatnonzero(before.wrong_run >= WRONG_RUN)).size:
            columns = self.features.at_the_start(question[capped]).columns
            vectors = self.vectors(Topics(self.domain, question[capped]))
            blank = vectors.new_zeros(len(capped), self.memory.context + self.memory.evidence)
            start = self.logits(columns, vectors, blank).cpu().numpy()
            found[capped] = np.minimum(found[capped], start - MARGIN)
        return expit(found)

    def predict(self, answers: Answers) -> Floats:
        parts = [self._predict(answers[rows], None) for rows in _whole_histories(answers)]
        return np.concatenate(parts)

    def predict_ahead(self, history: Answers, asked: Queries) -> Floats:
        order, chances = np.argsort(asked.student, kind="stable"), np.empty(len(asked.student))
        students, first, count = np.unique(asked.student[order], True, return_counts=True)
        seen = np.maximum.reduceat(asked.seen[order], first)
        for some in pieces(seen + count, AT_ONCE):
            rows = order[first[some.start] :][: count[some].sum()]
            own = asked.take(rows)._replace(
                student=students[some].searchsorted(asked.student[rows])
            )
            chances[rows] = self._predict(history.prefixes(students[some], seen[some]), own)
        return chances

    @torch.no_grad()
    def _predict(self, history: Answers, asked: Queries | None) -> Floats:
        self.eval()
        own, before = self.features.of_histories(history, asked)
        logits = self(Batch(history, own, before.columns, asked))
        return self.chances(logits, before, (asked or history).question)

    @torch.inference_mode()
    def remember(
        self, memory: tuple[Progress, Recall] | None, answers: Answers
    ) -> tuple[Progress, Recall]:
        progress, recall = memory or (Progress(), Recall(self.memory))
        topics = Topics(self.domain, answers.question)
        own = self.tensor(progress.add(self.features, answers, topics))
        recall.add(self.memory(self.vectors(topics), own, self.tensor(answers.correct)), topics)
        return progress, recall

    @torch.inference_mode()
    def predict_from(self, memory: tuple[Progress, Recall], asked: Queries) -> Floats:
        (progress, recall), topics = memory, Topics(self.domain, asked.question)
        before = progress.before(self.features, asked, topics)
        logits = self.logits(before.columns, self.vectors(topics), self.tensor(recall[topics]))
        return self.chances(logits, before, asked.question)

    @cached_property
    def described(self) -> tuple[Floats, Floats]:
        """Every training row's own columns, and those before it, from its whole history."""
        train = self.train_answers
        own, columns = (
            np.empty((len(train), 4), "f"),
            np.empty((len(train), CONTEXT + EVIDENCE), "e"),
        )
        for rows in _whole_histories(train):
            others = self.peers.sums_of_others(rows)
            own[rows], (columns[rows], _) = self.features.of_histories(train[rows], None, others)
        return own, columns

    def batches(self) -> Iterator[tuple[Batch, Tensor]]:
        """The learned memory starts afresh in each window of a history. The tallies do not."""
        train, config, (own, columns) = self.train_answers, self.config, self.described
        start = np.flatnonzero(positions(train.student) % config.window == 0)
        order = torch.randperm(len(start)).numpy()
        start, length = start[order], np.diff(start, append=len(train))[order]
        for some in pieces(length, self.batch_answers):
            piece, rows = ranges(start[some], length[some])
            answers = replace(train[rows], student=piece)
            batch = Batch(answers, own[rows], torch.from_numpy(columns[rows]).float().numpy())
            yield batch, self.tensor(answers.correct)

    @property
    def batch_answers(self) -> int:
        most = len(self.train_answers) // FEWEST_STEPS + 1
        return min(self.config.batch_size * self.config.window, most)

    def loss(self, batch: Batch, correct: Tensor) -> Tensor:
        config = self.config
        priors: list[tuple[float, list[Tensor]]] = [
            (config.skill_std, [self.skills]),
            (config.vector_std, [self.questions]),
        ]
        entropy = binary_cross_entropy_with_logits(self(batch), correct, reduction="sum")
        return entropy / self.batch_answers + prior_penalty(priors, len(self.train_answers))

    def after_step(self) -> None:
        self.mix.weight.clamp_(min=0)
        super().after_step()

    @cached_property
    def students_own(self) -> Axes:
        """None: the sums grow with the training rows, but each is a question's or a pair's."""
        return {}

    def measure_columns(self) -> None:
        """One that is not in use gets no range."""
        columns = torch.from_numpy(self.described[1])
        used = columns_in_use(pairs=self.config.pairs, tallies=self.config.tallies)
        self.counted["range"] = torch.stack(columns.aminmax(dim=0)).float().numpy() * used

    def fit(self, validate: Validate, device: str) -> None:
        self.measure_columns()
        mean = self.described[1].mean(0, dtype=float)
        self.counted["centre"] = mean.clip(*self.counted["range"]).astype(np.float32)
        with torch.no_grad():
            self.heads.bias[-1] = 0.8 * mean[0]
        super().fit(validate, device)

    def refit(self, start: Start) -> Weights:
        """The sums take in the fresh answers. The scales stay, as the weights depend on them."""
        earlier = {name: start.state[COUNTED + name] for name in self.counted}
        skill = start.merged(self.weights())[f"{COUNTED}skill"]
        skill = np.where(
            skill == earlier["skill"], skill, skill + self.counted["overall"] - earlier["overall"]
        )
        self.counted.update(earlier | {"skill": skill})
        anew = bool(start.free["mix.weight"])
        self.peers.include(earlier, start.fresh, anew=anew)
        if anew:
            self.measure_columns()
        counted = {COUNTED + name: array for name, array in self.counted.items()}
        settled = dict.fromkeys(counted, np.array(False))
        return super().refit(
            start._replace(state=start.state | counted, free={**start.free, **settled})
        )


def _whole_histories(answers: Answers) -> Iterator[slice]:
    edges = np.append(np.flatnonzero(positions(answers.student) == 0), len(answers))
    return (slice(edges[some.start], edges[some.stop]) for some in pieces(np.diff(edges), AT_ONCE))
