"""The Rasch and two-parameter logistic models, by marginal maximum likelihood."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit, log_softmax, logit

from baselines.psychometric.marginal import MarginalModel
from baselines.psychometric.patterns import Expected, Patterns
from edugraph_core.data import Floats, Ids
from edugraph_core.protocol import Estimate

ABILITY = np.linspace(-6, 6, 61)
"""The quadrature points of R's mirt."""
LARGEST = 15
"""A question that everyone gets right, or that parts a class perfectly, has no finite estimate."""


class RaschMML(MarginalModel):
    """p = s(theta + intercept), theta ~ N(0, variance). Values: the intercepts, the variance."""

    def start(self, patterns: Patterns) -> Floats:
        return np.append(logit((patterns.right + 0.5) / (patterns.answers + 1)), 1)

    def bounded(self, values: Floats) -> Floats:
        return np.append(values[:-1].clip(-LARGEST, LARGEST), values[-1].clip(1e-3, 100))

    def tables(self, values: Floats) -> tuple[Floats, Floats]:
        return values[:-1, None] + ABILITY, log_softmax(-(ABILITY**2) / 2 / values[-1])

    def improved(self, values: Floats, expected: Expected) -> Floats:
        """One Newton step for each intercept. The variance is that of the posteriors together."""
        error, curve = _error_and_curve(self.tables(values)[0], expected)
        step = (error.sum(1) / (curve.sum(1) + 1e-9)).clip(-1, 1)
        variance = np.average(ABILITY**2, weights=expected.students)
        return self.bounded(np.append(values[:-1] + step, variance))

    def design(self, values: Floats) -> tuple[Ids, Floats, Floats]:
        questions = self.domain.questions
        of_variance = ABILITY[None] ** 2 / 2 / values[-1] ** 2
        return np.arange(questions), np.ones((questions, len(ABILITY))), of_variance

    def free_parameters(self) -> int:
        return self.domain.questions + 1

    def estimates(self, skill_names: Sequence[str]) -> list[Estimate]:
        *intercepts, variance = zip(self.fitted["values"], self.fitted["errors"], strict=True)
        found = [Estimate(q, "intercept", *pair) for q, pair in enumerate(intercepts)]
        return [*found, Estimate(None, "ability variance", *variance)]


class TwoPLMML(MarginalModel):
    """p = s(slope theta + intercept), theta ~ N(0, 1). Values: the slopes, the intercepts."""

    def start(self, patterns: Patterns) -> Floats:
        rate = (patterns.right + 0.5) / (patterns.answers + 1)
        return np.append(np.ones_like(rate), logit(rate))

    def bounded(self, values: Floats) -> Floats:
        return values.clip(-LARGEST, LARGEST)

    def tables(self, values: Floats) -> tuple[Floats, Floats]:
        slope, intercept = values.reshape(2, -1, 1)
        return slope * ABILITY + intercept, log_softmax(-(ABILITY**2) / 2)

    def improved(self, values: Floats, expected: Expected) -> Floats:
        """One Newton step for each question."""
        error, curve = _error_and_curve(self.tables(values)[0], expected)
        of_slope, of_intercept = error @ ABILITY, error.sum(1)
        a, b, c = curve @ ABILITY**2 + 1e-6, curve @ ABILITY, curve.sum(1) + 1e-6
        step = np.stack([c * of_slope - b * of_intercept, a * of_intercept - b * of_slope])
        step /= a * c - b**2
        return self.bounded(values + (step / np.abs(step).max(0).clip(1)).ravel())

    def design(self, values: Floats) -> tuple[Ids, Floats, Floats]:
        questions = self.domain.questions
        moves = np.repeat([ABILITY, np.ones_like(ABILITY)], questions, axis=0)
        return np.tile(np.arange(questions), 2), moves, np.empty((0, len(ABILITY)))

    def free_parameters(self) -> int:
        return 2 * self.domain.questions

    def estimates(self, skill_names: Sequence[str]) -> list[Estimate]:
        pairs = np.stack([self.fitted["values"], self.fitted["errors"]], axis=1).reshape(2, -1, 2)
        return [
            Estimate(q, name, *pair)
            for name, own in zip(("slope", "intercept"), pairs, strict=True)
            for q, pair in enumerate(own)
        ]


def _error_and_curve(logits: Floats, expected: Expected) -> tuple[Floats, Floats]:
    chance = expit(logits)
    return expected.right - expected.given * chance, expected.given * chance * (1 - chance)
