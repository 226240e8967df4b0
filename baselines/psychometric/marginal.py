"""What the models fitted by marginal maximum likelihood share.

Each student is in one of some latent classes: a point on a grid of abilities, or a profile of
skills. A model gives the chance of each score on each question in each class, and the share of
each class. A student is predicted from their posterior over the classes.
"""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from scipy.special import expit, log_expit

from baselines.psychometric.categories import Categories, varied
from baselines.psychometric.information import Design, standard_errors
from baselines.psychometric.patterns import Counts, Patterns, Tables, maximise
from edugraph_core.axes import QUESTIONS, Axes
from edugraph_core.data import Answers, Domain, Floats, Ids
from edugraph_core.protocol import Estimate, Model, Validate, Weights, require

ROWS_AT_ONCE = 2_000_000
"""Predictions, or students, times classes."""
THIN, ENOUGH = 100, 200
"""A question has the whole prior up to the first number of answers, and none from the second."""


@dataclass(frozen=True, kw_only=True)
class MarginalConfig:
    tolerance: float = 1e-6
    """EM stops when a step moves no parameter by more than this."""
    iterations: int = 2000
    prior: float = 1.0
    """The weight of the prior on thinly answered questions. 0 is plain maximum likelihood."""

    def __post_init__(self) -> None:
        require(
            self.tolerance > 0 and self.iterations > 0, "tolerance and iterations must be above 0"
        )
        require(0 <= self.prior < np.inf, "prior must be 0 or more")


class MarginalModel(Model):
    """Its state has `logits`, those of the expected credit [questions, classes]. For a
    right-or-wrong question they say everything, and a new question is taken as one.
    """

    Config = MarginalConfig
    axes: ClassVar[Axes] = {"logits": (QUESTIONS, None)}
    partial_credit: ClassVar[bool] = False

    def __init__(self, config: MarginalConfig, domain: Domain, train: Answers) -> None:
        self.config, self.domain, self.train = config, domain, train
        self.students = domain.students

    @abstractmethod
    def start(self, counts: Floats) -> Floats:
        """All parameters as one vector, from the number of answers in each category."""

    @abstractmethod
    def tables(self, values: Floats) -> Tables: ...

    @abstractmethod
    def made_up(self, mean_credit: float) -> Counts:
        """The prior, as the answers of a few made-up students to typical questions."""

    @abstractmethod
    def improved(self, values: Floats, expected: Counts, tables: Tables) -> Floats:
        """The M-step. `tables` are those of `values`."""

    @abstractmethod
    def design(self, values: Floats, expected: Counts) -> Design: ...

    @abstractmethod
    def free_parameters(self) -> int: ...

    @abstractmethod
    def estimates(self, skill_names: Sequence[str]) -> list[Estimate]: ...

    @abstractmethod
    def bounded(self, values: Floats) -> Floats:
        """The nearest values that are allowed."""

    def penalty(self, values: Floats) -> float:
        """Minus the log of a prior that is part of the model's definition."""
        return 0.0

    def fit(self, validate: Validate, device: str) -> None:
        train, questions = self.train, self.domain.questions
        answers = np.bincount(train.question, minlength=questions)
        constant = ~varied(train, questions)
        weight = np.where(constant, 1, np.interp(answers, [THIN, ENOUGH], [1, 0]))
        weight *= self.config.prior
        self.categories = categories = (
            Categories.seen_in(train, constant | (weight > 0))
            if self.partial_credit
            else Categories.right_or_wrong(questions)
        )
        self.patterns = patterns = Patterns(train, categories)
        made_up = self.made_up(float(train.correct.sum(dtype=float) + 0.5) / (len(train) + 1))
        prior = Counts(
            made_up.answers * weight[categories.question, None],
            made_up.students * np.average(weight, weights=answers),
        )

        def step(values: Floats) -> tuple[Floats, float]:
            tables = self.tables(values)
            expected, loglik = patterns.expected(tables, prior)
            log_prior = sum(map(np.vdot, prior, tables)) - self.penalty(values)
            return self.improved(values, expected, tables), loglik + log_prior

        start = self.start(patterns.count @ patterns.matrix)
        values, self.converged = maximise(
            step, self.bounded, start, self.config.tolerance, self.config.iterations
        )
        tables = self.tables(values)
        self.expected, loglik = patterns.expected(tables, prior)
        logits = _logits(categories, tables.log_chances)
        logits[answers == 0] = np.average(logits, axis=0, weights=answers > 0)
        counts = np.array([loglik, self.free_parameters(), patterns.count.sum()])
        found = {"values": values, "logits": logits, "log_shares": tables.log_shares, "fit": counts}
        if self.partial_credit:
            found |= vars(categories) | {"log_chances": tables.log_chances}
        self.load(found)
        validate(-loglik / len(train))

    def load(self, weights: Weights) -> None:
        self.fitted, logits = weights, weights["logits"]
        log_chances = right_or_wrong(logits).reshape(-1, logits.shape[1])
        self.categories = Categories.right_or_wrong(len(logits))
        if self.partial_credit:
            own = Categories(weights["question"], weights["credit"])
            log_chances = np.vstack([weights["log_chances"], log_chances[2 * len(own.sizes) :]])
            self.categories = own.extended(len(logits))
        self.fitted_tables = Tables(log_chances, weights["log_shares"])
        self.expected_credit = expit(logits)
        """[questions, classes]."""

    def posterior(self, students: Ids) -> Floats:
        """[students, classes]."""
        return Patterns(self.train, self.categories, students).posterior(self.fitted_tables)

    def posteriors(self) -> Iterator[Floats]:
        """Those of all its students, some at a time."""
        size = ROWS_AT_ONCE // self.expected_credit.shape[1]
        parts = np.split(np.arange(self.students), range(size, self.students, size))
        return map(self.posterior, parts)

    def predict(self, answers: Answers) -> Floats:
        """The expected credit."""
        credit, found = self.expected_credit, np.empty(len(answers))
        order, size = np.argsort(answers.student, kind="stable"), ROWS_AT_ONCE // credit.shape[1]
        for rows in np.split(order, range(size, len(order), size)):
            students, place = np.unique(answers.student[rows], return_inverse=True)
            found[rows] = np.einsum(
                "ij,ij->i", self.posterior(students)[place], credit[answers.question[rows]]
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

    def parameter_count(self) -> int:
        return int(self.statistics()["parameters"])

    def weights(self) -> Weights:
        return self.fitted

    def state(self) -> Weights:
        """With the standard errors, which need the training answers and take a while."""
        if "errors" not in self.fitted:
            values = self.fitted["values"]
            self.fitted["errors"] = standard_errors(
                self.patterns,
                self.tables(values),
                self.expected.students.sum(),
                len(values),
                lambda: self.design(values, self.expected),
            )
        return self.fitted

    def given(self, history: Answers, students: int) -> Self:
        model = copy(self)
        model.train, model.students = history, students
        return model


def right_or_wrong(logits: Floats) -> Floats:
    """[questions, 2, classes]: the log chances of a wrong answer, and of a right one."""
    right = log_expit(logits)
    return np.stack([right - logits, right], axis=1)


def _logits(categories: Categories, log_chances: Floats) -> Floats:
    first = np.cumsum(categories.sizes) - categories.sizes
    chances, credit = np.exp(log_chances.clip(-700)), categories.credit[:, None]
    got, lost = (np.add.reduceat(chances * share, first) for share in (credit, 1 - credit))
    return np.log(got) - np.log(lost)
