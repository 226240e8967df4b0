"""The parameters, by variational EM. Each has a prior, so that a small class is enough."""

from dataclasses import dataclass

import numpy as np
from scipy.special import logit

from baselines.bifactor.evidence import Evidence
from baselines.bifactor.posterior import WEIGHTS, Parameters, Posterior, Residuals, bend
from edugraph_core.data import Domain, Floats, Mask
from edugraph_core.protocol import require

LOADING_SHARE, SPREAD_SHARE = 0.25, 0.5
"""Priors: a skill's loading and spread differ from the common ones by this share of them."""
RATE_STD, RETRY_STD, SKEW_STD = 0.3, 2.0, 0.25
RATE_VARIANCE, RATE_VARIANCE_STD = (0.05, 0.01), (0.03, 0.01)
"""Priors: how much students' rates differ, on a skill and on anything."""
MOST_SKEW = 0.6


@dataclass(frozen=True, kw_only=True)
class BifactorConfig:
    intercept_std: float = 1.0
    """Of a question's intercept, around that of others with its skills."""
    slope_std: float = 0.25
    """Of its slope, around 1."""
    repeats_as_one: bool = False
    """Whether all attempts at a question weigh as one answer, as in a log without order."""
    iterations: int = 100
    tolerance: float = 5e-4
    """It has converged once an iteration moves the training rows' chances by less, as an RMS."""

    def __post_init__(self) -> None:
        for name in ("intercept_std", "slope_std", "iterations", "tolerance"):
            require(0 < getattr(self, name) < np.inf, f"{name} must be above 0")


def starting_parameters(evidence: Evidence) -> Parameters:
    right, given = (evidence.by_question.sum(evidence.share * x) for x in (evidence.credit, 1))
    questions, skills = evidence.domain.questions, evidence.domain.skills
    return Parameters(
        intercept=logit((right + 1) / (given + 2), dtype=float),
        slope=np.ones(questions),
        dispersion=np.ones(questions),
        loading=np.ones(skills),
        spread=np.full(skills, 0.3),
        class_variance=np.ones(skills),
        common=np.array([1, 0.3, 1]),
        rate=np.zeros(2),
        rate_variance=np.array(RATE_VARIANCE),
        most_practice=np.array([each.now.max() for each in evidence.practice] or [0, 0], float),
        skew=np.zeros(1),
        retry=np.zeros(1),
    )


def estimate(evidence: Evidence, config: BifactorConfig) -> tuple[Parameters, Floats, bool]:
    """The parameters, the chance that they give each link, and whether they converged."""
    model, posterior = starting_parameters(evidence), Posterior(evidence)
    usual, before = UsualIntercepts(evidence.domain), posterior.refresh(model).chance
    answered = evidence.by_question.sum(evidence.share) > 0
    for iteration in range(config.iterations):
        residuals = posterior.residuals(model)
        if iteration and np.mean((residuals.chance - before) ** 2) < config.tolerance**2:
            return model, residuals.chance, True
        before = residuals.chance
        update_questions(model, evidence, residuals, usual(model.intercept, answered), config)
        model.slope = (model.slope / model.slope.mean()).clip(0.2, 3)
        _update_learning(model, posterior, residuals)
        _update_skew(model, posterior, residuals, iteration)
        posterior.refresh(model)
        _update_skills(model, posterior)
    return model, before, False


class UsualIntercepts:
    """The prior mean of each intercept: that of the questions with the same set of skills, drawn
    toward those skills' means, which are drawn toward the mean of all."""

    def __init__(self, domain: Domain) -> None:
        self.domain, self.sizes = domain, np.diff(domain.link_start)
        self.sets, numbers = domain.link_skill[domain.link_start[:-1]], dict[bytes, int]()
        for question in np.flatnonzero(self.sizes > 1):
            own = domain.link_skill[slice(*domain.link_start[question : question + 2])].tobytes()
            self.sets[question] = domain.skills + numbers.setdefault(own, len(numbers))

    def __call__(self, intercept: Floats, counted: Mask) -> Floats:
        question, skill = self.domain.link_question, self.domain.link_skill
        overall = intercept[counted].mean()
        above = np.bincount(skill, (counted * (intercept - overall))[question])
        of_skill = above / (np.bincount(skill, counted[question]) + 1)
        usual = overall + np.bincount(question, of_skill[skill]) / self.sizes
        above = np.bincount(self.sets, counted * (intercept - usual))
        return usual + (above / (np.bincount(self.sets, counted) + 3))[self.sets]


