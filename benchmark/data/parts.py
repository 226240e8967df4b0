"""What a split can make of a row."""

import numpy as np

from edugraph_core.data import Answers, Ids

TRAIN, VALIDATION, TEST = range(3)
UNUSED = -1
"""Left out of training by a train fraction."""
SUPPORT = -2
"""What a model is shown of a held-out student before it predicts their other answers."""


def runs_forward(answers: Answers, part: Ids) -> bool:
    """Whether each student's rows go from training to validation to test, and never back."""
    return not ((np.diff(part) < 0) & (np.diff(answers.student) == 0)).any()
