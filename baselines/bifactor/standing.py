"""Whether a skill stands out from a student's level, and whether a test could show it."""

import numpy as np
from scipy.special import ndtri

from baselines.bifactor.posterior import Parameters, Posterior
from edugraph_core.data import Floats, Ids

SURE = 0.9
"""A standing needs this chance, or more, that the student departs from their level in that way."""
CLEAR_SPREAD = 2.0
"""Skills differ if their common spread lies this many standard errors above 0."""
TELLING = 0.2
"""A departure can be told where it makes up this share, or more, of a cell's variance."""


def standings(model: Parameters, posterior: Posterior) -> Ids | None:
    """[cells]: -1 for below, 1 for above, or 0. None if the answers cannot tell skills apart.

    Each cell's own answers are set against the student's other answers.
    """
    evidence, own, rest = posterior.evidence, posterior.own, posterior.rest
    loading, spread = model.loading[evidence.skill], model.spread[evidence.skill]
    departure = own.mean - loading * rest.mean
    variance = spread + own.variance + loading**2 * rest.variance
    if evidence.practice:
        departure += posterior.own_learning(0).mean
    real = (spread + loading**2 * posterior.rest_spread) / variance * (rest.variance < 1e6)
    real = real.clip(max=0.999)
    _, common, error = model.common
    if common <= CLEAR_SPREAD * error or (real >= TELLING).mean() <= 0.02:
        return None
    sure = np.abs(departure) * np.sqrt(real / (1 - real) / variance) >= ndtri(SURE)
    share = evidence.by_cell.mean(evidence.credit, np.ones_like(evidence.credit))
    return (sure & (real >= TELLING)) * np.where(departure > 0, share > 0, -1 * (share < 1))


def reliabilities(model: Parameters, posterior: Posterior) -> Floats:
    """[skills]: how much of the variance in what a skill's own answers show is real."""
    skill, skills = posterior.evidence.skill, len(model.loading)
    signal = (model.loading**2 + model.spread)[skill]
    real = np.bincount(skill, signal / (signal + posterior.own.variance), skills)
    students = np.bincount(skill, minlength=skills)
    return real / np.where(students, students, np.nan)
