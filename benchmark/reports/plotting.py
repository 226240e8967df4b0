"""What all pictures share."""

import io
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.image import imread, imsave

PALETTE = "#0072B2", "#E69F00", "#009E73", "#CC79A7", "#D55E00", "#56B4E9"
"""Okabe and Ito's colours, which colour-blind readers can tell apart."""
MARKERS = "o", "^", "s", "D", "v"


def canvas(title: str, width: float, height: float) -> Figure:
    figure = Figure(figsize=(width, height), layout="constrained")
    figure.suptitle(title)
    return figure


def panels(title: str, columns: int, width: float, height: float) -> tuple[Figure, Any]:
    """A row of panels, with room for a legend beside them."""
    figure = canvas(literal(title), width + 1.8, height)
    row = figure.subplots(1, columns, squeeze=False)[0]
    for axes in row:
        axes.grid(alpha=0.3)
    return figure, row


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


def pictures(name: str, figures: Sequence[Figure]) -> dict[str, bytes]:
    """Figures of one width: one under another for the screen, and a page each for a paper."""
    screen, paper = io.BytesIO(), io.BytesIO()
    imsave(screen, np.vstack([imread(io.BytesIO(png(figure))) for figure in figures]), format="png")
    # Publishers refuse matplotlib's usual Type 3 fonts.
    with rc_context({"pdf.fonttype": 42}), PdfPages(paper, metadata={"CreationDate": None}) as pdf:
        for figure in figures:
            figure.set_layout_engine("none")
            pdf.savefig(figure)
    return {f"{name}.png": screen.getvalue(), f"{name}.pdf": paper.getvalue()}


def literal(text: str) -> str:
    """A user's text, which matplotlib would otherwise read as mathematics or leave out."""
    return text.replace("$", r"\$").replace("_", "\u200b_", text.startswith("_"))
