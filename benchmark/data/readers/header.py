"""Finding the header among the first rows."""

from collections import Counter
from typing import NamedTuple

import pandas as pd

from benchmark.data.readers.cells import SAMPLE_ROWS
from benchmark.data.readers.columns import NAMES, named
from benchmark.data.readers.values import is_blank, numbers
from benchmark.messages import UserError

UNNAMED = "(first column)"


class Headed(NamedTuple):
    rows: pd.DataFrame
    """A header that stands again gets a number: `KC`, `KC (2)`."""
    headers: dict[str, str]
    """Each column's header as the file has it."""
    notes: list[str]


def header_row(grid: pd.DataFrame) -> int:
    top = grid.head(SAMPLE_ROWS)
    for row, cells in zip(top.index, top.to_numpy(), strict=True):
        if all(named(cells, NAMES[role]) for role in ("student", "question", "correct")):
            return row
    # A header may lack its first cell, above the ids; a title is narrower than that.
    filled = (top != "").sum(axis=1)
    unnamed_corner = (top.iloc[:, 0] == "") & (top.shape[1] > 2)
    return (filled + unnamed_corner >= filled.quantile(0.9, interpolation="lower")).idxmax()


def bare_row(grid: pd.DataFrame) -> int | None:
    """Where a matrix starts that has marks in the place of a header, after an id or not."""
    for row, cells in grid.loc[: header_row(grid)].iterrows() if len(grid) else ():
        marks = cells.iloc[1:] if len(cells) > 3 else cells
        filled = marks[~is_blank(marks)]
        if len(filled) > 1 and filled.str.match(r"[01]").all() and is_share(filled):
            return row
    return None


def is_share(column: pd.Series) -> bool:
    """Whether every filled cell is a number from 0 to 1."""
    cells = column.drop_duplicates().str.normalize("NFKC")
    cells = cells[~is_blank(cells)]
    return bool(cells.str.match(r"[01.]").all() and numbers(cells).between(0, 1).all())


def numbered(grid: pd.DataFrame, row: int, name: str, prefix: str = "") -> Headed:
    """A matrix without a header. Its columns are numbered from 1, after any column of ids."""
    rows = grid.loc[row:]
    rows = rows.loc[:, (rows != "").any(axis=0)]
    ids = [UNNAMED] * (not is_share(rows.iloc[:, 0]))
    names = ids + [f"{prefix}{i + 1}" for i in range(rows.shape[1] - len(ids))]
    note = f"{name} has no header, so its columns are numbered from 1; its first row is row {row}"
    return Headed(rows.set_axis(names, axis=1), dict(zip(names, names, strict=True)), [note])


def with_header(grid: pd.DataFrame, name: str) -> Headed:
    """The rows under the header, with its names, and a note if anything stood above it."""
    if len(grid) < 2:
        raise UserError(f"{name} has no rows under its header")
    row = header_row(grid)
    headers = [" ".join(header.split()) for header in grid.loc[row]]
    body = grid.loc[row:].iloc[1:]
    used = [bool(header or (body[c] != "").any()) for header, c in zip(headers, body, strict=True)]
    body, headers = body.loc[:, used], [h for h, kept in zip(headers, used, strict=True) if kept]
    for place in (place for place, header in enumerate(headers) if place and not header):
        stray = body.iloc[:, place]
        if len(stray) < 3 or not (stray.is_unique and stray.str.isdecimal().all()):
            raise UserError(
                f"row {(stray != '').idxmax()} of {name} has a cell under no header (the header "
                f"is row {row}); name the column, or quote the cell that holds a separator"
            )
        headers[place] = "(row number)"
    if body.empty:
        raise UserError(f"{name} has no rows under its header")
    names: dict[str, str] = {}
    seen: Counter[str] = Counter()
    for header in (header or UNNAMED for header in headers):
        column = header
        while column in names:
            seen[header] += 1
            column = f"{header} ({seen[header] + 1})"
        names[column] = header
    above = grid.index.get_loc(row)
    notes = [f"the header of {name} is row {row}; {above} above it passed over"] if above else []
    return Headed(body.set_axis(list(names), axis=1), names, notes)
