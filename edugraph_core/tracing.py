"""The base of gradient models that follow a student's answers in time."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from edugraph_core.data import Answers, Domain, Floats, Ids, positions, ranges
from edugraph_core.protocol import require
from edugraph_core.training import GradientModel, TrainingConfig


@dataclass(frozen=True, kw_only=True)
class TracingConfig(TrainingConfig):
    lr: float = 1e-2
    batch_size: int = 128
    """Students in a batch."""
    epochs: int = 150
    width: int = 32
    embedding: int = 32
    window: int = 200
    """Training cuts a longer history into pieces of this length; prediction never does."""

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.embedding > 0 and self.window > 1, "embedding or window is too small")


class Steps:
    """Some histories without padding: every first answer, then every second answer, and so on.

    Histories are sorted longest first, so those still going at a step are always the first few.
    A *link* is one skill of one answer.
    """

    def __init__(self, domain: Domain, answers: Answers, start: Ids, length: Ids) -> None:
        longest_first = np.argsort(-length, kind="stable")
        start, length = start[longest_first], length[longest_first]
        self.going: Ids = np.searchsorted(-length, -np.arange(length[0]))
        """For each step, how many histories have it."""
        self.step, self.history = ranges(np.zeros_like(self.going), self.going)
        self.row = start[self.history] + self.step
        self.answers = answers[self.row]
        self.link_answer, self.link_skill = domain.skills_of(self.answers.question)
        self.link_step, self.link_history = (
            self.step[self.link_answer],
            self.history[self.link_answer],
        )
        correct = self.answers.correct[self.link_answer].astype(np.int64)
        self.link_outcome = 2 * self.link_skill + correct
        """The row of a (skill, answer) embedding."""
        self.link_share = 1 / np.bincount(self.link_answer)[self.link_answer]

    def __len__(self) -> int:
        return len(self.row)

    def per_step(self, step: Ids) -> list[int]:
        """How many of the given items fall in each step."""
        return np.bincount(step, minlength=len(self.going)).tolist()


class TracingModel(GradientModel):
    """Subclasses define `forward(steps: Steps)`: each answer's logit, from earlier answers."""

    Config = TracingConfig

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
        by_length, size = np.argsort(length), 2 * self.config.batch_size
        chances = np.empty(len(answers), np.float32)
        for first in range(0, len(start), size):
            chosen = by_length[first : first + size]
            steps = Steps(self.domain, answers, start[chosen], length[chosen])
            chances[steps.row] = self(steps).sigmoid().cpu().numpy()
        return chances
