"""The files that a saved model is given: histories, and questions to predict."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from benchmark.data.catalog import DATASETS
from benchmark.data.defaults import without_test_rows
from benchmark.data.loading import announce, load_data
from benchmark.data.log import UNTAGGED, AnswerLog
from benchmark.data.readers.cells import read_cells
from benchmark.data.readers.header import with_header
from benchmark.data.readers.observed import Frame
from benchmark.data.readers.options import Reading, as_list
from benchmark.progress import working
from benchmark.serving.fitted import FittedModel


def read_as_saved(
    model: FittedModel, data: Any, reading: Reading, *, new_questions: bool = False
) -> AnswerLog:
    """Read as the model's own training file was, except where the user now says otherwise."""
    sources = as_list(data)
    if not any(isinstance(x, AnswerLog) or (isinstance(x, str) and x in DATASETS) for x in sources):
        reading = model.saved.about.remembered(reading)
        if new_questions:  # their marks and keys are not the saved ones either
            shown = {k: x for k, x in (reading.shown or {}).items() if k not in ("highest", "key")}
            reading = replace(reading, shown=shown)
    return without_test_rows(load_data(data, reading))


@working("observing the answers")
def observe_log(model: FittedModel, log: AnswerLog, reading: Reading) -> AnswerLog:
    if reading.skills is not None:
        model.vocabulary.require_same_skills(log.links())
    model.observe(log)
    if UNTAGGED not in model.vocabulary.skills:  # known questions keep their skills
        log = replace(log, notes=tuple(note for note in log.notes if UNTAGGED not in note))
    announce(log)
    return log


def read_queries(path: Path, reading: Reading, model: FittedModel) -> pd.DataFrame:
    """Its student and question, and its skills and times if it has them, under those names."""
    rows = with_header(read_cells(path, replace(reading, sheet=None))).rows
    own = model.saved.about.remembered(reading)
    frame = Frame(rows, replace(own, columns={**own.remembered, **reading.columns}))
    asked = pd.DataFrame({role: frame.ids(role) for role in ("student", "question")})
    if "skill" in frame.roles:
        asked["skill"] = frame.text("skill").array
    if "timestamp" in frame.roles:
        asked["timestamp"] = frame.timestamps()
    return asked
