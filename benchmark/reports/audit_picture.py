"""The audit's picture: the fair leaderboards side by side."""

from collections.abc import Mapping

import pandas as pd

from benchmark.models import registry
from benchmark.reports.layout import where
from benchmark.reports.plotting import MARKERS, PALETTE, canvas, png
from benchmark.studies.audit.plan import Setting
from benchmark.studies.record import summarise

ORIGINS = {
    "baseline": "Published baseline",
    "paper": "The papers' models",
    "reference": "Plain reference model",
    "ours": "Ours",
}


def leaderboards(boards: Mapping[Setting, pd.DataFrame]) -> bytes:
    figure = canvas(
        "Test AUC without leaks and with equal tuning: mean and deviation over seeds", 12, 7
    )
    *panels, spare = figure.subplots(2, 3, height_ratios=[11, 7]).flat
    handles = {}
    for axes, (setting, runs) in zip(panels, boards.items(), strict=False):
        cells = summarise(runs, ["auc"]).dropna(subset="mean").sort_values("mean")
        entries = [registry.entry(model) for model in cells["model"]]
        for place, (cell, entry) in enumerate(zip(cells.itertuples(), entries, strict=True)):
            origin = next((o for o in ORIGINS if entry.origin.endswith(o)), "baseline")
            kind = list(ORIGINS).index(origin)
            handles[ORIGINS[origin]] = axes.errorbar(
                cell.mean, place, xerr=0 if pd.isna(cell.std) else cell.std,
                fmt=MARKERS[kind], color=PALETTE[kind],
            )  # fmt: skip
        axes.set_yticks(range(len(entries)), [entry.title for entry in entries])
        axes.set(title=where(setting), xlabel="AUC")
        axes.locator_params(axis="x", nbins=5)
        axes.grid(alpha=0.3)
    for axes in (*panels[len(boards) :], spare):
        axes.set_axis_off()
    spare.legend(handles.values(), handles.keys(), loc="center", frameon=False)
    return png(figure)
