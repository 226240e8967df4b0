"""The base of gradient models that follow a student's answers in time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from edugraph_core.data import Answers, Domain, Floats, Ids, Queries, positions
from edugraph_core.protocol import require
from edugraph_core.rates import first_rates
from edugraph_core.sequences.steps import Steps
from edugraph_core.training import GradientModel, TrainingConfig


@dataclass(frozen=True, kw_only=True)
class SequenceConfig(TrainingConfig):
    batch_size: int = 64
    """Students in a batch."""
    epochs: int = 150
    window: int = 200
    """Training cuts a longer history into pieces of this length."""

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.window > 1, "window must be above 1")


@dataclass(frozen=True, kw_only=True)
class TracingConfig(SequenceConfig):
    lr: float = 1e-2
    batch_size: int = 128
    width: int = 32
    embedding: int = 32

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.embedding > 0, "embedding must be above 0")


Forward = TypeVar("Forward", bound=Callable[..., Any])


def reads_asked(forward: Forward) -> Forward:
    """Marks a `forward` that returns a logit for each of `steps.asked`."""
    forward.reads_asked = True  # type: ignore[attr-defined]
    return forward


class TracingModel(GradientModel):
    """Subclasses define `forward(steps: Steps)`: logits [answers], each from earlier answers.

    As the field does, the network neither trains on a student's first answer nor predicts it.
    That takes the question's rate among the training students' first answers.
    """

    Config = TracingConfig
    first_typical: Tensor
    """The mean chance of a first answer. NaN leaves first answers to the network."""
    first_departure: Tensor
    """[questions]."""

    def __init__(self, config: Any, domain: Domain, train: Answers) -> None:
        super().__init__(config, domain, train)
        rates = torch.from_numpy(first_rates(domain, train))
        self.register_buffer("first_typical", rates.mean(0, keepdim=True))
        self.register_buffer("first_departure", rates - rates.mean())

    def with_first_answers(self, chances: Floats, asked: Queries) -> Floats:
        first = np.flatnonzero(asked.seen == 0)
        if len(first) and not self.first_typical.isnan():
            rates = (self.first_typical + self.first_departure).clamp(1e-3, 1 - 1e-3)
            chances[first] = rates.cpu().numpy()[asked.question[first]]
        return chances

    def batches(self) -> Iterator[tuple[Steps, Tensor]]:
        train = self.train_answers
        start = np.flatnonzero(positions(train.student) % self.config.window == 0)
        length = np.diff(start, append=len(train))
        start, length = start[length > 1], length[length > 1]
        require(len(start) > 0, "no student has two training answers")
        for chosen in torch.randperm(len(start)).split(self.config.batch_size):
            steps = Steps(self.domain, train, start[chosen.numpy()], length[chosen.numpy()])
            yield steps, self.tensor(steps.answers.correct)

    def loss(self, batch: Steps, correct: Tensor) -> Tensor:
        """A first answer has no history, and is not scored."""
        later = slice(batch.going[0], None)
        return binary_cross_entropy_with_logits(self(batch)[later], correct[later])

    @torch.no_grad()
    def predict(self, answers: Answers) -> Floats:
        self.eval()
        start = np.flatnonzero(positions(answers.student) == 0)
        length = np.diff(start, append=len(answers))
        chances = np.empty(len(answers), np.float32)
        for chosen in self._groups(length):
            steps = Steps(self.domain, answers, start[chosen], length[chosen])
            chances[steps.row] = self(steps).sigmoid().cpu().numpy()
        return self.with_first_answers(chances, Queries.of(answers))

    @torch.no_grad()
    def predict_ahead(self, history: Answers, asked: Queries) -> Floats:
        """One pass over each history answers all its questions, if `forward` reads `asked`."""
        if not hasattr(self.forward, "reads_asked"):
            return super().predict_ahead(history, asked)
        students, slot = np.unique(asked.student, return_inverse=True)
        length = np.ones_like(students)
        np.maximum.at(length, slot, asked.seen + 1)
        answers = history.prefixes(students, length - 1, np.zeros_like(students))
        chances, by_step = np.empty(len(slot), np.float32), np.argsort(asked.seen, kind="stable")
        start = np.cumsum(length) - length
        for chosen in self._groups(length):
            steps = Steps(self.domain, answers, start[chosen], length[chosen])
            place = np.full(len(students), -1)
            place[chosen] = np.arange(len(chosen))
            rows = by_step[place[slot[by_step]] >= 0]
            steps.ask(place[slot[rows]], asked.seen[rows], asked.question[rows])
            chances[rows] = self(steps).sigmoid().cpu().numpy()
        return self.with_first_answers(chances, asked)

    def _groups(self, length: Ids) -> list[Ids]:
        """Histories of like length, a batch of them at a time."""
        size = 2 * self.config.batch_size
        return np.split(np.argsort(length), range(size, len(length), size))
