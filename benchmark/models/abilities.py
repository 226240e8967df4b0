"""Whether a model really does what it declares about new students and saving."""

from dataclasses import replace

import numpy as np

from edugraph_core.data import Answers, Floats, Queries
from edugraph_core.predictor import Predictor
from edugraph_core.protocol import Model

STUDENTS = 4
LONGEST = 200


def moved(expected: Floats, found: Floats, cause: str, tolerance: float = 1e-5) -> str:
    gap = np.abs(expected - found).max()
    return "" if gap <= tolerance else f"{cause} moved a prediction by {gap:.2g}"


def restoring_fault(model: Model, restored: Predictor, train: Answers) -> str:
    """What goes wrong when a trained model is restored without its training rows, or "".

    Some students return under other numbers, together and alone. A model with parameters for each
    student fits those afresh, so only another kind must also predict as it did when trained.
    """
    students = np.unique(train.student)[-STUDENTS:]
    seen = np.bincount(train.student)[students]
    seen = seen.clip(max=LONGEST) if restored.tracing else seen
    question = train.question[np.linspace(0, len(train) - 1, len(students)).astype(int)]
    history = train.prefixes(students, seen)
    together = restored(history, Queries(np.arange(len(students)), seen, question))
    first = Queries(np.zeros(1, np.int64), seen[:1], question[:1])
    alone = restored(history[history.student == 0], first)
    if fault := moved(together[:1], alone, "meeting other students too", 1e-3):
        return fault
    if restored.tracing:
        whole = train.prefixes(students, seen, question)
        whole = replace(whole, student=students[whole.student])
        trained = model.predict(whole)[np.cumsum(seen + 1) - 1]
    elif model.weights().keys() <= restored.state.keys():
        trained = model.predict(Answers.unanswered(students, question))
    else:
        return ""
    return moved(trained, together, "restoring it without its training rows", 1e-4)
