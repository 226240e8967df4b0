"""A leaderboard: models ranked on one data set and split. The audit and `compare` share it."""

from typing import Any

import pandas as pd

from benchmark.models import registry
from benchmark.reports.paper_table import cell_text
from benchmark.reports.table import Table, number
from benchmark.studies.record import summarise

COLUMNS = {
    "auc": "AUC",
    "acc": "ACC",
    "rmse": "RMSE",
    "log_loss": "Log loss",
    "calibration": "Calibration error",
    "doa": "DOA",
    "seconds": "Seconds",
}
TIDY = ["model", "dataset", "split", "metric", "mean", "std", "seeds"]


def title(label: str) -> str:
    """A model's title, with any changed settings."""
    model, *changes = label.split(":")
    known = registry.MODELS.get(model)
    return (known.title if known else model) + (f" ({', '.join(changes)})" if changes else "")


def leaderboard(runs: pd.DataFrame, seeds: int) -> Table:
    """Best AUC first, and failed models last."""
    summary = summarise(runs, COLUMNS)
    trials = runs.groupby("model")["trials"].first()
    ranked = summary[summary["metric"] == "auc"].sort_values("mean", ascending=False, kind="stable")
    means = summary.set_index(["model", "metric"])["mean"]
    return Table.of(
        {
            "Model": title(cell.model),
            "AUC": cell_text(cell, seeds, 4),
            **{
                name: number(means[cell.model, metric], 1 if metric == "seconds" else 4)
                for metric, name in COLUMNS.items()
                if metric != "auc"
            },
            "Preset": cell.preset,
            "Trials": trials[cell.model],
        }
        for cell in ranked.itertuples()
    )


def with_interval(row: Any) -> str:
    difference, low, high = (number(x, 4, "+") for x in (row.difference, row.low, row.high))
    return f"{difference} ({low} to {high})"
