"""What the models fitted by marginal maximum likelihood share.

Each student is in one of some latent classes: a point on a grid of abilities, or a profile of
skills. A model gives the logit of each question in each class, [questions, classes], and the share
of each class. A student is predicted from their posterior over the classes.
"""

from abc import abstractmethod
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from scipy.special import expit

from baselines.psychometric.patterns import Expected, Patterns, maximise
from edugraph_core.axes import QUESTIONS, Axes
from edugraph_core.data import Answers, Domain, Floats, Ids
from edugraph_core.protocol import Estimate, Model, Validate, Weights, require

ROWS_AT_ONCE = 2_000_000
"""Predictions times classes."""


@dataclass(frozen=True, kw_only=True)
class MarginalConfig:
    tolerance: float = 1e-6
    """EM stops when a step moves no chance or share by more than this."""
    iterations: int = 2000

    def __post_init__(self) -> None:
        require(
            self.tolerance > 0 and self.iterations > 0, "tolerance and iterations must be above 0"
        )


class MarginalModel(Model):
    Config = MarginalConfig
    axes: ClassVar[Axes] = {"logits": (QUESTIONS, None)}

    def __init__(self, config: MarginalConfig, domain: Domain, train: Answers) -> None:
        self.config, self.domain, self.train = config, domain, train
        self.students = domain.students

    @abstractmethod
    def start(self, patterns: Patterns) -> Floats:
        """All parameters as one vector."""

    @abstractmethod
    def tables(self, values: Floats) -> tuple[Floats, Floats]:
        """Logits [questions, classes], and the log of each class's share."""

    @abstractmethod
    def improved(self, values: Floats, expected: Expected) -> Floats:
        """The M-step."""

    @abstractmethod
    def design(self, values: Floats) -> tuple[Ids, Floats, Floats]:
        """For standard errors: the question of each question parameter, how that parameter moves
        its logits [parameters, classes], and how each further one moves the log shares.
        """

    @abstractmethod
    def free_parameters(self) -> int: ...

    @abstractmethod
    def estimates(self, skill_names: Sequence[str]) -> list[Estimate]: ...

    @abstractmethod
    def bounded(self, values: Floats) -> Floats:
        """The nearest values that are allowed."""

    def fit(self, validate: Validate, device: str) -> None:
        self.patterns = patterns = Patterns(self.train, self.domain.questions)

        def step(values: Floats) -> tuple[Floats, float]:
            expected = patterns.expected(*self.tables(values))
            return self.improved(values, expected), expected.loglik

        values, loglik, self.converged = maximise(
            step, self.bounded, self.start(patterns), self.config.tolerance, self.config.iterations
        )
        logits, log_shares = self.tables(values)
        if not (answered := patterns.answers > 0).all():
            logits[~answered] = np.average(logits, axis=0, weights=answered)
        counts = np.array([loglik, self.free_parameters(), patterns.count.sum()])
        self.fitted = {"values": values, "logits": logits, "log_shares": log_shares, "fit": counts}
        validate(-loglik / len(self.train))

    def posterior(self, students: Ids) -> Floats:
        """[students, classes]."""
        patterns = Patterns(self.train, self.domain.questions, students)
        return patterns.posterior(self.fitted["logits"], self.fitted["log_shares"])

    def predict(self, answers: Answers) -> Floats:
        chances, found = expit(self.fitted["logits"]), np.empty(len(answers))
        order, size = np.argsort(answers.student, kind="stable"), ROWS_AT_ONCE // chances.shape[1]
        for rows in np.split(order, range(size, len(order), size)):
            students, place = np.unique(answers.student[rows], return_inverse=True)
            found[rows] = np.einsum(
                "ij,ij->i", self.posterior(students)[place], chances[answers.question[rows]]
            )
        return found.clip(0, 1)

    def statistics(self) -> dict[str, float]:
        loglik, parameters, students = self.fitted["fit"].tolist()
        return {
            "loglik": loglik,
            "parameters": int(parameters),
            "aic": 2 * parameters - 2 * loglik,
            "bic": float(np.log(students)) * parameters - 2 * loglik,
        }

    def weights(self) -> Weights:
        return self.fitted

    def load(self, weights: Weights) -> None:
        self.fitted = weights

    def state(self) -> Weights:
        """With the standard errors, which need the training answers and take a while."""
        if "errors" not in self.fitted:
            values = self.fitted["values"]
            logits, shares = self.tables(values)
            errors = self.patterns.standard_errors(logits, shares, *self.design(values))
            self.fitted["errors"] = errors
        return self.fitted

    def given(self, history: Answers, students: int) -> Self:
        model = copy(self)
        model.train, model.students = history, students
        return model
