"""The slices of a comparison, as tables and a picture."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from benchmark.csv_files import csv_text
from benchmark.files import Files
from benchmark.reports.layout import METRICS, by_model, in_words, marked, plain_title, with_interval
from benchmark.reports.table import Part, heading, markdown_text, number
from benchmark.scoring.paired import ALPHA
from benchmark.scoring.uncertainty import HIGHER_IS_BETTER
from benchmark.studies.boards import Board
from benchmark.studies.slice_levels import TITLES

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

FILES = "slices.csv", "slices.png", "slices.pdf"
LEVELS_IN_A_TABLE, MOST_LEVELS, MOST_DRAWN = 7, 28, 12


def _slices(rows: pd.DataFrame, most: int) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each slice's title, and the rows of its largest levels."""
    for name, own in rows.groupby("slice", sort=False):
        sizes = own.groupby("level", sort=False)["answers"].first()
        cut = f" (the largest {most} of {len(sizes):,})" if len(sizes) > most else ""
        kept = own["level"].isin(sizes.nlargest(most).index)
        yield TITLES.get(str(name), str(name)) + cut, own[kept]


def slice_parts(board: Board, slices: pd.DataFrame, metric: str) -> list[Part]:
    """Each column is a level, with its number of answers."""

    def column(cell: Any) -> str:
        return f"{cell.level} (n = {cell.answers:,})"

    def value(cell: Any) -> dict[str, object]:
        text = cell.note if pd.isna(cell.value) else number(cell.value, 4)
        return {column(cell): marked(text, cell.value == cell.best, cell.p < ALPHA)}

    def difference(cell: Any) -> dict[str, object]:
        return {column(cell): cell.note or with_interval(cell)}

    parts: list[Part] = []
    for title, rows in _slices(board.rows_of(slices), MOST_LEVELS):
        best = rows.groupby("level")[metric].transform("max" if HIGHER_IS_BETTER[metric] else "min")
        rows = rows.assign(value=rows[metric], best=best, p=rows.get("p", np.nan))
        for _, some in rows.groupby(pd.factorize(rows["level"])[0] // LEVELS_IN_A_TABLE):
            parts.append(heading(f"{board}: {METRICS[metric]} by {title}", 3))
            rival = _rival(some)
            parts.append(replace(by_model(some, value, plain_title), rival=plain_title(rival)))
            if rival:
                text = f"Difference in {in_words(metric)} from {plain_title(rival)} (95% interval)."
                others = some[some["model"] != rival]
                parts += [markdown_text(text) + "\n", by_model(others, difference, plain_title)]
    return parts


def _rival(rows: pd.DataFrame) -> str:
    return next(iter(rows["against"].dropna()), "") if "against" in rows else ""


def slice_files(boards: Sequence[Board], slices: pd.DataFrame, metric: str) -> Files:
    from benchmark.reports.plotting import pictures

    if slices.empty:
        return {}
    figures = [
        _figure(board, title, rows, metric)
        for board in boards
        for title, rows in _slices(board.rows_of(slices), MOST_DRAWN)
    ]
    digits = {name: 6 for name in slices if name != "p"}
    return {FILES[0]: csv_text(slices.round(digits)), **pictures("slices", figures)}


def _figure(board: Board, title: str, rows: pd.DataFrame, metric: str) -> "Figure":
    from benchmark.reports.plotting import legend_beside, literal, panels, styles

    rival, style, models = _rival(rows), styles(board.runs), rows.groupby("model", sort=False)
    figure, row = panels(str(board), 2 if rival else 1, 11, 3.8)
    for n, (model, own) in enumerate(models):
        places = np.arange(len(own)) + 0.5 * ((n + 0.5) / len(models) - 0.5)
        look = style[model] | {"linestyle": "", "label": literal(plain_title(str(model)))}
        row[0].plot(places, own[metric], **look)
        if rival:
            row[1].errorbar(places, own["difference"], own["high"] - own["difference"], **look)
    _label(row[0], rows, title, METRICS[metric])
    if rival:
        row[1].axhline(0, color="0.4", linewidth=1)
        _label(row[1], rows, title, f"Minus {plain_title(rival)}, 95% interval")
    legend_beside(row[-1], of=row[0])
    return figure


def _label(axes: "Axes", rows: pd.DataFrame, title: str, measure: str) -> None:
    from benchmark.reports.plotting import literal

    levels = rows.drop_duplicates("level")
    names = [
        f"{literal(x.level[:30])}\n{x.note if pd.isna(x.auc) else f'n = {x.answers:,}'}"
        for x in levels.itertuples()
    ]
    axes.set_xticks(range(len(names)), names, fontsize=8)
    is_crowded = len(names) * max(len(line) for name in names for line in name.splitlines()) > 72
    for label in axes.get_xticklabels() if is_crowded else ():
        label.set(rotation=35, ha="right", rotation_mode="anchor")
    axes.set(xlim=(-0.5, len(names) - 0.5), ylabel=literal(measure))
    axes.set_xlabel(literal(title[:1].upper() + title[1:]))
