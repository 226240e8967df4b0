"""Plain models that any published one ought to beat."""

import warnings
from abc import abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from edugraph_core.data import Answers, Domain, Floats
from edugraph_core.history import earlier_sums
from edugraph_core.matrices import one_hot, sparse_matrix
from edugraph_core.protocol import LogRange, Model, SearchSpace, Validate, Weights, require
from edugraph_core.skill_graphs import skill_matrix


@dataclass(frozen=True, kw_only=True)
class QuestionMeanConfig:
    smoothing: float = 5.0
    """How many answers the backed-off rate is worth."""

    def __post_init__(self) -> None:
        require(self.smoothing > 0, "smoothing must be above 0")


class QuestionMean(Model):
    """The question's training rate, smoothed toward its skills' rate. It ignores the student."""

    Config = QuestionMeanConfig
    search_space: ClassVar[SearchSpace] = {"smoothing": LogRange(0.5, 50)}

    def __init__(self, config: QuestionMeanConfig, domain: Domain, train: Answers) -> None:
        self.smoothing, self.domain, self.train = config.smoothing, domain, train

    def fit(self, validate: Validate, device: str) -> None:
        train, skills = self.train, skill_matrix(self.domain)
        right = np.bincount(train.question, train.correct, self.domain.questions)
        count = np.bincount(train.question, minlength=self.domain.questions)
        overall = (right.sum() + 1) / (count.sum() + 2)
        of_skill = (right @ skills + self.smoothing * overall) / (count @ skills + self.smoothing)
        prior = skills @ of_skill / skills.sum(1)
        self.rate = (right + self.smoothing * prior) / (count + self.smoothing)
        validate(log_loss(train.correct, self.predict(train)))

    def predict(self, answers: Answers) -> Floats:
        return self.rate[answers.question]

    def weights(self) -> Weights:
        return {"rate": self.rate}

    def load(self, weights: Weights) -> None:
        self.rate = weights["rate"]


@dataclass(frozen=True, kw_only=True)
class Priors:
    question_std: float = 0.7
    """Each `std` is that of a normal prior on a group of weights: an L2 penalty."""

    def __post_init__(self) -> None:
        require(all(0 < std < np.inf for std in vars(self).values()), "each std must be above 0")


@dataclass(frozen=True, kw_only=True)
class RaschConfig(Priors):
    student_std: float = 0.7


class Regression(Model):
    """Logistic regression with a unit penalty, on features scaled by their prior's deviation."""

    def __init__(self, config: Priors, domain: Domain, train: Answers) -> None:
        self.std, self.domain, self.train = vars(config), domain, train
        self.skills = skill_matrix(domain)

    @abstractmethod
    def features(self, answers: Answers) -> dict[str, sparse.csr_array]:
        """Blocks of columns, by the name of their prior."""

    def design(self, answers: Answers) -> sparse.csr_array:
        blocks = [block * self.std[f"{name}_std"] for name, block in self.features(answers).items()]
        return sparse.hstack(blocks, format="csr")

    def fit(self, validate: Validate, device: str) -> None:
        design = self.design(self.train)
        with warnings.catch_warnings():  # the line search ends at the limit of precision
            warnings.simplefilter("ignore", ConvergenceWarning)
            fitted = LogisticRegression(solver="newton-cg", tol=1e-6).fit(
                design, self.train.correct
            )
        self.load({"coefficients": fitted.coef_[0], "intercept": fitted.intercept_})
        validate(log_loss(self.train.correct, fitted.predict_proba(design)))

    def predict(self, answers: Answers) -> Floats:
        return expit(self.design(answers) @ self.fitted["coefficients"] + self.fitted["intercept"])

    def weights(self) -> Weights:
        return self.fitted

    def load(self, weights: Weights) -> None:
        self.fitted = weights


class Rasch(Regression):
    """One number for the student plus one for the question."""

    Config = RaschConfig
    search_space: ClassVar[SearchSpace] = {
        "student_std": LogRange(0.3, 2),
        "question_std": LogRange(0.3, 2),
    }

    def features(self, answers: Answers) -> dict[str, sparse.csr_array]:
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
    search_space: ClassVar[SearchSpace] = {
        **Rasch.search_space,
        "student_skill_std": LogRange(0.15, 1),
    }

    def __init__(self, config: LogisticConfig, domain: Domain, train: Answers) -> None:
        super().__init__(config, domain, train)
        self.cells = np.unique(domain.cells_of(train)[1])

    def features(self, answers: Answers) -> dict[str, sparse.csr_array]:
        answer, cell = self.domain.cells_of(answers)
        column = np.searchsorted(self.cells[:-1], cell)
        seen = (self.cells[column] == cell).astype(float)
        return super().features(answers) | {
            "skill": self.skills[answers.question],
            "student_skill": sparse_matrix(seen, answer, column, (len(answers), len(self.cells))),
        }

    def mastery(self) -> Floats:
        """The chance on a question of the skill with no difficulty of its own."""
        domain = self.domain
        edges = np.cumsum([domain.students, domain.questions, domain.skills])
        student, _, skill, cell = np.split(self.fitted["coefficients"], edges)
        logits = student[:, None] * self.std["student_std"] + skill * self.std["skill_std"]
        logits.ravel()[self.cells] += cell * self.std["student_skill_std"]
        return expit(logits + self.fitted["intercept"])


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
