"""A paper's results table, with our numbers in its layout and the paper's below."""

import math
from collections.abc import Sequence
from typing import Any

import pandas as pd

from benchmark.csv_files import csv_text
from benchmark.messages import UserError
from benchmark.reports.layout import METRICS, by_model, cell_text, data_title
from benchmark.reports.table import Part, Table, number, pages
from benchmark.studies.papers import PaperTable
from benchmark.studies.record import RUNS, Record, summarise
from benchmark.studies.selection import Selection


def paper_cells(
    runs: pd.DataFrame,
    models: Sequence[str],
    datasets: Sequence[str],
    split: str,
    seeds: Sequence[int],
) -> pd.DataFrame:
    """The runs of some models under the papers' protocol."""
    wanted = runs["model"].isin(models) & runs["dataset"].isin(datasets) & runs["seed"].isin(seeds)
    return runs[wanted & (runs["split"] == split) & (runs["preset"] != "tuned")]


def preset_text(selection: Selection) -> str:
    if selection.preset == "fast":
        return "the `fast` preset, whose batch, learning rate and width are not the paper's"
    return f"the `{selection.preset}` preset"


def render(table: PaperTable, record: Record, selection: Selection) -> dict[str, str]:
    models, datasets = selection.models_of(table.models), selection.datasets_of(table.datasets)
    runs = paper_cells(record[RUNS], models, datasets, table.split, selection.seeds)
    if runs.empty:
        raise UserError(f"the record has none of the chosen runs of {table.name}")
    datasets += [table.private] if table.private and "simulated" not in datasets else []
    cells = _cells(table, runs, models, datasets)
    seeds = len(selection.seeds)

    def heading(cell: Any) -> str:
        return f"{data_title(cell.dataset)} {METRICS[cell.metric]}"

    def ours(cell: Any) -> dict[str, str]:
        absent = "private data" if cell.dataset == table.private else "not run"
        return {heading(cell): cell_text(cell, seeds) if cell.seeds or cell.failed else absent}

    def theirs(cell: Any) -> dict[str, str]:
        gap = "" if pd.isna(cell.delta) else f" ({number(cell.delta, sign='+')})"
        return {heading(cell): number(cell.paper) + gap}

    parts: list[Part] = [
        f"## {table.title}\n",
        f"Mean ± standard deviation over {seeds} {'seeds' if seeds > 1 else 'seed'}, on the "
        f"`{table.split}` split with {preset_text(selection)}.\n",
        by_model(cells, ours),
    ]
    if cells["paper"].notna().any():
        parts += [
            "The paper's numbers, with ours minus theirs in brackets.\n",
            by_model(cells, theirs),
        ]
    if table.base_rates:
        parts.append(_guessing(table, runs))
    return {
        **pages(table.name, parts),
        f"{table.name}.csv": csv_text(cells.drop(columns="failed")),
    }


def _cells(
    table: PaperTable, runs: pd.DataFrame, models: Sequence[str], datasets: Sequence[str]
) -> pd.DataFrame:
    keys = ["model", "dataset", "metric"]
    index = pd.MultiIndex.from_product([models, datasets, table.metrics], names=keys)
    cells = summarise(runs, table.metrics).set_index(keys).reindex(index)
    counts = cells[["seeds", "failed"]].fillna(0).astype(int)
    columns = [(dataset, metric) for dataset in table.paper_datasets for metric in table.metrics]
    published = {
        (model, *column): value
        for model, values in table.paper.items()
        for column, value in zip(columns, values, strict=True)
    }
    cells = cells[["mean", "std"]].join(counts)
    cells["paper"] = [published.get(key, math.nan) for key in index]
    cells["delta"] = (cells["mean"] - cells["paper"]).round(5)
    return cells.reset_index()


def _guessing(table: PaperTable, runs: pd.DataFrame) -> Table:
    rates = runs.dropna(subset="scoring_rate").drop_duplicates(["dataset", "seed"])
    published = dict(zip(table.paper_datasets, table.base_rates, strict=True))
    rows = [
        (
            data_title(dataset),
            number(rate.mean()),
            number(published.get(dataset, math.nan)),
            number(rate.clip(lower=1 - rate).mean()),
        )
        for dataset, rate in rates.groupby("dataset")["scoring_rate"]
    ]
    headers = "Test set", "Scoring rate", "Paper's scoring rate", "Majority class's accuracy"
    return Table(headers, rows)