def update_questions(
    model: Parameters,
    evidence: Evidence,
    residuals: Residuals,
    usual: Floats,
    config: BifactorConfig,
) -> None:
    """One Newton step for each intercept and slope, and the dispersion by its moments."""

    def total(of_links: Floats) -> Floats:
        return evidence.by_question.sum(evidence.share * of_links)

    error, information, chance, (mean, variance) = residuals
    prior = config.intercept_std**-2
    step = (total(error) + prior * (usual - model.intercept)) / (total(information) + prior)
    model.intercept = model.intercept + step.clip(-1, 1)

    prior = config.slope_std**-2
    rise = total(error * mean) - total(information * variance) * model.slope
    curve = total(information * (mean**2 + variance))
    model.slope = model.slope + 0.7 * (rise + prior * (1 - model.slope)) / (curve + prior)

    # The mean of credit (1 - credit) is (1 - dispersion) p (1 - p), and 0 for right or wrong.
    if (between := total(evidence.credit * (1 - evidence.credit))).any():
        rise = chance * (1 - chance) * evidence.by_question.spread(model.slope)
        scatter = total((evidence.credit - chance) ** 2 + rise**2 * variance) + 0.1
        model.dispersion = (scatter / (scatter + between)).clip(0.02).astype(float)


def _update_learning(model: Parameters, posterior: Posterior, residuals: Residuals) -> None:
    """A rate rests on students who met one question at different points of their practice.

    Otherwise a test whose questions get harder would show a class that forgets.
    """
    evidence = posterior.evidence
    if not evidence.practice:
        return
    slope = evidence.by_question.spread(model.slope)
    error, information = (evidence.share * x for x in residuals[:2])
    for n, (practice, own) in enumerate(zip(evidence.practice, posterior.rates, strict=True)):
        usual = evidence.by_question.mean(practice.of_link, information)
        apart = slope * (practice.of_link - evidence.by_question.spread(usual))
        rise = error @ apart - model.rate[n] / RATE_STD**2
        step = 0.7 * rise / (information @ apart**2 + RATE_STD**-2)
        model.rate[n] += step
        model.intercept -= step * usual * model.slope

        now, prior = model.rate_variance[n], RATE_VARIANCE_STD[n] ** -2
        weight = (1 - own.variance / now).clip(0) / now
        pull = practice.groups.sum(residuals.error * slope * practice.centred)
        score = pull * own.variance / now + weight * own.mean
        rise = (score**2 - weight).sum() / 2 + prior * (RATE_VARIANCE[n] - now)
        step = 0.3 * rise / (weight @ weight / 2 + prior)
        model.rate_variance[n] = np.clip(now + step, max(0.7 * now, 1e-4), 1.5 * now)
    rise = error[evidence.retries].sum() - model.retry / RETRY_STD**2
    model.retry += (rise / (information[evidence.retries].sum() + RETRY_STD**-2)).clip(-1, 1) / 2


def _update_skew(
    model: Parameters, posterior: Posterior, residuals: Residuals, iteration: int
) -> None:
    """The students' scores give the gradient, and their scatter the curvature.

    The other parameters answer a step only slowly, so the steps shrink.
    """
    evidence = posterior.evidence
    slope = evidence.by_question.spread(model.slope)
    error = evidence.by_cell.sum(evidence.share * slope * residuals.error)
    information = evidence.by_cell.sum(evidence.share * slope**2 * residuals.information)
    nodes = posterior.u.nodes()
    bends = bend(nodes)
    away = nodes + model.skew * bends - posterior.bent.mean
    scores = np.bincount(evidence.student, WEIGHTS @ (bends * (error - information * away)))
    step = (scores.sum() - model.skew / SKEW_STD**2) / (scores @ scores + SKEW_STD**-2)
    model.skew = (model.skew + (step / (2 + iteration / 3)).clip(-0.1, 0.1)).clip(0, MOST_SKEW)


def _update_skills(model: Parameters, posterior: Posterior) -> None:
    """A step of Fisher scoring on how well the other answers foretell each cell's own."""
    skill = posterior.evidence.skill

    def by_skill(values: Floats) -> np.ndarray:
        return np.bincount(skill, values, len(model.loading))

    loading, spread = model.loading[skill], model.spread[skill]
    level = posterior.rest.mean / (1 + posterior.rest.variance)
    variance = posterior.rest.variance / (1 + posterior.rest.variance)
    weight = 1 / (spread + loading**2 * variance + posterior.own.variance)
    miss = posterior.own.mean - loading * level
    excess = (weight * miss) ** 2 - weight
    steps = {
        "loading": (
            weight * miss * level + loading * variance * excess,
            weight * level**2 + 2 * (weight * loading * variance) ** 2,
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
    model.class_variance = 1 / (by_skill(1 / posterior.own.variance) + 1)
