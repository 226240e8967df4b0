"""The reference model for tracing."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy import sparse
from scipy.special import expit

from baselines.reference.penalised import Blocks, PenalisedLogistic, Priors
from edugraph_core.data import Answers, Asked, Floats, Ids, positions
from edugraph_core.linear.matrices import one_hot, sparse_matrix
from edugraph_core.protocol import LogRange, SearchSpace
from edugraph_core.sequences.history import Earlier


@dataclass(frozen=True, kw_only=True)
class HistoryConfig(Priors):
    skill_std: float = 0.5
    history_std: float = 1.0
    skill_history_std: float = 0.2


class HistoryLogistic(PenalisedLogistic):
    """The question, its skills, and log counts of the student's earlier right and wrong answers.

    The counts are taken overall and on the skill; those on the skill have a shared weight and a
    weight for each skill.
    """

    Config = HistoryConfig
    search_space: ClassVar[SearchSpace] = {
        "question_std": LogRange(0.3, 2),
        "skill_std": LogRange(0.1, 2),
        "skill_history_std": LogRange(0.03, 1),
    }

    def features(self, answers: Answers, asked: Asked | None = None) -> Blocks:
        """Of the answers themselves, or of other questions after some of them."""
        skills, question = self.domain.skills, (answers if asked is None else asked).question
        answer, skill = self.domain.skills_of(question)
        overall, counts = self._earlier(answers, asked, answer, skill)
        counts /= np.bincount(answer)[answer, None]
        right, wrong = (sparse_matrix(x, answer, skill, (len(question), skills)) for x in counts.T)
        shared = np.column_stack([overall, right.sum(1), wrong.sum(1)])
        return {
            "question": one_hot(question, self.domain.questions),
            "skill": self.skills[question],
            "history": sparse.csr_array(shared),
            "skill_history/right": right,
            "skill_history/wrong": wrong,
        }

    def _earlier(
        self, answers: Answers, asked: Asked | None, answer: Ids, skill: Ids
    ) -> tuple[Floats, Floats]:
        """Log counts of right and wrong: overall for each question, and on each link's skill."""
        row, cell = self.domain.cells_of(answers)
        place, outcomes = (
            positions(answers.student),
            np.stack([answers.correct, 1 - answers.correct], axis=1),
        )
        at = None if asked is None else (asked.student, asked.seen)
        overall = np.log1p(Earlier(answers.student, place, at).sums(outcomes))
        at = at and (at[0][answer] * self.domain.skills + skill, at[1][answer])
        return overall, np.log1p(Earlier(cell, place[row], at).sums(outcomes[row]))

    def predict_ahead(self, history: Answers, asked: Asked) -> Floats:
        return expit(self.logits(self.features(history, asked)))
