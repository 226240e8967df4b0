"""The standard tables, each beside its published figures."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import pandas as pd

from benchmark.csv_files import csv_text
from benchmark.data.catalog import DATASETS, SEEDS
from benchmark.messages import UserError
from benchmark.models import registry
from benchmark.reports.layout import by_model, cell_text, marked, ranked, title
from benchmark.reports.table import Part, Table, number, pages
from benchmark.studies.record import STANDARD_RUNS, Record, summarise
from benchmark.studies.selection import Selection
from benchmark.studies.standard import WITHOUT_TWINS, StandardTable, chosen_tables

ABOUT = """\
Mean ± standard deviation over five folds or seeds, unless a cell says otherwise. Every model has
its `tuned` preset. Seconds are one run's training time on one thread."""
METRICS = "auc", "acc", "seconds"
NO_TWINS = "auc_without_twins"
SHOWN = {"auc": "AUC", NO_TWINS: "AUC without twins", "acc": "ACC", "seconds": "Seconds"}
COLUMNS = ["model", "dataset", "metric", "mean", "std", "seeds", "published", "delta"]
HEADLINE = "akt", "gckt-plus", "orcdf", "gcdm-plus"


def _cells(record: Record, selection: Selection) -> Iterator[tuple[StandardTable, pd.DataFrame]]:
    """For each table with any runs, a row for each model and metric."""
    runs = runs_in(record, selection)
    for table, models in chosen_tables(selection):
        if len(own := runs_of(table, runs, models)):
            yield table, cells_of(table, own)


def runs_in(record: Record, selection: Selection) -> pd.DataFrame:
    runs = record[STANDARD_RUNS]
    runs = runs[runs["seed"].isin(selection.seeds)].assign(**{NO_TWINS: math.nan})
    if WITHOUT_TWINS in record:
        keys = ["model", "dataset", "seed"]
        runs[NO_TWINS] = runs[keys].merge(record[WITHOUT_TWINS], how="left")["auc"].to_numpy()
    return runs


def runs_of(table: StandardTable, runs: pd.DataFrame, models: Iterable[str]) -> pd.DataFrame:
    return pd.concat(
        runs[(runs["model"] == model) & (runs["dataset"] == table.data_of(model))]
        for model in models
    )


def cells_of(table: StandardTable, runs: pd.DataFrame) -> pd.DataFrame:
    cells = summarise(runs, [*METRICS, NO_TWINS] if table.has_twins else METRICS)
    published = cells["model"].map(table.published).where(cells["metric"] == "auc")
    delta = (cells["mean"] - published).round(5)
    return cells.assign(dataset=table.dataset, published=published, delta=delta)


def _layout(table: StandardTable, cells: pd.DataFrame, models: Sequence[str]) -> Table:
    """A model that was not run keeps its row, and its published figure."""
    names = [*models, *(name for name in table.published if name not in registry.MODELS)]
    best = ranked(cells, "auc").query("best")
    shown = pd.MultiIndex.from_product([names, SHOWN], names=["model", "metric"]).to_frame(False)

    def columns(cell: Any) -> dict[str, str]:
        if cell.metric == "auc":
            text = "not run" if pd.isna(cell.seeds) else cell_text(cell, len(SEEDS), 4)
            return {
                "AUC": marked(text, cell.model in set(best["model"][best["metric"] == "auc"])),
                "Published AUC": number(table.published.get(cell.model, math.nan), 4),
                "Ours minus published": number(cell.delta, 4, "+"),
            }
        digits = 1 if cell.metric == "seconds" else 4
        return {} if pd.isna(cell.seeds) else {SHOWN[cell.metric]: number(cell.mean, digits)}

    counts = {"seeds": "Int64", "failed": "Int64"}
    return by_model(shown.merge(cells.astype(counts), how="left"), columns)


def render(record: Record, selection: Selection) -> dict[str, str]:
    found = list(_cells(record, selection))
    if not found:
        raise UserError("the record has none of the chosen runs of the standard tables")
    parts: list[Part] = ["# The standard tables\n", ABOUT + "\n"]
    for table, cells in found:
        text = f"{table.protocol} {table.source}"
        if table.has_twins and WITHOUT_TWINS in record:
            left_out = record[WITHOUT_TWINS].set_index("dataset")["left_out"][[table.dataset]].max()
            text += f" Without twins leaves out the {left_out} test students who have a copy "
            text += "among the other students."
        layout = _layout(table, cells, table.chosen(selection))
        parts += [f"## {DATASETS[table.dataset].title}\n", text + "\n", layout]
    tidy = pd.concat(cells for _, cells in found)[COLUMNS]
    return {**pages("standard", parts), "standard.csv": csv_text(tidy)}


def headline(record: Record) -> Table:
    """Our two models beside the strongest standard ones."""
    return Table.of(
        {
            "Data": DATASETS[table.dataset].title,
            "Model": title(auc.model),
            "Test AUC": cell_text(auc, len(SEEDS), 4),
            "Published": number(auc.published, 4),
            "Training, s": number(seconds, 0),
        }
        for table, cells in _cells(record, Selection(models=HEADLINE))
        for auc, seconds in zip(
            cells[cells["metric"] == "auc"].itertuples(),
            cells["mean"][cells["metric"] == "seconds"],
            strict=True,
        )
    )
