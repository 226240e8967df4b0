"""What all pictures share."""

import io
from collections.abc import Iterable
from typing import Any

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

PALETTE = "#0072B2", "#E69F00", "#009E73", "#CC79A7", "#D55E00", "#56B4E9"
"""Okabe and Ito's colours, which colour-blind readers can tell apart."""
MARKERS = "o", "^", "s", "D", "v"


def canvas(title: str, width: float, height: float) -> Figure:
    figure = Figure(figsize=(width, height), layout="constrained")
    figure.suptitle(title)
    return figure


def panels(title: str, rows: int, columns: int, width: float, height: float) -> tuple[Figure, Any]:
    """A grid of panels of this size each, with room for a legend beside each row."""
    figure = canvas(title, columns * width + 1.8, rows * height + 0.4)
    grid = figure.subplots(rows, columns, squeeze=False)
    for axes in grid.flat:
        axes.grid(alpha=0.3)
    return figure, grid


def styles(models: Iterable[str]) -> dict[Any, dict[str, Any]]:
    """A colour and a marker for each model. Neighbours differ in both, for print in grey."""
    return {
        model: {"color": PALETTE[n % len(PALETTE)], "marker": MARKERS[n % len(MARKERS)], "ms": 5}
        for n, model in enumerate(dict.fromkeys(models))
    }


def legend_beside(axes: Axes, of: Axes) -> None:
    handles, labels = of.get_legend_handles_labels()
    axes.legend(handles, labels, frameon=False, loc="center left", bbox_to_anchor=(1, 0.5))


def png(figure: Figure) -> bytes:
    for axes in figure.axes:
        for side in {"top", "right"} & set(axes.spines):
            axes.spines[side].set_visible(False)
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=110, metadata={"Software": None})
    return buffer.getvalue()


def pictures(name: str, figure: Figure) -> dict[str, bytes]:
    """For the screen, and for a paper. Publishers refuse matplotlib's usual Type 3 fonts."""
    screen, buffer = png(figure), io.BytesIO()
    figure.set_layout_engine("none")
    with rc_context({"pdf.fonttype": 42}):
        figure.savefig(buffer, format="pdf", metadata={"CreationDate": None})
    return {f"{name}.png": screen, f"{name}.pdf": buffer.getvalue()}


def literal(text: str) -> str:
    """A user's text, which matplotlib would otherwise read as mathematics or leave out."""
    return text.replace("$", r"\$").replace("_", "\u200b_", text.startswith("_"))
