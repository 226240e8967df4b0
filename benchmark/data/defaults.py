"""The rows and the split that a log gets, so that it does not leak."""

import numpy as np

from benchmark.data.catalog import SPLITS
from benchmark.data.leaks import first_attempts, without_twins
from benchmark.data.log import AnswerLog
from benchmark.messages import UserError, choose
from benchmark.registry import Kind


def sealed(log: AnswerLog, kind: Kind) -> AnswerLog:
    """One of each pair of twins and, for diagnosis models, first attempts only."""
    log = without_twins(log)
    return first_attempts(log) if kind == "diagnosis" else log


def honest_split(log: AnswerLog, kind: Kind, chosen: str | None = None) -> str:
    if chosen is not None:
        return choose(chosen, SPLITS, "split")
    if log.part is not None:
        return "given"
    return "student" if kind == "tracing" else "future" if log.domain.ordered else "random"


def require_both_outcomes(log: AnswerLog) -> None:
    if np.ptp(log.answers.correct) == 0:
        outcome = "right" if log.answers.correct[0] else "wrong"
        raise UserError(f"every answer in {log.name} is {outcome}, so there is nothing to learn")
