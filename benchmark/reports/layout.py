"""Runs, laid out with a row for each model. Every table of results is made here."""

from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd

from benchmark.data.catalog import DATASETS
from benchmark.models import registry
from benchmark.reports.table import Table, number, spread
from benchmark.studies.record import summarise

METRICS = {
    "auc": "AUC",
    "acc": "ACC",
    "rmse": "RMSE",
    "log_loss": "Log loss",
    "calibration": "Calibration error",
    "doa": "DOA",
    "seconds": "Seconds",
}
TIDY = ["model", "dataset", "split", "metric", "mean", "std", "seeds"]


def by_model(cells: pd.DataFrame, columns: Callable[[Any], Mapping[str, object]]) -> Table:
    """A row for each model, in the order of `cells`. `columns` says what a cell adds to its row."""
    rows: dict[str, dict[str, object]] = {}
    for cell in cells.itertuples():
        rows.setdefault(cell.model, {"Model": title(cell.model)}).update(columns(cell))
    return Table.of(rows.values())


def leaderboard(runs: pd.DataFrame, seeds: int) -> Table:
    """Models on one data set and split: best AUC first, and failed ones last."""
    cells = summarise(runs, METRICS)
    ranked = cells[cells["metric"] == "auc"].sort_values("mean", ascending=False, kind="stable")
    tuning = runs.drop_duplicates("model").set_index("model")
    tuning = tuning.reindex(columns=["preset", "trials", "tuned_on"]).astype(object).fillna("")

    def columns(cell: Any) -> dict[str, object]:
        if cell.metric == "auc":
            return {"AUC": cell_text(cell, seeds, 4)}
        if cell.metric != "seconds":
            return {METRICS[cell.metric]: number(cell.mean, 4)}
        preset, trials, tuned_on = tuning.loc[cell.model]
        last = {"Seconds": number(cell.mean, 1), "Preset": preset, "Trials": trials}
        return last | ({"Tuned on": data_title(tuned_on)} if tuned_on else {})

    return by_model(ranked[["model"]].merge(cells), columns)


def title(label: str) -> str:
    """A model's title, with any changed settings."""
    model, *changes = label.split(":")
    known = registry.MODELS.get(model)
    return (known.title if known else model) + (f" ({', '.join(changes)})" if changes else "")


def data_title(dataset: str) -> str:
    return DATASETS[dataset].title if dataset in DATASETS else dataset


def where(setting: Any) -> str:
    return f"{data_title(setting.dataset)}, {setting.split}"


def cell_text(cell: Any, seeds: int, digits: int = 3) -> str:
    """A row of `summarise`. It says so if any seed failed or is missing."""
    if cell.failed:
        return f"failed ({cell.failed} of {seeds} seeds)"
    short = f" ({cell.seeds} of {seeds} seeds)" if 0 < cell.seeds < seeds else ""
    return spread(cell.mean, cell.std, digits) + short


def with_interval(row: Any) -> str:
    difference, low, high = (number(x, 4, "+") for x in (row.difference, row.low, row.high))
    return f"{difference} ({low} to {high})"
