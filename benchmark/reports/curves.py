"""A curve: a metric against the share of training rows, a new student's support or the horizon."""

import pandas as pd

from benchmark.csv_files import csv_text
from benchmark.files import Files
from benchmark.reports.layout import (
    METRICS,
    by_model,
    cell_text,
    marked,
    plain_title,
    ranked,
)
from benchmark.reports.table import Part, heading, pages
from benchmark.studies.record import summarise

AXES = {
    "train_fraction": "Share of the training rows",
    "support": "Answers seen of each student",
    "ahead": "Steps ahead",
}
FILES = "curve.md", "curve.tex", "curve.csv", "curve.png", "curve.pdf"


def curve(runs: pd.DataFrame, metric: str = "auc") -> pd.DataFrame:
    """A row for each model and point; none unless the runs differ in one of the options."""
    for axis in (axis for axis in AXES if runs[axis].nunique() > 1):
        points = [
            summarise(own, [metric]).assign(**{axis: x if axis == "train_fraction" else int(x)})
            for x, own in runs.groupby(axis)
        ]
        return pd.concat(points, ignore_index=True)
    return pd.DataFrame()


def curve_parts(points: pd.DataFrame) -> list[Part]:
    axis, metric, seeds = points.columns[-1], points["metric"].iloc[0], points["seeds"].max()
    parts: list[Part] = []
    for (dataset, split), rows in points.groupby(["dataset", "split"], sort=False):
        by = "steps ahead" if axis == "ahead" else axis.replace("_", " ")
        parts += [
            heading(f"{dataset}, {split} split: {METRICS[metric]} by {by}"),
            by_model(
                pd.concat(ranked(own, metric) for _, own in rows.groupby(axis)),
                lambda x: {f"{getattr(x, axis):g}": marked(cell_text(x, seeds, 4), x.best)},
                plain_title,
            ),
        ]
    return parts


def curve_files(points: pd.DataFrame) -> Files:
    if points.empty:
        return {}
    texts = pages("curve", curve_parts(points))
    return {**texts, "curve.csv": csv_text(points), **_pictures(points)}


def _pictures(points: pd.DataFrame) -> Files:
    from benchmark.reports.plotting import legend_beside, literal, panels, pictures, styles

    axis, metric = points.columns[-1], METRICS[points["metric"].iloc[0]]
    figures = []
    for (dataset, split), rows in points.groupby(["dataset", "split"], sort=False):
        figure, (axes,) = panels(f"{dataset}, {split} split", 1, 5.6, 4)
        style = styles(rows["model"])
        for model, own in rows.groupby("model", sort=False):
            label = literal(plain_title(model))
            axes.errorbar(own[axis], own["mean"], own["std"].fillna(0), label=label, **style[model])
        axes.set(xlabel=AXES[axis], ylabel=f"{metric}: mean and deviation over seeds")
        axes.locator_params("x", integer=axis != "train_fraction")
        legend_beside(axes, axes)
        figures.append(figure)
    return pictures("curve", figures)
