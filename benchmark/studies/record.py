"""The record: the CSV files of which every table and figure is a pure function."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from benchmark.csv_files import csv_text, parse_csv
from benchmark.data.log import AnswerLog
from benchmark.data.splits import Split
from benchmark.messages import UserError
from benchmark.runs.result import Result

RUNS = "runs.csv"
AUDIT_RUNS = "audit-runs.csv"
STANDARD_RUNS = "standard-runs.csv"
RUN_FILES = RUNS, AUDIT_RUNS, STANDARD_RUNS
SOURCES = "sources.csv"
"""The files behind each fingerprint."""
CELL = ["model", "dataset", "split", "preset"]
OPTIONS = list(Split().options)
IDENTITY = [*CELL, "seed", "claim", "protocol", "rival", "leak"]
"""The columns that, where a file has them, say which row a newer one replaces."""


class Record:
    """Numbers from a folder, overlaid by new ones. New ones too are read back from their text."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder
        self.new: dict[str, str] = {}

    def __contains__(self, name: str) -> bool:
        return name in self.new or (self.folder is not None and (self.folder / name).exists())

    def __getitem__(self, name: str) -> pd.DataFrame:
        if name in self.new:
            return parse_csv(self.new[name])
        if self.folder is None or name not in self:
            raise UserError(f"the record in {self.folder} has no {name}")
        return parse_csv((self.folder / name).read_text("utf-8"))

    def merge(self, name: str, rows: pd.DataFrame) -> None:
        """Add rows, replacing any older ones with the same identity."""
        rows = parse_csv(csv_text(rows))
        keys = [column for column in IDENTITY if column in rows]
        if name == SOURCES:
            keys.append("fingerprint")
        if keys and name in self:
            old = self[name]
            replaced = pd.MultiIndex.from_frame(old[keys]).isin(
                pd.MultiIndex.from_frame(rows[keys])
            )
            rows = pd.concat([old[~replaced], rows]) if not replaced.all() else rows
        self.new[name] = csv_text(rows.sort_values(keys, kind="stable"))


def recorded_runs(record: Record) -> pd.DataFrame:
    """The papers' runs, then the audit's and the standard tables', each once."""
    every = [record[name] for name in RUN_FILES if name in record] or [record[RUNS]]
    return pd.concat(every, ignore_index=True).drop_duplicates([*CELL, "seed"])


def sources_frame(logs: Iterable[AnswerLog]) -> pd.DataFrame:
    rows = [(log.name, log.fingerprint, log.files) for log in logs if log.files]
    return pd.DataFrame(rows, columns=["dataset", "fingerprint", "files"])


def recorded_files(record: Record, fingerprint: str) -> str | None:
    if SOURCES not in record:
        return None
    sources = record[SOURCES]
    return next(iter(sources["files"][sources["fingerprint"] == fingerprint]), None)


def runs_frame(results: Iterable[Result]) -> pd.DataFrame:
    rows = pd.DataFrame([result.row() for result in results])
    return rows.drop_duplicates([*CELL, *OPTIONS, "seed"])


def summarise(runs: pd.DataFrame, metrics: Iterable[str]) -> pd.DataFrame:
    """Mean and deviation over seeds, one row for each cell and metric.

    A cell with a failed run has no mean: the mean of the seeds that survived would mislead.
    """
    rows = []
    for cell, seeds in runs.groupby(CELL, sort=False):
        failed = int(seeds["error"].fillna("").astype(bool).sum())
        for metric in metrics:
            values = seeds[metric].astype(float).iloc[: 0 if failed else None].dropna()
            moments = round(values.mean(), 5), round(values.std(), 5)
            rows.append((*cell, metric, *moments, len(values), failed))
    return pd.DataFrame(rows, columns=[*CELL, "metric", "mean", "std", "seeds", "failed"])
