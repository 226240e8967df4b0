"""What all pictures share."""

import io

from matplotlib.figure import Figure

PALETTE = "#0072B2", "#E69F00", "#009E73", "#CC79A7", "#D55E00", "#56B4E9"
"""Okabe and Ito's colours, which colour-blind readers can tell apart."""
MARKERS = "o", "^", "s", "D"


def canvas(title: str, width: float, height: float) -> Figure:
    figure = Figure(figsize=(width, height), layout="constrained")
    figure.suptitle(title)
    return figure


def png(figure: Figure) -> bytes:
    for axes in figure.axes:
        for side in {"top", "right"} & set(axes.spines):
            axes.spines[side].set_visible(False)
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=110, metadata={"Software": None})
    return buffer.getvalue()


def literal(text: str) -> str:
    """A user's text, which matplotlib would otherwise read as mathematics or leave out."""
    return text.replace("$", r"\$").replace("_", "\u200b_", text.startswith("_"))
