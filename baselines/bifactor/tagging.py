"""Questions whose answers follow another skill than their own."""

import numpy as np
from scipy import sparse

from baselines.bifactor.posterior import Parameters, Posterior
from edugraph_core.data import Floats, Ids

FEWEST_ANSWERS = 50
LOG_ODDS = 4.0
"""Another skill must make a question's answers this much likelier, as a log."""


def likelier_skills(model: Parameters, posterior: Posterior) -> Ids:
    """[questions]: the skill that clearly foretells its answers better than its own do, or -1.

    The log-likelihood ratio is taken to second order. A question's own answers are taken out of
    its own skills' departures first.
    """
    evidence, domain = posterior.evidence, posterior.evidence.domain
    question, student = evidence.answers.question, evidence.answers.student
    departure = (
        posterior.u.mean - model.loading[evidence.skill] * posterior.level.mean[evidence.student]
    )
    residuals, slope = posterior.residuals(model), evidence.by_question.spread(model.slope)
    error, information = slope * residuals.error, slope**2 * residuals.information

    # One Newton step takes an answer out of its cell's departure, and out of its own error.
    cell_variance = 1 / (1 / model.spread[evidence.skill] + 1 / posterior.own.variance)
    unseen = error / (1 - evidence.by_cell.spread(posterior.u.variance) * information).clip(0.1)
    without = evidence.by_cell.spread(departure) - evidence.by_cell.spread(cell_variance) * error
    miss, weight, own = (
        evidence.by_answer.sum(evidence.share * x) for x in (unseen, information, without)
    )

    checked = np.bincount(question, minlength=domain.questions) >= FEWEST_ANSWERS
    rows, shape = checked[question], (domain.students, domain.skills)
    departures = sparse.csr_array((departure, (evidence.student, evidence.skill)), shape)

    def by_question(values: Floats) -> sparse.csr_array:
        places = question[rows], student[rows]
        return sparse.csr_array((values[rows], places), (domain.questions, domain.students))

    gain = by_question(miss + weight * own) @ departures
    gain -= by_question(weight / 2) @ departures**2
    loss = np.bincount(question, miss * own + weight * own**2 / 2, domain.questions)
    ones = np.ones(domain.links)
    gain -= gain * sparse.csr_array((ones, (domain.link_question, domain.link_skill)), gain.shape)
    best, skill = gain.max(axis=1).toarray(), gain.argmax(axis=1)
    return np.where((best > LOG_ODDS) & (best - loss > LOG_ODDS), skill, -1)
