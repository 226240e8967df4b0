"""The one table renderer. In every format, a cell is text and never markup."""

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


def markdown_text(text: str) -> str:
    return _MARKDOWN.sub(lambda match: "\\" + match[0], printable(text))


def _latex_text(text: str) -> str:
    return printable(text).translate(str.maketrans(_LATEX))


@dataclass(frozen=True)
class Table:
    headers: Sequence[str]
    rows: Iterable[Sequence[object]]

    def __post_init__(self) -> None:
        object.__setattr__(self, "rows", list(self.rows))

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


Part = str | Table
"""Of a page: a table, or Markdown that ends its line."""


def markdown(parts: Iterable[Part]) -> str:
    return "\n".join(part if isinstance(part, str) else part.markdown() for part in parts)


def latex(parts: Iterable[Part]) -> str:
    """The tables alone. A caption is the last heading, and any text between it and the table."""
    tables, heading, text = [], "", ""
    for part in parts:
        if isinstance(part, Table):
            caption = re.sub(
                r"\\(.)|`", lambda m: m[1] or "", f"{heading}. {text}" if text else heading
            )
            tables.append(part.latex(" ".join(caption.split())))
        is_text = isinstance(part, str) and not part.startswith(("#", "!["))
        text = str(part) if is_text else ""
        if isinstance(part, str) and part.startswith("#"):
            heading = part.lstrip("# ").strip()
    return "\n".join(tables)


def pages(name: str, parts: Sequence[Part]) -> dict[str, str]:
    return {f"{name}.md": markdown(parts), f"{name}.tex": latex(parts)}


def number(value: float, digits: int = 3, sign: str = "") -> str:
    return "-" if pd.isna(value) else f"{round(value, digits) + 0:{sign}.{digits}f}"


def spread(mean: float, std: float, digits: int = 3) -> str:
    return number(mean, digits) + ("" if pd.isna(std) else f" ± {number(std, digits)}")
