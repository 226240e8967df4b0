"""Item response models of partial credit, by marginal maximum likelihood.

A question's categories are numbered k = 0, 1, ... by rank, and theta ~ N(0, 1).
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit, log_expit, log_softmax

from baselines.psychometric.levels import LEVEL, LevelModel
from edugraph_core.data import Floats, positions
from edugraph_core.protocol import Estimate

NARROWEST = 1e-4
"""The least gap between two thresholds."""


class PartialCreditModel(LevelModel):
    partial_credit = True

    def names(self, categories: int) -> list[str]:
        return ["a1", *(f"d{k}" for k in range(1, categories))]

    def estimates(self, skill_names: Sequence[str]) -> list[Estimate]:
        """With each category's credit, where they are not in equal steps from none to full."""
        question, credit = self.categories.question, self.categories.credit
        rank = positions(question)
        uneven = np.abs(credit - rank / (self.categories.sizes[question] - 1)) > 1e-4
        return super().estimates(skill_names) + [
            Estimate(int(question[n]), f"credit{rank[n]}", credit[n])
            for n in np.flatnonzero(np.isin(question, question[uneven]))
        ]


class GRMMML(PartialCreditModel):
    """The graded response model (Samejima 1969): P(category >= k) = s(a1 theta + d_k)."""

    def first(self, counts: Floats) -> Floats:
        below = counts.cumsum(1)[:, :-1]
        return np.insert(np.log(counts.sum(1, keepdims=True) / below - 1), 0, 1, axis=1)

    def allowed(self, own: Floats) -> Floats:
        """Thresholds fall."""
        own, gaps = super().allowed(own), NARROWEST * np.arange(own.shape[1] - 1)
        own[:, 1:] = np.minimum.accumulate(own[:, 1:] + gaps, axis=1) - gaps
        return own

    def log_chances(self, own: Floats) -> Floats:
        """s(x) - s(y) = s(x) s(-y) (1 - exp(y - x)), which loses no digits in the tails."""
        logits = own[:, :1, None] * LEVEL + own[:, 1:, None]
        at_least, found = log_expit(logits), np.zeros((*own.shape, len(LEVEL)))
        found[:, 1:] += at_least
        found[:, :-1] += at_least - logits
        found[:, 1:-1] += np.log(-np.expm1(np.diff(own[:, 1:])))[:, :, None]
        return found

    def scores(self, own: Floats, chances: Floats) -> Floats:
        at_least = expit(own[:, :1, None] * LEVEL + own[:, 1:, None])
        of_gap = np.pad(1 / np.expm1(-np.diff(own[:, 1:])), ((0, 0), (1, 1)))[:, :, None]
        found, k = np.zeros((*own.shape, *chances.shape[1:])), np.arange(1, own.shape[1])
        found[:, k, k] = 1 - at_least + of_gap[:, 1:]
        found[:, k, k - 1] = -at_least - of_gap[:, :-1]
        found[:, 0] = found.sum(1) * LEVEL
        return found


class GPCMMML(PartialCreditModel):
    """The generalised partial credit model (Muraki 1992): P(category k) is proportional to
    exp(k a1 theta + d_k), with d_0 = 0.
    """

    def first(self, counts: Floats) -> Floats:
        own = np.log(counts / counts[:, :1])
        own[:, 0] = (counts.shape[1] - 1) ** -0.5
        return own

    def largest(self, parameters: int) -> Floats:
        """d_k is a sum of k steps."""
        return super().largest(parameters) * np.arange(parameters).clip(1)

    def log_chances(self, own: Floats) -> Floats:
        logits = own[:, :1, None] * np.outer(np.arange(own.shape[1]), LEVEL)
        logits[:, 1:] += own[:, 1:, None]
        return log_softmax(logits, axis=1)

    def scores(self, own: Floats, chances: Floats) -> Floats:
        k = np.arange(own.shape[1])
        found = np.eye(len(k))[:, :, None] - chances[:, :, None]
        found[:, 0] = (k[:, None] - (k @ chances)[:, None]) * LEVEL
        return found
