"""One student's mastery of each skill over time, with their right and wrong answers."""

import textwrap

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from benchmark.reports.plotting import PALETTE, canvas, literal

MOST_SKILLS = 12


def trajectory_figure(student: str, mastery: pd.DataFrame, answers: pd.DataFrame) -> Figure:
    """A row for each of the most answered skills. `answers` has step, skill and correct."""
    counts = answers["skill"].value_counts()
    skills = answers["skill"][answers["skill"].isin(counts.index[:MOST_SKILLS])].unique()
    shown = f", on {MOST_SKILLS} of {len(counts)} skills" if len(counts) > MOST_SKILLS else ""
    figure = canvas(
        literal(f"{student}: mastery after each answer{shown}"), 9, 1.3 + 0.9 * len(skills)
    )
    panels = figure.subplots(len(skills), sharex=True, sharey=True, squeeze=False)[:, 0]
    for axes, skill in zip(panels, skills, strict=True):
        line = mastery[mastery["skill"] == skill].set_index("step")["mastery"]
        axes.step(line.index, line, where="post", color="#555555", linewidth=1)
        for correct, label, marker, colour in ((1, "Right", "o", 0), (0, "Wrong", "X", 4)):
            steps = answers["step"][(answers["skill"] == skill) & (answers["correct"] == correct)]
            axes.scatter(
                steps, line[steps], 30, PALETTE[colour], marker=marker, label=label, zorder=3
            )
        name = textwrap.fill(skill, 22, max_lines=3, placeholder="...")
        axes.set_ylabel(literal(name), rotation=0, ha="right", va="center")
        axes.set(ylim=(-0.08, 1.08), yticks=np.linspace(0, 1, 3))
        axes.grid(axis="y", alpha=0.3)
    panels[-1].set_xlabel("Answer")
    panels[-1].locator_params(axis="x", integer=True)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower right", ncols=2)
    return figure
