"""What a student's answers show about each skill, and how surely.

    logit of a right answer to q, for each skill k of q  =  ease_q + slope_q u_k
    u_k = loading_k g + d_k,    g ~ N(0, 1),    d_k ~ N(0, spread_k)

g is the student's overall level, and d_k their own departure from it on the skill's questions. A
*cell* is one student on one skill, and a *link* one skill of one answer. Each cell's answers act
as one normal observation of its u, refreshed until it settles (variational EM).
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from edugraph_core.data import Answers, Domain, Floats, positions

HALF_LIFE = 40
"""Where there is order, an answer's weight halves after this many later ones on its skill."""
ROUNDS = 30
VISITS = 60_000_000
"""A large log gets fewer rounds, and at least ten."""
EASE_STD, SLOPE_STD = 1.2, 0.25
"""Priors: of a question's ease around its skills' mean, and of its slope around 1."""
LOADING_SHARE, SPREAD_SHARE = 0.25, 0.5
"""Priors: a skill's loading and spread differ from the common ones by this share of them."""


@dataclass
class Parameters:
    ease: Floats
    slope: Floats
    """Each [questions]."""
    loading: Floats
    spread: Floats
    doubt: Floats
    """Each [skills]. `doubt` is the variance that a small class leaves in a skill's own ease."""
    common: Floats
    """The loading and the spread that skills have in common, and that spread's standard error."""


class Beliefs(NamedTuple):
    """Each is [cells]."""

    mean: Floats
    variance: Floats
    """Of u."""
    precision: Floats
    observed: Floats
    """What the cell's own answers say of u, and how precisely."""
    rest: Floats
    rest_precision: Floats
    """What the student's other answers say of g, without its prior."""
    rest_spread: Floats
    """The part of `rest`'s variance that is the other skills' d, and not chance."""


class Evidence:
    """Some students' answers, by cell."""

    def __init__(self, domain: Domain, answers: Answers, *, repeats_are_retries: bool) -> None:
        self.answer, cell = domain.cells_of(answers)
        cells, self.cell = np.unique(cell, return_inverse=True)
        self.student, self.skill = np.divmod(cells, domain.skills)
        self.question, self.correct = answers.question[self.answer], answers.correct[self.answer]
        self.answer_student = answers.student
        self.share = 1 / np.bincount(self.answer)[self.answer]
        self.weight = np.ones(len(cell))
        if domain.ordered:
            latest_first = np.argsort(self.cell, kind="stable")[::-1]
            self.weight[latest_first] = np.exp2(positions(self.cell[latest_first]) / -HALF_LIFE)
        if repeats_are_retries:  # all attempts at a question weigh as one
            pair = np.unique(
                answers.student * domain.questions + answers.question, return_inverse=True
            )[1]
            self.weight /= np.bincount(pair)[pair][self.answer]

    def start(self) -> Beliefs:
        return Beliefs(*np.zeros((7, len(self.skill))))

    def errors(self, model: Parameters, beliefs: Beliefs) -> tuple[Floats, Floats]:
        """For each link: its outcome less the expected one, and that outcome's variance."""
        slope = model.slope[self.question]
        damping = (1 + np.pi / 8 * slope**2 * beliefs.variance[self.cell]) ** -0.5
        chance = expit(damping * (model.ease[self.question] + slope * beliefs.mean[self.cell]))
        return self.weight * (self.correct - chance), self.weight * damping * chance * (1 - chance)

    def refreshed(self, model: Parameters, beliefs: Beliefs) -> Beliefs:
        error, variance = self.errors(model, beliefs)
        slope, loading, spread = (
            model.slope[self.question],
            model.loading[self.skill],
            model.spread[self.skill],
        )
        of_link = slope**2 * variance
        told = slope * error + of_link * beliefs.mean[self.cell]
        precision = np.bincount(self.cell, of_link) + 1e-9
        observed = np.bincount(self.cell, told) / precision

        passed = (loading / (1 + spread * precision))[self.cell] * self.share
        to_level = passed * loading[self.cell] * of_link
        own_share = (spread * precision / (1 + spread * precision))[self.cell]
        rest, rest_precision, rest_spread = map(
            self._of_the_rest, (passed * told, to_level, to_level * own_share)
        )
        rest_precision = rest_precision.clip(1e-9)

        prior_variance = spread + loading**2 / (1 + rest_precision)
        prior_mean = loading * rest / (1 + rest_precision)
        posterior = 1 / (1 / prior_variance + precision)
        mean = posterior * (prior_mean / prior_variance + precision * observed)
        mean = beliefs.mean + (mean - beliefs.mean).clip(-1, 1)
        return Beliefs(
            mean, posterior, precision, observed,
            rest / rest_precision, rest_precision, rest_spread.clip(0) / rest_precision**2,
        )  # fmt: skip

    def _of_the_rest(self, of_links: Floats) -> np.ndarray:
        """For each cell, the sum over those of its student's answers that are not on its skill."""
        of_answers = np.bincount(self.answer, of_links)
        whole = np.bincount(self.answer_student, of_answers)[self.student]
        return whole - np.bincount(self.cell, of_answers[self.answer])

    def settled(self, model: Parameters) -> Beliefs:
        beliefs = self.start()
        for _ in range(10):
            beliefs = self.refreshed(model, beliefs)
        return beliefs


