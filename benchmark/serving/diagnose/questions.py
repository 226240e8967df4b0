"""How each question behaved, and whether it deserves a look."""

import numpy as np
import pandas as pd

from edugraph_core.data import Answers, Floats

FEWEST, PLENTY = 5, 20
"""A flag needs `PLENTY` students or, in a smaller class, half of them and `FEWEST` at least."""
FLAGS = (
    "everyone got it right",
    "no one got it right",
    "strong students miss it more often; check the key",
)


def question_checks(answers: Answers, questions: int) -> pd.DataFrame:
    """Each question's correlation with its students' share right on the others, and a flag.

    A negative one is flagged if it lies 0.8 standard errors under 0, and 2.3 under the median's.
    """
    student, correct = answers.student, answers.correct.astype(float)
    others = np.bincount(student)[student] - 1
    rest = (np.bincount(student, correct)[student] - correct) / others.clip(1)

    def total(values: Floats) -> np.ndarray:
        return np.bincount(answers.question, values * (others > 0), questions)

    count = total(np.ones(len(answers)))
    x, y = (v - (total(v) / count.clip(1))[answers.question] for v in (correct, rest))
    spread = np.sqrt(total(x * x) * total(y * y))
    correlation = total(x * y) / np.where((spread > 1e-9) & (count > 2), spread, np.nan)

    given, right = (np.bincount(answers.question, v, questions) for v in (None, correct))
    fisher, sureness = np.arctanh(correlation.clip(-0.999, 0.999)), np.sqrt((count - 3).clip(0))
    usual = pd.Series(fisher[count >= FEWEST]).dropna().median()
    backwards = (fisher * sureness < -0.8) & ((fisher - usual) * sureness < -2.3)
    enough = given >= np.clip((student.max() + 1) / 2, FEWEST, PLENTY)
    found = [enough & each for each in (right == given, right == 0, backwards)]
    return pd.DataFrame(
        {"discrimination": correlation.round(4), "flag": np.select(found, FLAGS, "")}
    )
