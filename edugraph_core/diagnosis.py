"""The base of gradient models that predict one student-question pair at a time."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from edugraph_core.data import Answers, Floats
from edugraph_core.training import GradientModel

PREDICTION_BATCH = 16_384
MIN_STEPS = 16
"""On small data the batch shrinks, so that an epoch still has this many updates."""
CACHED_ROWS = 1_000_000
"""Past this many training rows, reading them in a random order takes longer than training."""


class Pairs(NamedTuple):
    student: Tensor
    question: Tensor
    row: Tensor | None = None
    """In training, which training rows these are, so that a graph can leave their edges out."""


class DiagnosisModel(GradientModel):
    """Subclasses define `forward(pairs: Pairs)`: from ids [batch] to logits [batch]."""

    def batches(self) -> Iterator[tuple[Pairs, Tensor]]:
        train = self.train_answers
        size = min(self.config.batch_size, -(-len(train) // MIN_STEPS))
        order = _shuffled(len(train), size)
        columns = [
            torch.from_numpy(column[order.numpy()])
            for column in (train.student, train.question, train.correct)
        ]
        parts = [column.to(self.device).split(size) for column in (*columns, order)]
        for student, question, correct, row in zip(*parts, strict=True):
            yield Pairs(student, question, row), correct

    def own_losses(self) -> Iterator[Tensor]:
        outcomes = self.tensor(self.train_answers.correct).split(PREDICTION_BATCH)
        for pairs, correct in zip(self._pairs(self.train_answers), outcomes, strict=True):
            yield binary_cross_entropy_with_logits(self(pairs), correct, reduction="sum")

    @torch.no_grad()
    def predict(self, answers: Answers) -> Floats:
        self.eval()
        return torch.cat([self(pairs) for pairs in self._pairs(answers)]).sigmoid().cpu().numpy()

    def _pairs(self, answers: Answers) -> Iterator[Pairs]:
        students, questions = (
            torch.tensor(column, device=self.device).split(PREDICTION_BATCH)
            for column in (answers.student, answers.question)
        )
        return map(Pairs, students, questions)


def _shuffled(rows: int, batch_size: int) -> Tensor:
    """A random order. A large log's rows are dealt out, and keep their order within a batch."""
    batches = -(-rows // batch_size)
    if rows <= CACHED_ROWS or batches > 256:
        return torch.randperm(rows)
    dealt = torch.randint(batches, (rows,), dtype=torch.uint8)
    return torch.from_numpy(np.argsort(dealt.numpy(), kind="stable"))
