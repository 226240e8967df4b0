"""A curve: AUC against the share of training rows, or against a new student's support."""

import pandas as pd

from benchmark.csv_files import csv_text
from benchmark.files import Files
from benchmark.reports.layout import by_model, cell_text, title
from benchmark.reports.table import Part, markdown_text, pages
from benchmark.studies.record import summarise

AXES = {"train_fraction": "Share of the training rows", "support": "Answers seen of each student"}
FILES = "curve.md", "curve.tex", "curve.csv", "curve.png"


def curve(runs: pd.DataFrame) -> pd.DataFrame:
    """A row for each model and point; none unless the runs differ in one of the options."""
    for axis in (axis for axis in AXES if runs[axis].nunique() > 1):
        points = [summarise(own, ["auc"]).assign(**{axis: x}) for x, own in runs.groupby(axis)]
        return pd.concat(points, ignore_index=True)
    return pd.DataFrame()


def curve_parts(points: pd.DataFrame) -> list[Part]:
    axis, seeds, parts = points.columns[-1], points["seeds"].max(), list[Part]()
    for (dataset, split), rows in points.groupby(["dataset", "split"], sort=False):
        parts += [
            f"## {markdown_text(dataset)}, {split} split: AUC by {axis.replace('_', ' ')}\n",
            by_model(rows, lambda cell: {f"{getattr(cell, axis):g}": cell_text(cell, seeds, 4)}),
        ]
    return parts


def curve_files(points: pd.DataFrame) -> Files:
    if points.empty:
        return {}
    texts = pages("curve", curve_parts(points))
    return {**texts, "curve.csv": csv_text(points), "curve.png": _picture(points)}


def _picture(points: pd.DataFrame) -> bytes:
    from benchmark.reports.plotting import MARKERS, PALETTE, canvas, literal, png

    axis, panels = points.columns[-1], points.groupby(["dataset", "split"], sort=False)
    figure = canvas("AUC: mean and deviation over seeds", 7, 0.5 + 4 * len(panels))
    for axes, ((dataset, split), rows) in zip(
        figure.subplots(len(panels), squeeze=False).flat, panels, strict=True
    ):
        for n, (model, own) in enumerate(rows.groupby("model", sort=False)):
            axes.errorbar(
                own[axis], own["mean"], own["std"].fillna(0), label=literal(title(model)),
                color=PALETTE[n % len(PALETTE)], marker=MARKERS[n // len(PALETTE) % len(MARKERS)],
            )  # fmt: skip
        axes.set(title=literal(f"{dataset}, {split}"), xlabel=AXES[axis], ylabel="AUC")
        axes.legend(frameon=False, loc="center left", bbox_to_anchor=(1, 0.5))
        axes.grid(alpha=0.3)
    return png(figure)
