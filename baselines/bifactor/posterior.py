"""What a student's answers show about each skill, and how surely.

    logit of the credit on q, for each skill k of q = intercept_q + slope_q ability_k        (1)
    ability_k = u_k + skew bend(u_k) + learning                                              (2)
    u_k = loading_k g + d_k,    g ~ N(0, 1),    d_k ~ N(0, spread_k)                         (3)
    learning = sum, over practice on k and on anything, of rate x + r (x - mean x)           (4)

g is the student's level, and d_k their departure from it on the skill's questions. x is the
practice so far, and r ~ N(0, rate_variance) is how much faster than others this student learns.
Each cell's answers act as one normal observation of its u, which is refreshed until it settles.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from baselines.bifactor.evidence import Evidence
from edugraph_core.data import Floats, Ids

STEPS = 10
NODES, WEIGHTS = np.array([-(3**0.5), 0, 3**0.5]), np.array([1, 4, 1]) / 6
"""Gauss-Hermite quadrature for a standard normal."""


@dataclass
class Parameters:
    intercept: Floats
    slope: Floats
    dispersion: Floats
    """Each [questions]. Credit has the variance dispersion p (1 - p): 1 for right or wrong."""
    loading: Floats
    spread: Floats
    class_variance: Floats
    """Each [skills]. `class_variance` is the squared error of a skill's easiness."""
    common: Floats
    """The loading and the spread that skills have in common, and that spread's standard error."""
    rate: Floats
    rate_variance: Floats
    most_practice: Floats
    """Each [2]: on the skill, and on anything. `rate` counts up to the most that training saw."""
    skew: Floats
    retry: Floats
    """Each [1]. `retry` is what a retry straight after a miss adds to the logit."""

    def usual_learning(self, n: int, practice: Floats) -> Floats:
        return self.rate.item(n) * practice.clip(max=self.most_practice.item(n))


class Normal(NamedTuple):
    mean: Floats
    variance: Floats

    def nodes(self) -> Floats:
        """[nodes, ...]: `WEIGHTS @ f(nodes)` is the mean of f."""
        return self.mean + np.outer(NODES, np.sqrt(self.variance + 1e-9))


class Residuals(NamedTuple):
    """Each is [links]."""

    error: Floats
    """The credit less the expected one, weighted."""
    information: Floats
    """How quickly `error` falls as the logit rises."""
    chance: Floats
    ability: Normal


def bend(u: Floats) -> Floats:
    """It draws the low tail out. For a standard normal u it has no mean and no linear part."""
    return 0.36 - 0.45 * u - np.log1p(np.exp(-2 * u.clip(-30) - 2))


def bent(u: Normal, skew: Floats) -> tuple[Normal, Floats]:
    """Of u + skew bend(u): the normal with its moments, and its mean derivative."""
    if not skew.any():
        return u, np.ones_like(u.mean)
    nodes = u.nodes()
    values = nodes + skew * bend(nodes)
    mean = WEIGHTS @ values
    gain = (values[2] - values[0]) / (nodes[2] - nodes[0])
    return Normal(mean, WEIGHTS @ (values - mean) ** 2), gain


def damping(variance: Floats) -> Floats:
    """The mean of s(x) over a normal x is close to s(damping mean)."""
    return 1 / np.sqrt(1 + np.pi / 8 * variance)


