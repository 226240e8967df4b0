"""From beliefs about skills to intervals, standings and reliabilities."""

from dataclasses import fields, replace
from functools import cached_property

import numpy as np
from scipy.special import expit, ndtri

from benchmark.serving.posterior import Evidence, Parameters
from edugraph_core.data import Answers, Domain, Floats, Ids
from edugraph_core.protocol import Weights

INTERVAL = 0.9
SURE = 0.9
"""A standing needs this chance, or more, that the student departs from their level in that way."""
CLEAR_SPREAD = 2.0
"""Skills differ if their common spread lies this many standard errors above 0."""
TELLING = 0.2
"""A departure can be told where it makes up this share, or more, of a cell's variance."""
GRID = np.linspace(-12, 12, 97)


class Certainty:
    """For [students, skills], from the saved parameters and these students' answers alone."""

    def __init__(self, state: Weights, domain: Domain, answers: Answers, *, retries: bool) -> None:
        self.domain, self.model = domain, _widened(state, domain)
        self.evidence = Evidence(domain, answers, repeats_are_retries=retries)
        # A small class leaves the spread itself in doubt.
        self.cautious = replace(self.model, spread=self.model.spread + self.model.common[2] / 2)
        self.beliefs = self.evidence.settled(self.cautious)
        self.cells = self.evidence.student, self.evidence.skill

    def intervals(self) -> tuple[Floats, Floats]:
        """Of the share of the skill's questions that the student is expected to get right."""
        model, beliefs = self.cautious, self.beliefs
        loading, spread = (x[self.evidence.skill] for x in (model.loading, model.spread))
        own = loading**2 / (spread + 1 / beliefs.precision)
        cells = np.bincount(self.evidence.student)
        precision, told = (
            np.bincount(self.evidence.student, x, self.domain.students) / cells
            for x in (
                beliefs.rest_precision + own,
                beliefs.rest * beliefs.rest_precision + own * beliefs.observed / loading,
            )
        )
        mean = np.outer(told / (1 + precision), model.loading)
        variance = np.outer(1 / (1 + precision), model.loading**2) + model.spread
        mean[self.cells], variance[self.cells] = beliefs.mean, beliefs.variance
        half = ndtri((1 + INTERVAL) / 2) * np.sqrt(variance + model.doubt)
        return self.shares(mean - half), self.shares(mean + half)

    def shares(self, level: Floats) -> Floats:
        question, skill = self.domain.link_question, self.domain.link_skill
        curves = np.zeros((self.domain.skills, len(GRID)))
        np.add.at(
            curves,
            skill,
            expit(self.model.ease[question, None] + np.outer(self.model.slope[question], GRID)),
        )
        curves /= np.bincount(skill, minlength=len(curves)).clip(1)[:, None]
        return np.column_stack(
            [np.interp(u, GRID, curve) for u, curve in zip(level.T, curves, strict=True)]
        )

    @cached_property
    def departures(self) -> tuple[Floats, Floats]:
        """Each cell against the student's other answers: a z-score, and its share that is real."""
        beliefs = self.beliefs
        loading, spread = (x[self.evidence.skill] for x in (self.model.loading, self.model.spread))
        whole = spread + 1 / beliefs.precision + loading**2 / beliefs.rest_precision
        real = (spread + loading**2 * beliefs.rest_spread) / whole
        score = (beliefs.observed - loading * beliefs.rest) / np.sqrt(whole)
        return score, np.where(beliefs.rest_precision > 1e-6, real, 0)

    @property
    def tells_skills_apart(self) -> bool:
        _, spread, error = self.model.common
        return bool(spread > CLEAR_SPREAD * error and (self.departures[1] >= TELLING).mean() > 0.02)

    def standings(self) -> Ids:
        """-1 for below, 1 for above, and 0 where nothing stands out."""
        found = np.zeros((self.domain.students, self.domain.skills), np.int64)
        if self.tells_skills_apart:
            score, real = self.departures
            sure = (np.abs(score) * np.sqrt(real / (1 - real)) >= ndtri(SURE)) & (real >= TELLING)
            share = np.bincount(self.evidence.cell, self.evidence.correct) / np.bincount(
                self.evidence.cell
            )
            found[self.cells] = sure * np.where(score > 0, share > 0, -1 * (share < 1))
        return found

    def reliabilities(self) -> Floats:
        """For each skill: how much of the variance in what its own answers show is real."""
        skill, skills = self.evidence.skill, self.domain.skills
        signal = (self.model.loading**2 + self.model.spread)[skill] * self.beliefs.precision
        students = np.bincount(skill, minlength=skills)
        return np.bincount(skill, signal / (1 + signal), skills) / np.where(
            students, students, np.nan
        )


def _widened(state: Weights, domain: Domain) -> Parameters:
    """A question or skill that is new to the model is a typical one."""
    sizes = dict.fromkeys(("ease", "slope"), domain.questions) | {"common": 3}
    names = [field.name for field in fields(Parameters)]
    arrays = {n: state[f"posterior/{n}"] for n in names}
    return Parameters(
        *(np.pad(x, (0, sizes.get(n, domain.skills) - len(x)), "mean") for n, x in arrays.items())
    )
