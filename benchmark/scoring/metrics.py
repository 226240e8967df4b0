"""The one scorer. Every metric is pooled over all the rows that it is given."""

import numpy as np
from scipy import sparse

from edugraph_core.data import Answers, Domain, Floats, Ids

CALIBRATION_BINS = 10


class Ranking:
    """Pairs of one right and one wrong answer within each group, sorted once by score.

    A pair is won if the right answer has the higher score, and a tie is half a win.
    """

    def __init__(self, score: Floats, correct: Floats, group: Ids | None = None) -> None:
        self.order = np.argsort(score) if group is None else np.lexsort((score, group))
        score, self.right = score[self.order], correct[self.order] == 1
        group = np.zeros(len(score), np.int64) if group is None else group[self.order]
        new_group = np.diff(group, prepend=-1) != 0
        new_level = new_group | np.append(True, score[1:] != score[:-1])
        self.level = np.cumsum(new_level) - 1
        """Rows of one group with equal scores share a level."""
        self.first_level = self.level[new_group]
        self.groups = group[new_group]

    def count(
        self, unit: Ids | None = None, weights: Floats | None = None
    ) -> tuple[Floats, Floats]:
        """Wins and pairs: [groups, samples]. Sample j counts row i `weights[unit[i], j]` times."""
        if unit is None or weights is None:
            unit, weights = np.zeros(len(self.order), np.int64), np.ones((1, 1))
        unit, shape = unit[self.order], (self.level[-1] + 1, len(weights))
        right, wrong = (
            sparse.coo_array((np.ones(side.sum()), (self.level[side], unit[side])), shape) @ weights
            for side in (self.right, ~self.right)
        )
        below = np.cumsum(wrong, axis=0) - wrong
        rights, wrongs, wins = (
            np.add.reduceat(x, self.first_level)
            for x in (right, wrong, right * (below + wrong / 2))
        )
        return wins - rights * below[self.first_level], rights * wrongs


def auc(correct: Floats, chance: Floats) -> float:
    """The area under the ROC curve; NaN if all answers are alike."""
    wins, pairs = Ranking(chance, correct).count()
    return wins.item() / pairs.item() if pairs.item() else np.nan


def log_loss(correct: Floats, chance: Floats) -> float:
    given = np.where(correct == 1, chance, 1 - chance.astype(np.float64))
    return float(-np.log(given.clip(1e-7)).mean())


def calibration_error(correct: Floats, chance: Floats) -> float:
    """The mean gap between predicted and observed rates, over equal-width bins of prediction."""
    bins = np.minimum((chance * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
    return float(np.abs(np.bincount(bins, chance - correct)).sum() / len(chance))


def score(correct: Floats, chance: Floats) -> dict[str, float]:
    chance = chance.astype(np.float64)
    return {
        "auc": auc(correct, chance),
        "acc": float(np.mean((chance >= 0.5) == correct)),
        "rmse": float(np.sqrt(np.mean((chance - correct) ** 2))),
        "log_loss": log_loss(correct, chance),
        "calibration": calibration_error(correct, chance),
        "scoring_rate": float(correct.mean(dtype=np.float64)),
    }


def doa_samples(
    mastery: Floats, answers: Answers, domain: Domain, student_weights: Floats | None = None
) -> Floats:
    """The degree of agreement, for each column of `student_weights`.

    For a skill, it is the share of pairs of one right and one wrong answer to the same question in
    which the right student has the higher mastery. The result is the mean over skills with pairs.
    """
    answer, skill = domain.skills_of(answers.question)
    student, group = answers.student[answer], skill * domain.questions + answers.question[answer]
    ranking = Ranking(mastery[student, skill], answers.correct[answer], group)
    first = np.flatnonzero(np.diff(ranking.groups // domain.questions, prepend=-1))
    wins, pairs = (np.add.reduceat(x, first) for x in ranking.count(student, student_weights))
    with np.errstate(invalid="ignore"):
        return (wins / np.maximum(pairs, 1)).sum(0) / (pairs > 0).sum(0)


def general(mastery: Floats) -> Floats:
    """Each student's mean mastery, on every skill: what general ability alone would say."""
    return np.broadcast_to(mastery.mean(1, keepdims=True, dtype=np.float64), mastery.shape)


def score_mastery(mastery: Floats, answers: Answers, domain: Domain) -> dict[str, float]:
    return {
        "doa": doa_samples(mastery, answers, domain).item(),
        "doa_general": doa_samples(general(mastery), answers, domain).item(),
    }
