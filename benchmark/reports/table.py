"""The one table renderer. In every format, a cell is text and never markup."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from string import Template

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
_TABLE = Template(r"""\begin{table}[!htbp]
\centering
\caption{$caption}
\providecommand{\resizebox}[3]{#3}
\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%
$body}
\end{table}
""")


def markdown_text(text: str) -> str:
    return _MARKDOWN.sub(lambda match: "\\" + match[0], printable(text))


def _latex_text(text: str) -> str:
    return printable(text).translate(str.maketrans(_LATEX))


def heading(text: str, level: int = 2) -> str:
    return f"{'#' * level} {markdown_text(text)}\n"


class Marked(str):
    """A cell that LaTeX sets in bold if it is the best, and with a dagger if it is significant."""

    best = significant = False


def _latex_cell(cell: object) -> str:
    text = re.sub(r"(?<![\w-])-(?=\d)", "$-$", _latex_text(str(cell)))
    if isinstance(cell, Marked):
        text = rf"\textbf{{{text}}}" if cell.best else text
        text += r"$^\dagger$" if cell.significant else ""
    return text


@dataclass(frozen=True)
class Table:
    headers: Sequence[str]
    rows: Iterable[Sequence[object]]
    rival: str = ""
    """What a significant cell differs from."""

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
        """It needs booktabs. With graphicx too, a table that is wider than the text shrinks."""
        headers, *rows = ([_latex_cell(c) for c in r] for r in (self.headers, *self.rows))
        body = tabulate(rows, headers, "latex_raw", disable_numparse=True)
        rules = iter(["toprule", "midrule", "bottomrule"] if rows else ["toprule", "bottomrule"])
        body = re.sub(r"(?m)^\\hline$", lambda _: f"\\{next(rules)}", body)
        marks = [cell for row in self.rows for cell in row if isinstance(cell, Marked)]
        notes = [_latex_text(caption).removesuffix(".") + "."]
        if any(cell.best for cell in marks):
            notes.append("The best is in bold.")
        if any(cell.significant for cell in marks):
            rival = _latex_text(self.rival)
            notes.append(rf"$^\dagger$Differs from {rival}, at a corrected $p < 0.05$.")
        return _TABLE.substitute(caption=" ".join(notes), body=body)

    def plain(self) -> str:
        rows = [[printable(str(cell)) for cell in row] for row in self.rows]
        return tabulate(rows, self.headers, "simple", disable_numparse=True) + "\n"


Part = str | Table
"""Of a page: a table, or Markdown that ends its line."""


def markdown(parts: Iterable[Part]) -> str:
    return "\n".join(part if isinstance(part, str) else part.markdown() for part in parts)


def latex(parts: Iterable[Part]) -> str:
    """The tables alone. A caption is the last heading, and any text between it and the table."""
    tables, title, text = [], "", ""
    for part in parts:
        if isinstance(part, Table):
            caption = re.sub(
                r"\\(.)|`", lambda m: m[1] or "", f"{title}. {text}" if text else title
            )
            tables.append(part.latex(" ".join(caption.split())))
        is_text = isinstance(part, str) and not part.startswith(("#", "!["))
        text = str(part) if is_text else ""
        if isinstance(part, str) and part.startswith("#"):
            title = part.lstrip("# ").strip()
    return "\n".join(tables)


def pages(name: str, parts: Sequence[Part]) -> dict[str, str]:
    return {f"{name}.md": markdown(parts), f"{name}.tex": latex(parts)}


def number(value: float, digits: int = 3, sign: str = "") -> str:
    return "-" if pd.isna(value) else f"{round(value, digits) + 0:{sign}.{digits}f}"


def spread(mean: float, std: float, digits: int = 3) -> str:
    return number(mean, digits) + ("" if pd.isna(std) else f" ± {number(std, digits)}")
