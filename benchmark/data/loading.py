"""From whatever a user calls their data to a log."""

import os
from typing import Any

import pandas as pd

from benchmark.data.catalog import DATASETS, LISTED
from benchmark.data.datasets import load_dataset
from benchmark.data.further_columns import SOURCES
from benchmark.data.log import AnswerLog
from benchmark.data.readers.options import Reading, as_list
from benchmark.messages import UserError, listed, note
from benchmark.progress import working

SHOWN = 100
"""So many of the columns that were taken as questions are named. `inspect --json` has them all."""


def load_data(data: Any, reading: Reading) -> AnswerLog:
    """`data` is a log or a data set's name, or one or several paths or DataFrames."""
    sources = as_list(data)
    for source in sources:
        if isinstance(source, AnswerLog) or (isinstance(source, str) and source in DATASETS):
            if len(sources) > 1:
                raise UserError("only files and DataFrames can be joined, and no data set or log")
            if reading.skills is not None or reading.key is not None or reading != Reading():
                raise UserError("options for reading apply to a file or a DataFrame only")
            return source if isinstance(source, AnswerLog) else load_dataset(source)
        if isinstance(source, str) and not os.path.exists(source):  # noqa: PTH110 (Path may raise)
            raise UserError(
                f"{source!r} is neither a file nor a data set; choose from: {', '.join(LISTED)}"
            )
    from benchmark.data.readers.reader import read_user_data

    with working("reading the data"):
        log = read_user_data(data, reading)
    SOURCES[log] = data.copy(deep=False) if isinstance(data, pd.DataFrame) else data, reading
    return log


def is_users(log: AnswerLog) -> bool:
    return bool(log.reading)


def announce(log: AnswerLog, purpose: str = "") -> None:
    """Say what will be used, and account for every row that will not."""
    note(f"{log.name}{purpose}: {len(log):,} answers from {log.domain.students:,} students")
    columns = [f"{role}={name}" for role, name in log.reading.get("columns", {}).items() if name]
    read = f"format: {log.format}" + f"; columns: {', '.join(columns)}" * bool(columns)
    lines = [read] if log.format else []
    lines += [f"questions: {listed(log.question_columns, SHOWN)}"] if log.question_columns else []
    for line in lines + log.account():
        note(f"  {line}")
