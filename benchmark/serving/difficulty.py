"""How hard a trained model finds each question."""

import numpy as np

from edugraph_core.data import Answers, Domain, Floats, Ids, Queries
from edugraph_core.protocol import Model

PAIRS_AT_MOST = 500_000
"""Difficulty is a mean over as many students as keeps the predictions under this."""


def difficulty_of(model: Model, domain: Domain, answers: Answers, tracing: bool) -> Floats:
    """The share of these students expected to get each question wrong; in tracing, at the start."""
    most = 1 if tracing else max(20, PAIRS_AT_MOST // domain.questions)
    students = np.sort(_evenly_by_share(answers, min(most, domain.students)))
    row, question = np.indices((len(students), domain.questions)).reshape(2, -1)
    seen = np.bincount(answers.student)[students]
    if not tracing and (few := model.given(answers.prefixes(students, seen), len(students))):
        model, students = few, np.arange(len(students))
    chance = (
        model.predict_ahead(answers, Queries(students[row], 0 * row, question))
        if tracing
        else model.predict(Answers.unanswered(students[row], question))
    )
    return 1 - chance.reshape(len(students), -1).mean(0, dtype=np.float64)


def _evenly_by_share(answers: Answers, count: int) -> Ids:
    """So many students, from the weakest to the strongest. Their questions' rates break ties."""
    given = np.bincount(answers.student)
    rate = np.bincount(answers.question, answers.correct) / np.bincount(answers.question).clip(1)
    met = np.bincount(answers.student, rate[answers.question] * (1 + answers.correct)).round(6)
    order = np.lexsort([met, (np.bincount(answers.student, answers.correct) / given).round(6)])
    return order[((np.arange(count) + 0.5) * len(order) / count).astype(int)]
