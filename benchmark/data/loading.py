"""From whatever a user calls their data to a log."""

import os
from typing import Any

from benchmark.data.catalog import DATASETS, LISTED
from benchmark.data.datasets import load_dataset
from benchmark.data.log import AnswerLog
from benchmark.data.readers.options import Reading
from benchmark.messages import UserError, note
from benchmark.progress import working


def load_data(data: Any, reading: Reading) -> AnswerLog:
    """`data` is a log, a data set's name, a path or a DataFrame."""
    if isinstance(data, AnswerLog) or (isinstance(data, str) and data in DATASETS):
        if reading != Reading(remembered=reading.remembered):
            raise UserError("options for reading apply to a file or a DataFrame only")
        return data if isinstance(data, AnswerLog) else load_dataset(data)
    if isinstance(data, str) and not os.path.exists(data):  # noqa: PTH110 (Path may raise)
        raise UserError(
            f"{data!r} is neither a file nor a data set; choose from: {', '.join(LISTED)}"
        )
    from benchmark.data.readers.reader import read_user_data

    with working("reading the data"):
        return read_user_data(data, reading)


def is_users(log: AnswerLog) -> bool:
    return bool(log.reading)


def announce(log: AnswerLog, purpose: str = "") -> None:
    """Say what will be used, and account for every row that will not."""
    note(f"{log.name}{purpose}: {len(log):,} answers from {log.domain.students:,} students")
    columns = [f"{role}={name}" for role, name in log.reading.get("columns", {}).items() if name]
    read = f"format: {log.format}" + f"; columns: {', '.join(columns)}" * bool(columns)
    for line in [read] * bool(log.format) + log.account():
        note(f"  {line}")
