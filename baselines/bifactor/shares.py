"""From ability to mastery: the share of a skill's marks that a student is expected to get."""

import numpy as np
from scipy.special import expit

from baselines.bifactor.posterior import Normal, Parameters, bend, bent
from edugraph_core.data import Domain, Floats, Ids

GRID = np.linspace(-12, 12, 97)
NODES, WEIGHTS = np.polynomial.hermite_e.hermegauss(5)


class Shares:
    """Each skill's characteristic curve, on the questions that the model was trained on.

    Later questions count only for a skill that has no others.
    """

    def __init__(self, model: Parameters, domain: Domain, trained: int) -> None:
        self.model = model
        is_trained = domain.link_question < trained
        has_trained = np.bincount(domain.link_skill, is_trained, domain.skills) > 0
        used = is_trained | ~has_trained[domain.link_skill]
        question, skill = domain.link_question[used], domain.link_skill[used]
        intercept, slope = model.intercept[question], model.slope[question]
        sums = [np.bincount(skill, expit(intercept + slope * x), domain.skills) for x in GRID]
        self.curves = np.array(sums) / np.bincount(skill, minlength=domain.skills).clip(1)
        """[grid, skills]."""

    def at(self, skill: Ids, ability: Floats) -> Floats:
        place = (ability.clip(GRID[0], GRID[-1] - 1e-9) - GRID[0]) / (GRID[1] - GRID[0])
        below = place.astype(np.int64)
        low, high = self.curves[below, skill], self.curves[below + 1, skill]
        return low + (place - below) * (high - low)

    def mean(self, skill: Ids, u: Normal, learning: Normal) -> Floats:
        ability, _ = bent(u, self.model.skew)
        mean, deviation = (
            ability.mean + learning.mean,
            np.sqrt(ability.variance + learning.variance),
        )
        shares = [self.at(skill, mean + node * deviation) for node in NODES]
        return WEIGHTS @ shares / WEIGHTS.sum()

    def quantile(self, skill: Ids, u: Normal, learning: Normal, z: float) -> Floats:
        """At `z` standard deviations, with what a small class leaves unknown of the skill."""
        middle, end = (
            x + self.model.skew * bend(x) for x in (u.mean, u.mean + z * np.sqrt(u.variance))
        )
        others = learning.variance + self.model.class_variance[skill]
        reach = np.sign(z) * np.sqrt((end - middle) ** 2 + z**2 * others)
        return self.at(skill, middle + learning.mean + reach)
