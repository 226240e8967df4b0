"""The rows and the split that a log gets, so that it does not leak."""

import numpy as np

from benchmark.data.catalog import Kind
from benchmark.data.cleaning import first_attempts, without_twins
from benchmark.data.log import AnswerLog
from benchmark.data.splits import Split
from benchmark.messages import UserError, note
from benchmark.progress import working


@working("removing leaks")
def sealed(log: AnswerLog, kind: Kind) -> AnswerLog:
    """One of each pair of twins and, for diagnosis models, first attempts only."""
    log = without_twins(log)
    return first_attempts(log) if kind == "diagnosis" else log


def honest_split(log: AnswerLog, kind: Kind, chosen: Split) -> Split:
    if chosen.name:
        return chosen
    if log.part is not None and not chosen.folds:
        return chosen.named("given")
    if kind == "tracing":
        return chosen.named("student")
    if log.domain.ordered and chosen.folds:
        note("folds of a student's answers train on later ones too; --split future does not")
    return chosen.named("future" if log.domain.ordered and not chosen.folds else "random")


def require_both_outcomes(log: AnswerLog) -> None:
    if np.ptp(log.answers.correct) == 0:
        outcome = "right" if log.answers.correct[0] else "wrong"
        raise UserError(f"every answer in {log.name} is {outcome}, so there is nothing to learn")
