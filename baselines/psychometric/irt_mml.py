"""Item response models of right and wrong, by marginal maximum likelihood."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit, log_expit, log_softmax

from baselines.psychometric.information import Design
from baselines.psychometric.levels import LEVEL, LevelModel
from baselines.psychometric.marginal import right_or_wrong
from baselines.psychometric.patterns import Counts, Tables
from edugraph_core.data import Floats
from edugraph_core.protocol import Estimate


class RaschMML(LevelModel):
    """p = s(theta + intercept), theta ~ N(0, variance). The variance is the last value."""

    def names(self, categories: int) -> list[str]:
        return ["intercept"]

    def first(self, counts: Floats) -> Floats:
        return np.diff(np.log(counts))

    def log_chances(self, own: Floats) -> Floats:
        return right_or_wrong(LEVEL + own)

    def scores(self, own: Floats, chances: Floats) -> Floats:
        return _residuals(chances[:, 1])[:, None]

    def log_shares(self, values: Floats) -> Floats:
        return log_softmax(-(LEVEL**2) / 2 / values[-1])

    def free_parameters(self) -> int:
        return super().free_parameters() + 1

    def bounded(self, values: Floats) -> Floats:
        return np.append(super().bounded(values[:-1]), values[-1].clip(1e-3, 100))

    def improved(self, values: Floats, expected: Counts, tables: Tables) -> Floats:
        """The variance is that of the posteriors together."""
        variance = np.average(LEVEL**2, weights=expected.students)
        return self.bounded(np.append(super().improved(values[:-1], expected, tables), variance))

    def design(self, values: Floats, expected: Counts) -> Design:
        of_variance = LEVEL[None] ** 2 / 2 / values[-1] ** 2
        return super().design(values, expected)._replace(share_scores=of_variance)

    def estimates(self, skill_names: Sequence[str]) -> list[Estimate]:
        variance = self.fitted["values"][-1], self.fitted["errors"][-1]
        return [*super().estimates(skill_names), Estimate(None, "ability variance", *variance)]


class TwoPLMML(LevelModel):
    """p = s(slope theta + intercept), theta ~ N(0, 1)."""

    def names(self, categories: int) -> list[str]:
        return ["slope", "intercept"]

    def first(self, counts: Floats) -> Floats:
        return np.insert(np.diff(np.log(counts)), 0, 1, axis=1)

    def log_chances(self, own: Floats) -> Floats:
        return right_or_wrong(own[:, :1] * LEVEL + own[:, 1:])

    def scores(self, own: Floats, chances: Floats) -> Floats:
        residuals = _residuals(chances[:, 1])
        return np.stack([residuals * LEVEL, residuals], axis=1)


class ThreePLMML(LevelModel):
    """p = g + (1 - g) s(a1 theta + d), theta ~ N(0, 1), logit(g) ~ N(-1.4, 0.5^2)."""

    centre, precision = np.array([0, 0, -1.4]), np.array([0, 0, 1 / 0.5**2])

    def names(self, categories: int) -> list[str]:
        return ["a1", "d", "logit(g)"]

    def first(self, counts: Floats) -> Floats:
        wrong, right = counts.T
        known = (right - np.exp(self.centre[2]) * wrong).clip(right / 4)
        intercept = np.log(known / (wrong + right - known))
        return np.column_stack(np.broadcast_arrays(1.0, intercept, self.centre[2]))

    def log_chances(self, own: Floats) -> Floats:
        slope, intercept, guess = own.T[:, :, None]
        known, guess = expit(logit := slope * LEVEL + intercept), expit(guess)
        wrong = np.log1p(-guess) + log_expit(-logit)
        return np.stack([wrong, np.log(guess + (1 - guess) * known)], axis=1)

    def scores(self, own: Floats, chances: Floats) -> Floats:
        """A right answer's are a wrong one's, times minus the odds against it."""
        slope, intercept, guess = own.T[:, :, None]
        known = expit(slope * LEVEL + intercept)
        wrong = -np.stack(np.broadcast_arrays(known * LEVEL, known, expit(guess)), axis=1)
        return np.stack([wrong, -wrong * (chances[:, :1] / chances[:, 1:])], axis=2)


def _residuals(chance: Floats) -> Floats:
    """[questions, 2, levels]: those of a wrong answer, and of a right one."""
    return np.array([[0], [1]]) - chance[:, None]
