"""A transductive model: one that needs its training rows in order to predict."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmark.data.log import AnswerLog
from benchmark.messages import UserError
from benchmark.serving.fitted import FittedModel, Known, Links
from benchmark.serving.saved import SavedModel
from edugraph_core.data import Answers, Floats, Queries
from edugraph_core.protocol import Model


class TransductiveModel(FittedModel):
    """A model that cannot do without its training rows. It knows their students, and no others."""

    def __init__(
        self, saved: SavedModel, origins: tuple[str, ...], model: Model, log: AnswerLog, why: str
    ) -> None:
        super().__init__(saved, origins)
        super().observe(log)
        self._remembers = False
        self.model, self.why = model, f"{saved.about.model} {why}"

    @property
    def trained(self) -> Model:
        return self.model

    @property
    def can_be_saved(self) -> bool:
        return False

    def observe(self, answers: pd.DataFrame | AnswerLog) -> None:
        raise UserError(f"{self.why}; fit it again with these answers")

    def update(self, answers: pd.DataFrame | AnswerLog) -> FittedModel:
        raise UserError(f"{self.why}; fit it again with these answers")

    def forget(self, students: Iterable[Any]) -> None:
        raise UserError(f"{self.why}; fit it again without these students")

    def save(self, folder: str | Path, *, overwrite: bool = False) -> None:
        raise UserError(f"{self.why}, so it cannot be saved")

    def _knowing(self, known: Known, questions: list[str], links: Links) -> Known:
        for question in (name for name in questions if name not in known.vocabulary.number):
            raise UserError(f"{self.why}, and was not trained on question {question!r}")
        return known

    def _chances(
        self, known: Known, names: Sequence[str], history: Answers, asked: Queries
    ) -> Floats:
        if known.predictor.tracing:
            return self.trained.predict_ahead(history, asked)
        student = pd.Index(self.students).get_indexer(names)[asked.student]
        whole = np.bincount(history.student, minlength=len(names))[asked.student]
        if (student < 0).any() or (asked.seen != whole).any():
            raise UserError(f"{self.why}; it knows only its own students, after their last answer")
        return self.trained.predict(Answers.unanswered(student, asked.question)).astype(np.float64)
