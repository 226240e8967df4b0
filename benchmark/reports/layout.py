"""Runs, laid out with a row for each model. Every table of results is made here."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from benchmark.data.catalog import DATASETS
from benchmark.models import registry
from benchmark.reports.table import Marked, Table, number, spread
from benchmark.scoring.uncertainty import HIGHER_IS_BETTER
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


def title(label: str) -> str:
    """A model's title, with any changed settings."""
    model, *changes = label.split(":")
    known = registry.MODELS.get(model)
    return (known.title if known else model) + (f" ({', '.join(changes)})" if changes else "")


def plain_title(label: str) -> str:
    """For a user's table, where "ours" would mean theirs."""
    return title(label).replace(" (ours)", "")


def by_model(
    cells: pd.DataFrame,
    columns: Callable[[Any], Mapping[str, object]],
    titled: Callable[[str], str] = title,
) -> Table:
    """A row for each model, in the order of `cells`. `columns` says what a cell adds to its row."""
    rows: dict[str, dict[str, object]] = {}
    for cell in cells.itertuples():
        rows.setdefault(cell.model, {"Model": titled(cell.model)}).update(columns(cell))
    return Table.of(rows.values())


def marked(text: str, best: bool, significant: bool = False) -> Marked:
    cell = Marked(text)
    cell.best, cell.significant = best, significant
    return cell


def ranked(cells: pd.DataFrame, metric: str) -> pd.DataFrame:
    """The rows of `summarise` for one board, with the best model first and failed ones last.

    `best` says whether a mean is the best of its metric, among several models.
    """
    signs = {name: 1 if higher else -1 for name, higher in HIGHER_IS_BETTER.items()}
    merit = cells["mean"] * cells["metric"].map(signs | {"doa": 1})
    best = (merit == merit.groupby(cells["metric"]).transform("max")) & (
        cells["model"].nunique() > 1
    )
    order = merit[cells["metric"] == metric].sort_values(ascending=False, kind="stable").index
    return cells.loc[order, ["model"]].merge(cells.assign(best=best))


def costs(runs: pd.DataFrame) -> pd.DataFrame:
    """By model: its mean size, and where its settings came from. Folds may differ in that."""
    runs = runs.reindex(columns=["model", "parameters", "preset", "trials", "tuned_on"])

    def each(values: pd.Series) -> Any:
        distinct = [value for value in values.dropna().unique() if value != ""]
        return distinct[0] if len(distinct) == 1 else ", ".join(map(str, distinct))

    found = runs.astype(object).groupby("model")[["preset", "trials", "tuned_on"]].agg(each)
    sizes = runs["parameters"].astype(float).groupby(runs["model"]).mean()
    return found.assign(parameters=sizes.round().astype("Int64"))


def cost_columns(costs: pd.DataFrame, model: str, seconds: float) -> dict[str, object]:
    preset, trials, tuned_on, size = costs.loc[model]
    found: dict[str, object] = {}
    if costs["parameters"].notna().any():
        found["Parameters"] = "-" if pd.isna(size) else f"{size:,}"
    found |= {"Seconds": number(seconds, 1), "Preset": preset, "Trials": trials}
    return found | ({"Tuned on": data_title(tuned_on)} if tuned_on else {})


def leaderboard(
    runs: pd.DataFrame,
    seeds: int,
    metric: str = "auc",
    *,
    titled: Callable[[str], str] = plain_title,
    rival: str = "",
    significant: Collection[str] = (),
) -> Table:
    """Models on one data set and split, ranked on `metric`. Some differ from the `rival` on it."""
    cells, cost = ranked(summarise(runs, {metric: "", **METRICS}), metric), costs(runs)
    measured = cells["metric"][cells["seeds"] > 0]

    def columns(cell: Any) -> dict[str, object]:
        if cell.metric == metric:
            text = cell_text(cell, seeds, 4)
            return {METRICS[metric]: marked(text, cell.best, cell.model in significant)}
        if cell.metric == "seconds":
            return cost_columns(cost, cell.model, cell.mean)
        return {METRICS[cell.metric]: marked(number(cell.mean, 4), cell.best)}

    shown = cells[cells["metric"].isin([*measured, metric, "seconds"])]
    return replace(by_model(shown, columns, titled), rival=titled(rival))


def differences_table(rows: pd.DataFrame, metric: str) -> Table:
    """Paired differences, with the best first."""
    return by_model(
        rows.sort_values("difference", ascending=not HIGHER_IS_BETTER[metric], kind="stable"),
        lambda row: {
            f"Difference in {in_words(metric)} (95% interval)": with_interval(row),
            "Corrected p": "-" if pd.isna(row.p) else f"{row.p:.2g}",
        },
        plain_title,
    )


def in_words(metric: str) -> str:
    """Its name within a sentence."""
    name = METRICS[metric]
    return name if name.isupper() else name.lower()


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
    return difference if pd.isna(row.low) else f"{difference} ({low} to {high})"
