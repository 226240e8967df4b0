"""The reference models for diagnosis: Rasch, and Rasch with skills."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.special import expit

from baselines.reference.penalised import Blocks, PenalisedLogistic, Priors
from edugraph_core.data import Answers, Domain, Floats
from edugraph_core.linear.matrices import one_hot, sparse_matrix
from edugraph_core.protocol import LogRange, SearchSpace


@dataclass(frozen=True, kw_only=True)
class RaschConfig(Priors):
    student_std: float = 0.7


class Rasch(PenalisedLogistic):
    """One number for the student plus one for the question."""

    Config = RaschConfig
    students_own: ClassVar[tuple[str, ...]] = ("student",)
    search_space: ClassVar[SearchSpace] = {
        "student_std": LogRange(0.3, 2),
        "question_std": LogRange(0.3, 2),
    }

    def features(self, answers: Answers) -> Blocks:
        return {
            "student": one_hot(answers.student, self.domain.students),
            "question": one_hot(answers.question, self.domain.questions),
        }


@dataclass(frozen=True, kw_only=True)
class LogisticConfig(RaschConfig):
    skill_std: float = 0.7
    student_skill_std: float = 0.5


class Logistic(Rasch):
    """Rasch, plus a number for each skill and one for each student on each skill."""

    Config = LogisticConfig
    students_own = "student", "student_skill"
    search_space: ClassVar[SearchSpace] = {
        **Rasch.search_space,
        "student_skill_std": LogRange(0.15, 1),
    }

    def __init__(self, config: LogisticConfig, domain: Domain, train: Answers) -> None:
        super().__init__(config, domain, train)
        self.cells = np.unique(domain.cells_of(train)[1])

    def features(self, answers: Answers) -> Blocks:
        answer, cell = self.domain.cells_of(answers)
        column = np.searchsorted(self.cells[:-1], cell)
        seen = (self.cells[column] == cell).astype(float)
        return super().features(answers) | {
            "skill": self.skills[answers.question],
            "student_skill": sparse_matrix(seen, answer, column, (len(answers), len(self.cells))),
        }

    def mastery(self) -> Floats:
        """The chance on a question of the skill with no difficulty of its own."""
        student, skill, cell = (self.fitted[n] for n in ("student", "skill", "student_skill"))
        logits = student[:, None] * self.std["student_std"] + skill * self.std["skill_std"]
        logits.ravel()[self.cells] += cell * self.std["student_skill_std"]
        return expit(logits + self.fitted["intercept"])
