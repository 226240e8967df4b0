"""Questions that are new to a trained model, put on its scale by a class's answers to them."""

from copy import deepcopy
from dataclasses import replace

import numpy as np

from baselines.bifactor.estimation import BifactorConfig, update_questions
from baselines.bifactor.evidence import Evidence
from baselines.bifactor.posterior import Parameters, Posterior
from edugraph_core.data import Floats

ROUNDS = 40
QUIZ_STD = 1.5
"""Prior: how much harder or easier the new questions are as a whole."""
LEVEL_STD, SKILL_STD = 1.0, 0.5
"""Priors: how far the class has moved since training, as a whole and on one skill."""


def equated(
    model: Parameters, evidence: Evidence, trained: int, config: BifactorConfig
) -> Parameters:
    """With the questions from `trained` on estimated, and every other parameter as it was.

    Only the trained questions say how far the class has moved. Without any, it has not.
    """
    domain, is_new = evidence.domain, np.arange(evidence.domain.questions) >= trained
    shared = evidence.answers[evidence.answers.question < trained]
    moved = _class_change(model, Evidence(domain, shared, config.repeats_as_one))[domain.link_skill]
    moved = np.bincount(domain.link_question, moved) / np.diff(domain.link_start)
    usual = model.intercept + model.slope * moved
    working, posterior = replace(deepcopy(model), intercept=usual), Posterior(evidence)
    answered = is_new & (evidence.by_question.sum(evidence.share) > 0)
    for _ in range(ROUNDS):
        posterior.refresh(working)
        quiz = (working.intercept - usual)[answered].sum()
        quiz /= answered.sum() + (config.intercept_std / QUIZ_STD) ** 2
        update_questions(working, evidence, posterior.residuals(working), usual + quiz, config)
        working.intercept = np.where(is_new, working.intercept, usual)
        working.slope = np.where(is_new, working.slope.clip(0.2, 3), model.slope)
        working.dispersion = np.where(is_new, working.dispersion, model.dispersion)

    # The scale is then only as sure as the mean of this many students.
    on_new = evidence.by_cell.mean(evidence.by_question.spread(is_new), evidence.weight)
    students = np.bincount(evidence.skill, minlength=domain.skills).clip(1)
    unsure = np.bincount(evidence.skill, on_new**2, domain.skills) / students**2
    return replace(
        working,
        intercept=np.where(is_new, working.intercept - working.slope * moved, model.intercept),
        class_variance=model.class_variance + unsure * (model.loading**2 + model.spread),
    )


def _class_change(model: Parameters, shared: Evidence) -> Floats:
    """[skills]: the class's mean u, from its answers to the trained questions."""
    posterior = Posterior.settled(shared, model)
    weight = 1 / (posterior.own.variance + (model.loading**2 + model.spread)[shared.skill])
    precision, told = (
        np.bincount(shared.skill, weight * x, len(model.spread)) for x in (1, posterior.own.mean)
    )
    kept = 1 / (1 + SKILL_STD**2 * precision)
    overall = kept @ told / (kept @ precision + LEVEL_STD**-2)
    return kept * (overall + SKILL_STD**2 * told)
