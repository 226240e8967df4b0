"""The reliability diagram: the share of right answers at each predicted chance."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from benchmark.csv_files import csv_text
from benchmark.files import Files
from benchmark.reports.layout import plain_title
from benchmark.runs.result import Result
from benchmark.scoring.metrics import CALIBRATION_BINS, calibration_bins
from benchmark.studies.boards import Board

if TYPE_CHECKING:
    from matplotlib.axes import Axes

FILES = "reliability.csv", "reliability.png", "reliability.pdf"
COLUMNS = ["model", "low", "high", "answers", "predicted", "observed"]
FEWEST = 10
"""A bin with fewer answers in a run is not drawn."""


def reliability(board: Board) -> pd.DataFrame:
    """A row for each model and bin of the calibration error, over all seeds' predictions."""
    bins = [_bins(label, results) for label, results in board.finished().items()]
    return pd.concat(bins).assign(**board.names) if bins else pd.DataFrame(columns=COLUMNS)


def _bins(label: str, results: Sequence[Result]) -> pd.DataFrame:
    sums = np.zeros((3, CALIBRATION_BINS))
    for result in results:
        rows, chance = result.predictions()
        bins = calibration_bins(chance.astype(float))
        for total, values in zip(sums, (None, chance, result.correct(rows)), strict=True):
            total += np.bincount(bins, values, CALIBRATION_BINS)
    used = np.flatnonzero(sums[0])
    answers, predicted, observed = sums[:, used]
    edges = used / CALIBRATION_BINS, (used + 1) / CALIBRATION_BINS
    columns = label, *edges, answers / len(results), predicted / answers, observed / answers
    return pd.DataFrame(dict(zip(COLUMNS, columns, strict=True))).round(6)


def reliability_files(boards: Sequence[Board]) -> Files:
    from benchmark.reports.plotting import legend_beside, literal, panels, pictures, styles

    frames, figures = [reliability(board) for board in boards], []
    for board, bins in zip(boards, frames, strict=True):
        figure, (chances, counts) = panels(str(board), 2, 8.4, 4)
        style = styles(board.runs)
        chances.plot([0, 1], [0, 1], color="0.6", linewidth=1, linestyle=":")
        for model, own in bins.groupby("model", sort=False):
            drawn = own[own["answers"] >= FEWEST]
            label = literal(plain_title(str(model)))
            chances.plot(drawn["predicted"], drawn["observed"], label=label, **style[model])
            counts.plot(own["predicted"], own["answers"], **style[model])
        _finish(chances, "Share right")
        _finish(counts, "Test answers in the bin")
        chances.set_ylim(0, 1)
        legend_beside(counts, of=chances)
        figures.append(figure)
    return {FILES[0]: csv_text(pd.concat(frames)), **pictures("reliability", figures)}


def _finish(axes: "Axes", label: str) -> None:
    axes.set(xlabel="Predicted chance", ylabel=label, xlim=(0, 1), ylim=(0, None))
