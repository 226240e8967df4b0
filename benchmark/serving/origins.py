"""What a saved model or a report was made from, so that only its like replaces it."""

import hashlib
import os
from pathlib import Path
from typing import Any

import numpy as np

from benchmark.data.catalog import DATASETS
from benchmark.data.cleaning import met_before
from benchmark.data.log import AnswerLog
from benchmark.data.readers.options import Reading
from benchmark.digests import digest


def origins_of(
    command: str, data: Any, reading: Reading, log: AnswerLog | None = None
) -> tuple[str, ...]:
    """Files are known by their paths and the rows chosen. A DataFrame has only its answers."""
    sources, found = data if isinstance(data, list | tuple) else [data], []
    if all(isinstance(source, str | Path) for source in sources):
        names = sorted(x if x in DATASETS else os.path.realpath(x) for x in sources)
        chosen = {column: sorted(map(str, wanted)) for column, wanted in reading.keep.items()}
        found.append(digest(names, chosen, reading.sheet))
    if log is not None:
        first = log.answers[~met_before(log.answers)]
        order = np.argsort(first.student * log.domain.questions + first.question)
        columns = first.student[order], first.question[order], first.correct[order]
        hashes = [hashlib.sha256(column.data).hexdigest() for column in columns]
        found.append(digest(log.student_ids, log.question_ids, hashes))
    return tuple(f"{command}:{each}" for each in found)
