"""The standard tables, each beside its published figures."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from benchmark.csv_files import csv_text
from benchmark.data.catalog import DATASETS, SEEDS
from benchmark.messages import UserError
from benchmark.models import registry
from benchmark.reports.paper_table import cell_text
from benchmark.reports.ranked_table import title
from benchmark.reports.table import Part, Table, number, pages
from benchmark.studies.record import STANDARD_RUNS, Record, summarise
from benchmark.studies.selection import Selection
from benchmark.studies.standard import WITHOUT_TWINS, StandardTable, chosen_tables

ABOUT = """\
Mean ± standard deviation over five folds or seeds, unless a cell says otherwise. Every model has
its `tuned` preset. Seconds are one run's training time on one thread."""
METRICS = "auc", "acc", "seconds"
NO_TWINS = "auc_without_twins"
COLUMNS = ["model", "dataset", "metric", "mean", "std", "seeds", "published", "delta"]
HEADLINE = "akt", "gckt-plus", "orcdf", "gcdm-plus"


def _cells(record: Record, selection: Selection) -> Iterator[tuple[StandardTable, pd.DataFrame]]:
    """For each table with any runs, a row for each model and metric."""
    runs = record[STANDARD_RUNS]
    runs = runs[runs["seed"].isin(selection.seeds)].assign(**{NO_TWINS: math.nan})
    if WITHOUT_TWINS in record:
        keys = ["model", "dataset", "seed"]
        runs[NO_TWINS] = runs[keys].merge(record[WITHOUT_TWINS], how="left")["auc"].to_numpy()
    for table, models in chosen_tables(selection):
        own = pd.concat(
            runs[(runs["model"] == model) & (runs["dataset"] == table.data_of(model))]
            for model in models
        )
        if len(own):
            cells = summarise(own, [*METRICS, *[NO_TWINS] * table.has_twins])
            published = cells["model"].map(table.published).where(cells["metric"] == "auc")
            delta = (cells["mean"] - published).round(5)
            yield table, cells.assign(dataset=table.dataset, published=published, delta=delta)


def _by_model(cells: pd.DataFrame) -> dict[str, dict[str, Any]]:
    return {
        model: {cell.metric: cell for cell in own.itertuples()}
        for model, own in cells.groupby("model", sort=False)
    }


def _layout(table: StandardTable, cells: pd.DataFrame, models: Sequence[str]) -> Table:
    rows, found = [], _by_model(cells)
    for model in (*models, *(name for name in table.published if name not in registry.MODELS)):
        row = {"Model": title(model), "AUC": "not run"}
        row["Published AUC"] = number(table.published.get(model, math.nan), 4)
        if own := found.get(model):
            row["AUC"] = cell_text(own["auc"], len(SEEDS), 4)
            row["Ours minus published"] = number(own["auc"].delta, 4, "+")
            if table.has_twins:
                row["AUC without twins"] = number(own[NO_TWINS].mean, 4)
            row |= {"ACC": number(own["acc"].mean, 4), "Seconds": number(own["seconds"].mean, 1)}
        rows.append(row)
    return Table.of(rows)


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
        layout = _layout(table, cells, selection.models_of(table.models))
        parts += [f"## {DATASETS[table.dataset].title}\n", text + "\n", layout]
    tidy = pd.concat(cells for _, cells in found)[COLUMNS]
    return {**pages("standard", parts), "standard.csv": csv_text(tidy)}


def headline(record: Record) -> Table:
    """Our two models beside the strongest standard ones."""
    return Table.of(
        {
            "Data": DATASETS[table.dataset].title,
            "Model": title(model),
            "Test AUC": cell_text(own["auc"], len(SEEDS), 4),
            "Published": number(own["auc"].published, 4),
            "Training, s": number(own["seconds"].mean, 0),
        }
        for table, cells in _cells(record, Selection(models=HEADLINE))
        for model, own in _by_model(cells).items()
    )
