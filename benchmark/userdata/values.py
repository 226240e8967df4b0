"""From a column of text to outcomes, numbers and durations. Nothing ambiguous is guessed."""

from collections.abc import Callable
from typing import NoReturn

import numpy as np
import pandas as pd

from benchmark.messages import UserError

RIGHT = "true", "correct", "right", "yes", "y", "pass", "✓", "✔"
WRONG = "false", "incorrect", "wrong", "no", "n", "fail", "✗", "✘"
BLANK = (
    "",
    "na",
    "n/a",
    "#n/a",
    "nan",
    "null",
    "none",
    "-",
    "--",
    ".",
    "absent",
    "\N{EN DASH}",
    "\N{EM DASH}",
)
PARTS = {"train": 0, "training": 0, "valid": 1, "validation": 1, "val": 1, "dev": 1, "test": 2}


def refuse(column: pd.Series, bad: pd.Series, why: str) -> NoReturn:
    row = bad.idxmax()
    raise UserError(f"row {row}, column {column.name}: {column[row]!r} {why}")


def once_each(parse: Callable[[pd.Series], pd.Series], column: pd.Series) -> pd.Series:
    """Parse each distinct value once, at the row where it first stands."""
    codes, _ = pd.factorize(column)
    return parse(column.drop_duplicates()).take(codes).set_axis(column.index)


def is_blank(column: pd.Series) -> pd.Series:
    return column.str.lower().isin(BLANK)


def numbers(column: pd.Series, *, whole: bool = False) -> pd.Series:
    """NaN where a cell is no number. A mark that could mean two things is refused."""
    text = column.str.replace("[\\s'\u00a0\u202f]", "", regex=True).str.replace("\u2212", "-")
    percent = text.str.endswith("%")
    text = text.str.removesuffix("%")
    commas = text.str.fullmatch(r"[+-]?[\d.]*\d,\d[\d,.]*")
    grouped = text.str.fullmatch(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
    dotted = text.str.fullmatch(r"[+-]?[1-9]\d{0,2}(\.\d{3})+(,\d+)?")
    if (commas & ~grouped).any() or (dotted & (text.str.count(r"\.") > 1)).any():
        text = text.mask(dotted, text.str.replace(".", "")).str.replace(",", ".")
    elif commas.any():
        unclear = grouped & text.str.fullmatch(r"[+-]?\d+,\d{3}")
        if not whole and unclear.equals(commas) and not text.str.contains(".", regex=False).any():
            refuse(
                column, unclear, "could have a decimal comma or a thousands mark; save it without"
            )
        text = text.str.replace(",", "")
    elif dotted.any() and dotted.equals(text.str.contains(".", regex=False)):
        if whole:
            text = text.str.replace(".", "")
        elif text.str.fullmatch(r"[1-9]\d*").any():
            refuse(column, dotted, "could have a decimal point or a thousands mark")
    values = pd.to_numeric(text, errors="coerce")
    values = values.where(np.isfinite(values))
    return values.mask(percent, values / 100) if percent.any() else values


def looks_like_outcomes(column: pd.Series) -> bool:
    """Whether most filled cells are marks, and not names or remarks."""
    cells = column[~is_blank(column)].head(1000).str.lower()
    marks = cells.isin(RIGHT + WRONG) | numbers(cells).notna()
    return cells.empty or marks.mean() >= 0.5


def outcomes(column: pd.Series, pass_mark: float | None) -> pd.Series:
    """1, 0, or NaN for no answer."""

    def parse(cells: pd.Series) -> pd.Series:
        words, scores = cells.str.lower(), numbers(cells)
        if (bad := scores.isna() & ~words.isin(RIGHT + WRONG + BLANK)).any():
            refuse(
                cells,
                bad,
                "is neither right nor wrong; use 1 and 0, or leave such rows out with --keep",
            )
        if pass_mark is None and (bad := scores.notna() & ~scores.isin([0, 1])).any():
            refuse(
                cells,
                bad,
                "is not 0 or 1; for partial credit, give the lowest right score with --pass-mark",
            )
        passed = (
            (scores >= (1 if pass_mark is None else pass_mark)).astype(float).where(scores.notna())
        )
        return passed.mask(words.isin(RIGHT), 1.0).mask(words.isin(WRONG), 0.0)

    return once_each(parse, column)


def durations(column: pd.Series, *, milliseconds: bool) -> pd.Series:
    """Seconds, from plain numbers, m:ss or h:mm:ss. NaN where blank."""

    def parse(cells: pd.Series) -> pd.Series:
        values = numbers(cells, whole=milliseconds) / (1000 if milliseconds else 1)
        other = cells[values.isna() & ~is_blank(cells)]
        clock = other.str.replace(r"^(\d+:\d+(?:\.\d+)?)$", r"0:\1", regex=True)
        spans = pd.to_timedelta(clock, errors="coerce").dt.total_seconds()
        if spans.isna().any():
            refuse(
                other,
                spans.isna(),
                "is not a response time; --column seconds= leaves the column out",
            )
        return values.fillna(spans)

    return once_each(parse, column)


def parts(column: pd.Series) -> pd.Series:
    found = column.str.lower().map(PARTS)
    if found.isna().any():
        refuse(
            column,
            found.isna(),
            "is not train, validation or test; --column split= leaves the column out",
        )
    return found.astype(int)