def fit_posterior(domain: Domain, evidence: Evidence) -> Parameters:
    def by_question(values: Floats) -> np.ndarray:
        return np.bincount(evidence.question, evidence.share * values, domain.questions)

    rate = (by_question(evidence.correct) + 1) / (by_question(np.ones(1)) + 2)
    ones = np.ones(domain.skills)
    model = Parameters(
        logit(rate), np.ones_like(rate), ones, 0.3 * ones, ones, np.array([1, 0.3, 1])
    )
    beliefs = evidence.refreshed(model, evidence.start())
    for _ in range(int(np.clip(VISITS // len(evidence.cell), 10, ROUNDS))):
        error, variance = evidence.errors(model, beliefs)
        mean, unsure = beliefs.mean[evidence.cell], beliefs.variance[evidence.cell]
        pull = (_usual(domain, model.ease) - model.ease) / EASE_STD**2
        model.ease += ((by_question(error) + pull) / (by_question(variance) + EASE_STD**-2)).clip(
            -1, 1
        )
        rise = by_question(error * mean - variance * unsure * model.slope[evidence.question])
        curve = by_question(variance * (mean**2 + unsure)) + SLOPE_STD**-2
        model.slope += 0.7 * (rise + (1 - model.slope) / SLOPE_STD**2) / curve
        model.slope = (model.slope / model.slope.mean()).clip(0.2, 3)
        beliefs = evidence.refreshed(model, beliefs)
        _update_skills(model, evidence, beliefs)
    return model


def _usual(domain: Domain, ease: Floats) -> Floats:
    """For each question, the mean over its skills of their questions' shrunken mean ease."""
    questions = np.bincount(domain.link_skill, minlength=domain.skills)
    of_skill = np.bincount(
        domain.link_skill, ease[domain.link_question] - ease.mean(), domain.skills
    )
    of_skill = ease.mean() + of_skill / (questions + 1)
    return np.bincount(domain.link_question, of_skill[domain.link_skill]) / np.diff(
        domain.link_start
    )


def _update_skills(model: Parameters, evidence: Evidence, beliefs: Beliefs) -> None:
    """A step of Fisher scoring on how well the other answers foretell each cell's own."""

    def by_skill(values: Floats) -> np.ndarray:
        return np.bincount(evidence.skill, values, len(model.loading))

    loading, spread = model.loading[evidence.skill], model.spread[evidence.skill]
    unsure = 1 / (1 + beliefs.rest_precision)
    level = beliefs.rest * beliefs.rest_precision * unsure
    weight = 1 / (spread + loading**2 * unsure + 1 / beliefs.precision)
    miss = beliefs.observed - loading * level
    excess = (weight * miss) ** 2 - weight
    steps = {
        "loading": (
            weight * miss * level + loading * unsure * excess,
            weight * level**2 + 2 * (weight * loading * unsure) ** 2,
            LOADING_SHARE,
            0.1,
        ),
        "spread": (excess / 2, weight**2 / 2, SPREAD_SHARE, 1e-3),
    }
    for place, (name, (rise, curve, share, least)) in enumerate(steps.items()):
        now, information = getattr(model, name), by_skill(curve) + 1e-9
        alone = now + by_skill(rise) / information
        between = (share * model.common[place]) ** 2
        common = np.clip(np.average(alone, weights=1 / (between + 1 / information)), least, 16)
        best = common + (alone - common) * between / (between + 1 / information)
        model.common[place] += (common - model.common[place]) / 2
        setattr(model, name, (now + best.clip(least, 16)) / 2)
    model.common[2] = (weight @ weight / 2) ** -0.5
    model.doubt = 1 / (by_skill(beliefs.precision) + 1)
