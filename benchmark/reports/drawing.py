"""The pictures, each from one frame of numbers."""

import textwrap

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from benchmark.models import registry
from benchmark.reports.layout import data_title, title
from benchmark.reports.plotting import MARKERS, PALETTE, canvas, png
from benchmark.scoring.clusters import CLUSTER_METRICS


def _on(rows: pd.DataFrame) -> str:
    return data_title(rows["dataset"].iloc[0])


def _plane(axes: Axes) -> Axes:
    axes.set(xlabel="t-SNE 1", ylabel="t-SNE 2", xticks=[], yticks=[])
    return axes


def students(rows: pd.DataFrame) -> bytes:
    figure = canvas(f"GCDM's students on {_on(rows)}", 7, 5.5)
    dots = _plane(figure.subplots()).scatter(
        rows["x"], rows["y"], c=rows["mean_score"], s=9, cmap="viridis", vmin=0, vmax=1
    )
    figure.colorbar(dots, label="Mean score")
    return png(figure)


def questions(rows: pd.DataFrame) -> bytes:
    figure = canvas(f"Single-skill questions of four skills on {_on(rows)}", 13, 6.5)
    *panels, spare = figure.subplots(2, 4).flat
    models = [model for model in registry.MODELS if model in set(rows["model"])]
    for axes, model in zip(panels, models, strict=False):
        for i, (skill, dots) in enumerate(rows[rows["model"] == model].groupby("skill")):
            label = textwrap.fill(skill, 24)
            _plane(axes).scatter(
                dots["x"], dots["y"], 7, PALETTE[i], marker=MARKERS[i], lw=0, label=label
            )
        axes.set_title(title(model))
    for axes in (*panels[len(models) :], spare):
        axes.set_axis_off()
    spare.legend(*panels[0].get_legend_handles_labels(), loc="center", frameon=False, markerscale=3)
    return png(figure)


def clusters(summary: pd.DataFrame) -> bytes:
    figure = canvas(f"How the questions cluster by skill on {_on(summary)}", 13, 4)
    for axes, (metric, label) in zip(figure.subplots(1, 3), CLUSTER_METRICS.items(), strict=True):
        rows = summary[summary["metric"] == metric]
        titles = [title(model) for model in rows["model"]]
        axes.errorbar(
            titles, rows["mean"], rows["std"].fillna(0), fmt="o", color=PALETTE[0], capsize=3
        )
        axes.set(xlabel="Model", ylabel=label, ylim=0)
        axes.grid(axis="y", alpha=0.3)
    return png(figure)


def skills(rows: pd.DataFrame) -> bytes:
    figure = canvas(f"GCDM's skills on {_on(rows)}", 7, 6)
    axes, others = _plane(figure.subplots()), rows[~rows["marked"]]
    axes.scatter(others["x"], others["y"], s=14, color="0.7", label="Other skills")
    for i, skill in enumerate(rows[rows["marked"]].itertuples()):
        axes.scatter(skill.x, skill.y, s=80, color=PALETTE[i], marker=MARKERS[i], label=skill.skill)
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    return png(figure)


def agreement(summary: pd.DataFrame) -> bytes:
    groups = summary.groupby("dataset", sort=False)
    figure = canvas("Degree of agreement (DOA) between mastery and test answers", 10, 4.5)
    panels = figure.subplots(1, len(groups), sharey=True, squeeze=False)[0]
    labels = {"doa": "Mastery of the skill", "doa_general": "The student's mean mastery"}
    for axes, (_, rows) in zip(panels, groups, strict=True):
        for i, (metric, label) in enumerate(labels.items()):
            bars = rows[rows["metric"] == metric]
            place = np.arange(len(bars))
            style = {"bottom": 0.5, "color": PALETTE[i], "label": label, "capsize": 3}
            axes.bar(
                place + 0.4 * i - 0.2, bars["mean"] - 0.5, 0.4, yerr=bars["std"].fillna(0), **style
            )
            axes.set_xticks(place, [title(model) for model in bars["model"]])
        axes.set(title=_on(rows), xlabel="Model", ylabel="DOA (chance is 0.5)")
    figure.legend(
        *panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=2, frameon=False
    )
    return png(figure)


def radar(rows: pd.DataFrame) -> bytes:
    figure = canvas(f"GCDM's diagnosis of a made-up student on {_on(rows)}", 7.5, 6.5)
    axes = figure.add_subplot(polar=True, theta_offset=np.pi / 2, theta_direction=-1)
    angles = np.linspace(0, 2 * np.pi, len(rows) + 1)
    lines = {
        "Highest possible": (np.ones(len(rows)), PALETTE[1], "-"),
        "This student's mastery": (rows["mastery"].to_numpy(), PALETTE[0], "o-"),
        "Mean of all students": (rows["class_mean"].to_numpy(), "0.4", "--"),
    }
    for label, (values, colour, style) in lines.items():
        axes.plot(angles, np.append(values, values[0]), style, color=colour, label=label)
    names = [f"{textwrap.fill(row.skill, 18)}\n({row.answer})" for row in rows.itertuples()]
    axes.set_xticks(angles[:-1], names)
    axes.tick_params(axis="x", pad=34)
    axes.set_ylim(0, 1.02)
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    return png(figure)
