"""From whatever a user calls their data to a log, and from that to one that does not leak."""

from pathlib import Path
from typing import Any

import numpy as np

from benchmark.data.catalog import DATASETS, LISTED, SPLITS
from benchmark.data.datasets import load_dataset
from benchmark.data.leaks import first_attempts, without_twins
from benchmark.data.log import AnswerLog
from benchmark.messages import UserError, choose, note
from benchmark.registry import Kind
from benchmark.userdata.options import Reading


def load_data(data: Any, reading: Reading) -> AnswerLog:
    """`data` is a log, a data set's name, a path or a DataFrame."""
    if isinstance(data, AnswerLog) or (isinstance(data, str) and data in DATASETS):
        if reading != Reading(remembered=reading.remembered):
            raise UserError("options for reading apply to a file or a DataFrame only")
        return data if isinstance(data, AnswerLog) else load_dataset(data)
    if isinstance(data, str) and not Path(data).exists():
        raise UserError(
            f"{data!r} is neither a file nor a data set; choose from: {', '.join(LISTED)}"
        )
    from benchmark.userdata.reader import read_user_data

    return read_user_data(data, reading)


def is_users(log: AnswerLog) -> bool:
    return bool(log.reading)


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


def announce(log: AnswerLog, purpose: str = "") -> None:
    """Say what will be used, and account for every row that will not."""
    note(f"{log.name}{purpose}: {len(log):,} answers from {log.domain.students:,} students")
    columns = [f"{role}={name}" for role, name in log.reading.get("columns", {}).items() if name]
    for line in [f"columns: {', '.join(columns)}"] * bool(columns) + log.account():
        note(f"  {line}")
