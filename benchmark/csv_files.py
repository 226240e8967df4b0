"""CSV, written so that no spreadsheet takes text for a formula."""

import csv
import io
import re

import pandas as pd

_FORMULA = r"^(?='*\s*[=+\-@]|'*[\t\r])(?![+-]?\d+(?:\.\d+)?$)"
"""Where text would start a spreadsheet formula, or would seem to have been guarded already."""


def csv_text(frame: pd.DataFrame) -> str:
    """CSV in which text that a spreadsheet would run gets a leading apostrophe."""
    guarded = frame.copy()
    for name in frame.select_dtypes(["str", "object", "category"]):
        column = frame[name].astype("category")
        guarded[name] = column.cat.rename_categories(
            lambda value: re.sub(_FORMULA, "'", value) if isinstance(value, str) else value
        )
    carriage_return = any(
        "\r" in str(value)
        for name in guarded.select_dtypes("category")
        for value in guarded[name].cat.categories
    )
    # Rounded numbers recur, and to spell each once saves a third of the time.
    for name in () if carriage_return else frame.select_dtypes("floating"):
        column = frame[name].astype("category")
        guarded[name] = column.cat.rename_categories(column.cat.categories.to_numpy().astype(str))
    quoting = csv.QUOTE_NONNUMERIC if carriage_return else csv.QUOTE_MINIMAL
    return guarded.to_csv(index=False, lineterminator="\n", quoting=quoting)


def unguarded(cells: pd.Series) -> pd.Series:
    """The text that `csv_text` was given."""
    return cells.map(lambda cell: re.sub(f"^'{_FORMULA[1:]}", "", cell)).astype(str)


def parse_csv(text: str) -> pd.DataFrame:
    names = dict.fromkeys(("model", "dataset", "fingerprint", "source", "error"), str)
    return pd.read_csv(io.StringIO(text), dtype=names, keep_default_na=False, na_values=[""])
