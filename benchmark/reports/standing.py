"""Where some newly trained models stand among the recorded rows of the standard tables."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from benchmark import files
from benchmark.csv_files import csv_text
from benchmark.messages import note
from benchmark.reports import layout
from benchmark.reports.layout import marked, plain_title
from benchmark.reports.standard_page import COLUMNS, SHOWN, cells_of, runs_in, runs_of
from benchmark.reports.table import Part, Table, heading, markdown_text, number, pages
from benchmark.scoring.paired import ALPHA, Difference
from benchmark.studies.record import STANDARD_RUNS, Record
from benchmark.studies.selection import Selection
from benchmark.studies.standard import StandardTable, chosen_tables

DIFFERENCES = "standard-differences.csv"
PAIRED = ["model", "dataset", "against", "difference", "low", "high", "p", "seeds"]
ABOUT = """\
Mean ± standard deviation over the same folds or seeds for every model. Recorded rows' seconds
are from another machine. Differences are paired by fold or seed on one test set, so their
intervals cover the variation of training, and not that of the test students."""


def render(latest: Record, selection: Selection) -> dict[str, str]:
    record, new = Record(files.RECORD), runs_in(latest, selection)
    recorded = runs_in(record, selection) if STANDARD_RUNS in record else new[:0]
    parts: list[Part] = ["# The standard tables\n", ABOUT + "\n"]
    tidy, differences = [], []
    for table, models in chosen_tables(selection):
        own = runs_of(table, new, models)
        others = _comparable(runs_of(table, recorded, table.models), own, selection)
        runs = pd.concat([own, others]) if len(others) else own
        cells = layout.ranked(cells_of(table, runs), "auc")
        cells["source"] = cells["model"].isin(models).map({True: "trained", False: "recorded"})
        paired = pd.DataFrame(_differences(runs, models, table.dataset), columns=PAIRED)
        name, text = layout.data_title(table.dataset), f"{table.protocol} {table.source}"
        board = _table(table, cells, runs, paired[paired["against"] == models[0]])
        parts += [heading(name), markdown_text(text) + "\n", board]
        for rival, rows in paired.groupby("against", sort=False):
            parts.append(heading(f"{name}, against {plain_title(rival)}"))
            parts.append(layout.differences_table(rows, "auc"))
        tidy.append(cells[[*COLUMNS, "source"]].join(layout.costs(runs), "model"))
        differences.append(paired)
    frames = {"standard.csv": pd.concat(tidy), DIFFERENCES: pd.concat(differences)}
    return pages("standard", parts) | {name: csv_text(rows) for name, rows in frames.items()}


def _comparable(recorded: pd.DataFrame, own: pd.DataFrame, selection: Selection) -> pd.DataFrame:
    """The other models' runs, if they were on the very data that is here."""
    recorded = recorded[~recorded["model"].isin(own["model"])]
    here = {name: selection.log(name).fingerprint for name in recorded["dataset"].unique()}
    same = recorded["fingerprint"] == recorded["dataset"].map(here)
    for name in recorded["dataset"][~same].unique():
        note(f"the recorded rows of {name} are left out: they are of other data than yours")
    return recorded[same]


def _differences(runs: pd.DataFrame, rivals: Sequence[str], dataset: str) -> Iterator[Any]:
    """As in `compare`, each is another model's AUC minus that of a model that was named."""
    areas = runs.pivot_table("auc", "seed", "model", dropna=False, sort=False)
    areas = areas.drop(columns=runs["model"][runs["error"].notna()].unique())
    pairs = [(m, rival) for rival in rivals if rival in areas for m in areas if m != rival]
    for model, rival in pairs:
        if len(gaps := (areas[model] - areas[rival]).dropna()):
            found = Difference.by_seed(gaps.to_numpy())
            names = {"model": model, "dataset": dataset, "against": rival}
            yield names | vars(found) | (found.judged(len(pairs)) if len(gaps) > 1 else {})


def _table(
    table: StandardTable, cells: pd.DataFrame, runs: pd.DataFrame, paired: pd.DataFrame
) -> Table:
    costs, differing = layout.costs(runs), set(paired["model"][paired["p"] < ALPHA])
    ranks = cells[cells["metric"] == "auc"].set_index("model")["mean"]
    ranks = ranks.rank(method="min", ascending=False)

    def columns(cell: Any) -> dict[str, object]:
        if cell.metric == "auc":
            text = layout.cell_text(cell, runs["seed"].nunique(), 4)
            return {
                "AUC": marked(text, cell.best, cell.model in differing),
                "Rank": number(ranks[cell.model], 0),
                "Run": cell.source,
            } | ({"Published AUC": number(cell.published, 4)} if table.published else {})
        if cell.metric == "seconds":
            return layout.cost_columns(costs, cell.model, cell.mean)
        return {SHOWN[cell.metric]: marked(number(cell.mean, 4), cell.best)}

    in_order = cells.sort_values("metric", key=lambda x: x.map([*SHOWN].index), kind="stable")
    rival = plain_title(next(iter(paired["against"]), ""))
    return replace(layout.by_model(in_order, columns, plain_title), rival=rival)
