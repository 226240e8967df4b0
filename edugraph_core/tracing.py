"""The base of gradient models that follow a student's answers in time."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from edugraph_core.data import Answers, Floats, positions
from edugraph_core.protocol import require
from edugraph_core.steps import Steps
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
