"""The one table renderer. In every format, a cell is text and never markup or a formula."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd
from tabulate import tabulate

from benchmark.messages import printable

_MARKDOWN = re.compile(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])")
_LATEX = {
    **{c: "\\" + c for c in "&%$#_{}"},
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}",
    "±": r"$\pm$",
}  # fmt: skip
_FORMULA = r"^(?='*\s*[=+\-@]|'*[\t\r])(?![+-]?\d+(?:\.\d+)?$)"
"""Where text would start a spreadsheet formula, or would seem to have been guarded already."""


def markdown_text(text: str) -> str:
    return _MARKDOWN.sub(lambda match: "\\" + match[0], printable(text))


def _latex_text(text: str) -> str:
    return printable(text).translate(str.maketrans(_LATEX))


@dataclass(frozen=True)
class Table:
    headers: Sequence[str]
    rows: Iterable[Sequence[object]]

    @classmethod
    def of(cls, rows: Iterable[Mapping[str, object]]) -> "Table":
        """From rows that name their columns."""
        rows = list(rows)
        headers = list(dict.fromkeys(name for row in rows for name in row))
        return cls(headers, [[row.get(name, "-") for name in headers] for row in rows])

    def markdown(self) -> str:
        headers, *rows = ([markdown_text(str(c)) for c in r] for r in (self.headers, *self.rows))
        return tabulate(rows, headers, "github", disable_numparse=True) + "\n"

    def latex(self, caption: str) -> str:
        headers, *rows = ([_latex_text(str(c)) for c in r] for r in (self.headers, *self.rows))
        body = tabulate(rows, headers, "latex_raw", disable_numparse=True)
        return f"\\begin{{table}}\n\\caption{{{_latex_text(caption)}}}\n{body}\n\\end{{table}}\n"

    def plain(self) -> str:
        rows = [[printable(str(cell)) for cell in row] for row in self.rows]
        return tabulate(rows, self.headers, "simple", disable_numparse=True) + "\n"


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
    quoting = csv.QUOTE_NONNUMERIC if carriage_return else csv.QUOTE_MINIMAL
    return guarded.to_csv(index=False, lineterminator="\n", quoting=quoting)


def parse_csv(text: str) -> pd.DataFrame:
    names = dict.fromkeys(("model", "dataset", "fingerprint", "source", "error"), str)
    return pd.read_csv(io.StringIO(text), dtype=names, keep_default_na=False, na_values=[""])


def number(value: float, digits: int = 3, sign: str = "") -> str:
    return "-" if pd.isna(value) else f"{round(value, digits) + 0:{sign}.{digits}f}"


def spread(mean: float, std: float, digits: int = 3) -> str:
    return number(mean, digits) + ("" if pd.isna(std) else f" ± {number(std, digits)}")
