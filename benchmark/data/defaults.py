"""The rows and the split that a log gets, so that it does not leak."""

import numpy as np

from benchmark.data.catalog import Kind
from benchmark.data.cleaning import first_attempts, without_twins
from benchmark.data.log import AnswerLog
from benchmark.data.parts import TEST
from benchmark.data.splits import Split
from benchmark.messages import UserError, note
from benchmark.progress import working

TEST_ROW = "the file marks it as a test row"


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


def without_test_rows(log: AnswerLog) -> AnswerLog:
    """A kept model may be scored on the rows that a file marks as test rows, so it sees none."""
    if log.part is None:
        return log
    if (log.part == TEST).all():
        raise UserError(
            f"every row of {log.name} is marked as a test row, and those are left out; to use "
            "them, give --column split="
        )
    return log.keep(log.part != TEST, TEST_ROW)