class Posterior:
    """Of the students in `evidence`. It starts at the prior's mean, and `refresh` moves it."""

    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        cells, students = np.zeros(len(evidence.skill)), np.zeros(evidence.domain.students)
        self.level = Normal(students, students + 1)
        """[students]: of g."""
        self.u = self.bent = Normal(cells, cells)
        self.gain: Floats = cells + 1
        """[cells]: of u, and what `bent` gives for it."""
        self.own = self.rest = self.u
        """[cells], without priors: what its answers say of u, and the student's others of g."""
        self.rest_spread: Floats = cells
        """The part of `rest`'s variance that is the other skills' d, and not chance."""
        self.rates = [Normal(0 * practice.now, 0 * practice.now) for practice in evidence.practice]
        """Of each r."""

    @classmethod
    def settled(cls, evidence: Evidence, model: Parameters) -> "Posterior":
        """The steps are always as many, so that no student's result depends on the others."""
        posterior = cls(evidence)
        for _ in range(STEPS):
            posterior.refresh(model)
        return posterior

    def residuals(self, model: Parameters) -> Residuals:
        """Equation 1, averaged over the posterior."""
        evidence = self.evidence
        mean, variance = map(evidence.by_cell.spread, self.bent)
        for n, practice in enumerate(evidence.practice):
            mean += model.usual_learning(n, practice.of_link)
            mean += practice.groups.spread(self.rates[n].mean) * practice.centred
        slope = evidence.by_question.spread(model.slope)
        logit = evidence.by_question.spread(model.intercept) + slope * mean
        logit[evidence.retries] += model.retry
        damped = damping(slope**2 * variance)
        chance = 0.5 + 0.5 * np.tanh(damped * logit / 2)
        weight = evidence.weight / evidence.by_question.spread(model.dispersion)
        information = weight * damped * (chance * (1 - chance) + 1e-6)
        error = weight * (evidence.credit - chance)
        return Residuals(error, information, chance, Normal(mean, variance))

    def refresh(self, model: Parameters) -> Residuals:
        """One step for every student. It returns the residuals that it started from."""
        evidence, residuals = self.evidence, self.residuals(model)
        slope = evidence.by_question.spread(model.slope)
        self._refresh_rates(model, slope, residuals)

        slope *= evidence.by_cell.spread(self.gain)
        information = slope**2 * residuals.information
        told = slope * residuals.error + information * evidence.by_cell.spread(self.u.mean)
        precision = evidence.by_cell.sum(information).astype(float) + 1e-9
        self.own = Normal(evidence.by_cell.sum(told) / precision, 1 / precision)

        loading, spread = model.loading[evidence.skill], model.spread[evidence.skill]
        kept = 1 / (1 + spread * precision)  # of a cell's evidence, what its d leaves for g
        passed = evidence.by_cell.spread(loading * kept) * evidence.share
        to_level = passed * evidence.by_cell.spread(loading) * information
        level, rest = evidence.of_the_rest(passed * told)
        level_precision, rest_precision = evidence.of_the_rest(to_level)
        _, rest_spread = evidence.of_the_rest(to_level * evidence.by_cell.spread(1 - kept))
        rest_precision = rest_precision.clip(1e-9)
        self.level = Normal(level / (1 + level_precision), 1 / (1 + level_precision))
        self.rest = Normal(rest / rest_precision, 1 / rest_precision)
        self.rest_spread = rest_spread.clip(0) / rest_precision**2

        prior_mean = loading * rest / (1 + rest_precision)
        prior_variance = spread + loading**2 / (1 + rest_precision)
        variance = 1 / (1 / prior_variance + precision)
        mean = variance * (prior_mean / prior_variance + precision * self.own.mean)
        self.u = Normal(self.u.mean + (mean - self.u.mean).clip(-1, 1), variance)
        self.bent, self.gain = bent(self.u, model.skew)
        return residuals

    def _refresh_rates(self, model: Parameters, slope: Floats, residuals: Residuals) -> None:
        """The two rates explain much the same, so each takes part of its step."""
        for n, practice in enumerate(self.evidence.practice):
            mean, prior, lever = (
                self.rates[n].mean,
                model.rate_variance[n],
                slope * practice.centred,
            )
            variance = 1 / (1 / prior + practice.groups.sum(residuals.information * lever**2))
            step = variance * (practice.groups.sum(residuals.error * lever) - mean / prior)
            self.rates[n] = Normal(mean + 0.7 * step.clip(-1, 1), variance)

    def now(self, model: Parameters, student: Ids, skill: Ids) -> tuple[Normal, Normal]:
        """Of u and of learning, after each student's last answer. The skill may be unmet."""
        met, cell = self.evidence.find(student, skill)
        loading, (level, variance) = model.loading[skill], (x[student] for x in self.level)
        u = Normal(loading * level, loading**2 * variance + model.spread[skill])
        u.mean[met], u.variance[met] = self.u.mean[cell], self.u.variance[cell]
        mean, variance = np.zeros((2, len(student)))
        groups = (met, cell), (slice(None), student)
        for n, practice in enumerate(self.evidence.practice):
            (rows, group), own = groups[n], self.own_learning(n)
            mean[rows] += model.usual_learning(n, practice.now[group]) + own.mean[group]
            variance[rows] += own.variance[group]
        return u, Normal(mean, variance)

    def own_learning(self, n: int) -> Normal:
        """Of r (x - mean x) after the last answer, for each group of that kind of practice."""
        ahead = self.evidence.practice[n].now - self.evidence.practice[n].middle
        return Normal(self.rates[n].mean * ahead, self.rates[n].variance * ahead**2)
