"""The one scorer. Every metric is pooled over all the rows that it is given."""

import numpy as np

from benchmark.scoring.ranking import Ranking, auc
from edugraph_core.data import Answers, Domain, Floats, Ids
from edugraph_core.losses import log_loss

CALIBRATION_BINS = 10


def calibration_bins(chance: Floats) -> Ids:
    return np.minimum((chance * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)


def hits(correct: Floats, chance: Floats) -> Floats:
    return np.where(chance >= 0.5, correct, 1 - correct).astype(float)


def calibration_error(correct: Floats, chance: Floats) -> float:
    """The mean gap between predicted and observed rates, over equal-width bins of prediction."""
    bins = calibration_bins(chance)
    return float(np.abs(np.bincount(bins, chance - correct)).sum() / len(chance))


def score(correct: Floats, chance: Floats) -> dict[str, float]:
    chance = chance.astype(np.float64)
    return {
        "auc": auc(correct, chance),
        "acc": float(hits(correct, chance).mean()),
        "rmse": float(np.sqrt(np.mean((chance - correct) ** 2))),
        "log_loss": log_loss(correct, chance),
        "calibration": calibration_error(correct, chance),
        "scoring_rate": float(correct.mean(dtype=np.float64)),
    }


def doa_samples(
    mastery: Floats, answers: Answers, domain: Domain, student_weights: Floats | None = None
) -> Floats:
    """The degree of agreement, for each column of `student_weights`.

    `mastery` has the student's mastery for each skill of each answer. For a skill, DOA is the
    share of pairs of one right and one wrong answer to the same question in
    which the right student has the higher mastery. The result is the mean over skills with pairs.
    """
    answer, skill = domain.skills_of(answers.question)
    student, group = answers.student[answer], skill * domain.questions + answers.question[answer]
    ranking = Ranking(mastery, answers.correct[answer], group)
    first = np.flatnonzero(np.diff(ranking.groups // domain.questions, prepend=-1))
    wins, pairs = (np.add.reduceat(x, first) for x in ranking.count(student, student_weights))
    with np.errstate(invalid="ignore"):
        return (wins / np.maximum(pairs, 1)).sum(0) / (pairs > 0).sum(0)


def score_mastery(mastery: Floats, answers: Answers, domain: Domain) -> dict[str, float]:
    """From [2, links]: mastery of the skill, and the student's mean over all skills."""
    own, general = (doa_samples(row, answers, domain).item() for row in mastery)
    return {"doa": own, "doa_general": general}
