"""How often each question is answered correctly."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit

from edugraph_core.data import Answers, Domain, Floats, positions
from edugraph_core.skill_graphs import skill_matrix

FIRST_SMOOTHING = 10.0


def skill_rates(domain: Domain, answers: Answers, smoothing: float) -> Floats:
    """[questions]: the mean rate of its skills, each smoothed toward the overall one."""
    skills, (right, count) = skill_matrix(domain), _counts(domain, answers)
    overall = (right.sum() + 1) / (count.sum() + 2)
    of_skill = (right @ skills + smoothing * overall) / (count @ skills + smoothing)
    return skills @ of_skill / skills.sum(1)


def question_rates(
    domain: Domain, answers: Answers, smoothing: float, prior: Floats | None = None
) -> Floats:
    """Smoothed toward `prior`, or its skills' rate, which is worth `smoothing` answers."""
    right, count = _counts(domain, answers)
    prior = skill_rates(domain, answers, smoothing) if prior is None else prior
    return (right + smoothing * prior) / (count + smoothing)


def first_rates(domain: Domain, answers: Answers) -> Floats:
    """Each question's rate as a student's first answer.

    It is smoothed toward the rate among all answers, shifted to fit first answers as a whole.
    """
    first = answers[positions(answers.student) == 0]
    usual = logit(question_rates(domain, answers, FIRST_SMOOTHING))
    shift = fitted_shift(usual[first.question], first.correct)
    return question_rates(domain, first, FIRST_SMOOTHING, expit(usual + shift))


def fitted_shift(logits: Floats, correct: Floats) -> float:
    """What to add to all `logits` to fit these outcomes, under a standard normal prior."""
    return float(brentq(lambda x: (correct - expit(logits + x)).sum() - x, -30, 30))


def _counts(domain: Domain, answers: Answers) -> tuple[Floats, Floats]:
    count = np.bincount(answers.question, minlength=domain.questions).astype(float)
    return np.bincount(answers.question, answers.correct, domain.questions).astype(float), count
