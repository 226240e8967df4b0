"""The base of the reference models that are logistic regressions."""

import warnings
from abc import abstractmethod
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from edugraph_core.data import Answers, Domain, Floats
from edugraph_core.protocol import Model, Validate, Weights, require
from edugraph_core.skill_graphs import skill_matrix


@dataclass(frozen=True, kw_only=True)
class Priors:
    question_std: float = 0.7
    """Each `std` is that of a normal prior on a group of weights: an L2 penalty."""

    def __post_init__(self) -> None:
        require(all(0 < std < np.inf for std in vars(self).values()), "each std must be above 0")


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
