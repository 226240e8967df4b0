"""GCDM's Figures 6 to 11, with their captions and tables."""

from typing import Any

import pandas as pd

from benchmark.csv_files import csv_text
from benchmark.files import Files
from benchmark.reports.layout import by_model, cell_text, data_title
from benchmark.reports.paper_table import paper_cells, preset_text
from benchmark.reports.table import Part, Table, pages
from benchmark.scoring.clusters import CLUSTER_METRICS
from benchmark.studies.figures import DOA_MODELS, FIGURES, numbers_file
from benchmark.studies.record import RUNS, Record, summarise
from benchmark.studies.selection import Selection

CAPTIONS = {
    6: "t-SNE of GCDM's encoded students, coloured by mean score",
    7: "t-SNE of each graph model's encoded questions",
    8: "how those questions' vectors cluster by skill",
    9: "t-SNE of GCDM's skills",
    10: "the degree of agreement",
    11: "the mastery of a made-up student with the history that the paper describes",
}
FILES = "figure8.csv", "figure10.csv", *(f"figure{n}.png" for n in CAPTIONS)


def _frames(record: Record, selection: Selection) -> dict[int, pd.DataFrame]:
    """What each figure shows, for those that the record and the selection allow."""
    models, datasets = selection.models_of(FIGURES.models), selection.datasets_of(FIGURES.datasets)
    runs = paper_cells(record[RUNS], models, datasets, "random", selection.seeds)
    frames = {10: summarise(runs[runs["model"].isin(DOA_MODELS)], ["doa", "doa_general"])}
    for figure in (n for n in CAPTIONS if numbers_file(n) in record):
        rows = record[numbers_file(figure)].assign(split="random", preset="paper", error="")
        rows = paper_cells(rows, models, datasets[:1], "random", selection.seeds)
        first = rows[rows["seed"] == rows["seed"].min()]
        frames[figure] = summarise(rows, CLUSTER_METRICS) if figure == 8 else first
    order = {"by": "model", "key": lambda names: names.map(models.index), "kind": "stable"}
    return {n: frames[n].sort_values(**order) for n in sorted(frames) if len(frames[n])}


def render(record: Record, selection: Selection) -> dict[str, str]:
    parts, tables = list[Part](), {}
    for figure, rows in _frames(record, selection).items():
        parts.append(f"## GCDM, Figure {figure}: {CAPTIONS[figure]}\n")
        if selection.preset != "paper":
            parts.append(f"With {preset_text(selection)}.\n")
        parts.append(f"![Figure {figure}](figure{figure}.png)\n")
        if figure in (8, 10):
            parts.append(_table(rows, len(selection.seeds)))
            tables[f"figure{figure}.csv"] = csv_text(
                rows.drop(columns=["split", "preset", "failed"])
            )
    return {**pages("figures", parts), **tables}


def draw(record: Record, selection: Selection) -> Files:
    from benchmark.reports import drawing

    artists = {
        6: drawing.students,
        7: drawing.questions,
        8: drawing.clusters,
        9: drawing.skills,
        10: drawing.agreement,
        11: drawing.radar,
    }
    frames = _frames(record, selection)
    return {f"figure{n}.png": artists[n](rows) for n, rows in frames.items()}


def _table(summary: pd.DataFrame, seeds: int) -> Table:
    labels = {
        "doa": "DOA",
        "doa_general": "DOA of mean mastery",
        "calinski_harabasz": "Calinski-Harabasz",
    }

    def columns(cell: Any) -> dict[str, str]:
        heading = f"{data_title(cell.dataset)} {labels.get(cell.metric, cell.metric)}"
        return {heading: cell_text(cell, seeds, 0 if cell.metric == "calinski_harabasz" else 3)}

    return by_model(summary, columns)
