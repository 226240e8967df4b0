"""`check --quick`: a long run stands in the record a second time, stopped after a few epochs."""

from collections.abc import Sequence

import pandas as pd

from benchmark.models import registry
from benchmark.runs.result import Result
from benchmark.studies.record import CELL, Record

FILE = "numbers/first-epochs.csv"
LIMIT = "first_epochs"
RUN = [*CELL, "seed"]
SECONDS = 1
"""A run keeps as many epochs as took this long when it was recorded, and at least one."""


def to_shorten(runs: pd.DataFrame) -> pd.DataFrame:
    """The long runs, with a limit. A model that another starts from is trained whole anyway."""
    parents = [entry.parent for entry in registry.MODELS.values()]
    long = runs[(runs["seconds"] > SECONDS) & (runs["epochs"] > 1) & ~runs["model"].isin(parents)]
    epochs = long["epochs"] * SECONDS // long["seconds"]
    return long.assign(**{LIMIT: epochs.clip(lower=1).astype(int)})


def measured(runs: pd.DataFrame, results: Sequence[Result], metrics: Sequence[str]) -> pd.DataFrame:
    """The rows of the file, from `to_shorten`'s runs and their results."""
    found = pd.DataFrame([result.row() for result in results], runs.index, list(metrics))
    return runs[[*RUN, LIMIT]].join(found)


def shortened(runs: pd.DataFrame, record: Record) -> pd.DataFrame:
    """Each run with the limit and the metrics of its short form, where the record has one."""
    if FILE not in record:
        return runs
    whole = runs.set_index(RUN)
    return record[FILE].set_index(RUN).reindex(whole.index).combine_first(whole).reset_index()
