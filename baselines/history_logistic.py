"""The reference model for tracing."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy import sparse

from baselines.regression import Priors, Regression
from edugraph_core.data import Answers
from edugraph_core.history import earlier_sums
from edugraph_core.matrices import one_hot, sparse_matrix
from edugraph_core.protocol import LogRange, SearchSpace


@dataclass(frozen=True, kw_only=True)
class HistoryConfig(Priors):
    skill_std: float = 0.5
    history_std: float = 1.0
    skill_history_std: float = 0.2


class HistoryLogistic(Regression):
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

    def features(self, answers: Answers) -> dict[str, sparse.csr_array]:
        size, skills = len(answers), self.domain.skills
        answer, skill = self.domain.skills_of(answers.question)
        outcomes = np.stack([answers.correct, 1 - answers.correct], axis=1)
        overall = np.log1p(earlier_sums(answers.student, outcomes))
        on_skill = np.log1p(
            earlier_sums(answers.student[answer] * skills + skill, outcomes[answer])
        )
        on_skill /= np.bincount(answer)[answer, None]
        by_skill = [sparse_matrix(counts, answer, skill, (size, skills)) for counts in on_skill.T]
        shared = np.column_stack([overall, *(block.sum(1) for block in by_skill)])
        return {
            "question": one_hot(answers.question, self.domain.questions),
            "skill": self.skills[answers.question],
            "history": sparse.csr_array(shared),
            "skill_history": sparse.hstack(by_skill, format="csr"),
        }
