"""AUC, and the score that picks an epoch. Unlike the other metrics, they can change a run."""

import numpy as np
from scipy import sparse

from edugraph_core.data import Floats, Ids
from edugraph_core.losses import log_loss


class Ranking:
    """Pairs of one right and one wrong answer within each group, sorted once by score.

    A pair is won if the right answer has the higher score, and a tie is half a win. An answer with
    partial credit is that share of a right one, and for the rest a wrong one.
    """

    def __init__(self, score: Floats, correct: Floats, group: Ids | None = None) -> None:
        self.order = np.argsort(score) if group is None else np.lexsort((score, group))
        score, self.right = score[self.order], correct[self.order].astype(float)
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
            sparse.coo_array((share[rows], (self.level[rows], unit[rows])), shape) @ weights
            for share, rows in ((self.right, self.right > 0), (1 - self.right, self.right < 1))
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


def validation_score(correct: Floats, chance: Floats) -> float:
    """AUC or, where all answers are alike, the negated log loss."""
    area = auc(correct, chance)
    return -log_loss(correct, chance) if np.isnan(area) else area
