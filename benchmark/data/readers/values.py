"""From a column of text to outcomes, numbers and durations. Nothing ambiguous is guessed."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from benchmark.data.readers.columns import plain
from benchmark.messages import UserError

RIGHT = (
    "true", "correct", "right", "yes", "y", "pass", "✓", "✔", "wahr", "richtig", "vrai",
    "verdadero", "correcto", "verdadeiro", "correto", "vero", "waar", "истина", "верно", "正确",
)  # fmt: skip
WRONG = (
    "false", "incorrect", "wrong", "no", "n", "fail", "✗", "✘", "falsch", "faux", "falso",
    "incorrecto", "incorreto", "onwaar", "ложь", "неверно", "错误",
)  # fmt: skip
BLANK = (
    "", "na", "n/a", "#n/a", "nan", "null", "none", "-", "--", ".", "absent", "excused",
    "\N{EN DASH}", "\N{EM DASH}",
)  # fmt: skip
CODES = 7, 8, 9, 77, 88, 97, 98, 99, 777, 888, 997, 998, 999, 9997, 9998, 9999, 99999
"""What statistics packages write for no answer, beside negative numbers."""
MILLISECONDS = "msfirstresponse", "responsetimems"
PARTS = {"train": 0, "training": 0, "valid": 1, "validation": 1, "val": 1, "dev": 1, "test": 2}


def refuse(column: pd.Series, bad: pd.Series, why: str) -> NoReturn:
    first = bad.to_numpy().argmax()
    place = "" if column.name is None else f", column {column.name}"
    raise UserError(f"row {column.index[first]}{place}: {column.iloc[first]!r} {why}")


def once_each(parse: Callable[[pd.Series], Any], column: pd.Series) -> Any:
    """Parse each distinct value once, at the row where it first stands."""
    codes, _ = pd.factorize(column)
    first = np.diff(np.maximum.accumulate(codes), prepend=-1) > 0
    return parse(column[first]).take(codes).set_axis(column.index)


def is_blank(column: pd.Series) -> pd.Series:
    return column.str.lower().isin(BLANK)


def numbers(column: pd.Series, *, whole: bool = False) -> pd.Series:
    """NaN where a cell is no number. A mark that could mean two things is refused."""
    if len(column) and column.str.isdecimal().all():
        with suppress(ValueError, OverflowError):  # other scripts' digits, or past 64 bits
            return column.astype("int64[pyarrow]").astype("int64")
    text = column if column.str.isascii().all() else column.str.normalize("NFKC")
    text = text.str.replace("[\\s'\u00a0\u202f]", "", regex=True).str.replace("\u2212", "-")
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


def _filled(column: pd.Series) -> pd.Series:
    cells = column.drop_duplicates()
    return cells[~is_blank(cells)]


def is_numeric(column: pd.Series) -> bool:
    """Whether most of the first values are numbers."""
    cells = _filled(column.head(1000))
    return len(cells) > 0 and bool(numbers(cells, whole=True).notna().mean() > 0.5)


def scores(column: pd.Series) -> pd.Series:
    """Numbers, with 1 and 0 for words of right and wrong. NaN for anything else."""
    words = column.str.lower()
    return numbers(column).mask(words.isin(RIGHT), 1.0).mask(words.isin(WRONG), 0.0)


def is_binary(column: pd.Series) -> bool:
    cells = _filled(column)
    return len(cells) < 50 and bool(scores(cells).isin([0, 1]).all())


def categories(column: pd.Series) -> pd.Series:
    """Ids as sorted categories: every later step then compares numbers, and not text.

    Where all are whole numbers, `12.0` is the `12` that stands beside it.
    """
    codes, names = pd.factorize(column, sort=True)
    names = pd.Index(names, dtype=str)
    if names.str.endswith(".0").any() and names.str.fullmatch(r"\d*(\.0)?").all():
        merged, whole = pd.factorize(names.str.removesuffix(".0"), sort=True)
        codes, names = (merged[codes], whole) if len(whole) < len(names) else (codes, names)
    return pd.Series(pd.Categorical.from_codes(codes, names, validate=False), column.index)


def attempts(column: pd.Series) -> pd.Series:
    found = once_each(numbers, column)
    if found.isna().any():
        refuse(column, found.isna(), "is no attempt's number; --column attempt= leaves it out")
    return found


def durations(column: pd.Series, milliseconds: bool = False) -> pd.Series:
    """Seconds, from plain numbers, m:ss or h:mm:ss. NaN where blank."""
    milliseconds = milliseconds or plain(str(column.name)) in MILLISECONDS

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
    found = once_each(lambda cells: cells.str.lower().map(PARTS), column)
    if found.isna().any():
        refuse(
            column,
            found.isna(),
            "is not train, validation or test; --column split= leaves the column out",
        )
    return found.astype(int)
