"""Finding the header among the first rows."""

import re
from collections import Counter
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmark.data.readers.cells import SAMPLE_ROWS, Cells
from benchmark.data.readers.columns import NAMES, named
from benchmark.data.readers.values import CODES, is_binary, is_blank, numbers
from benchmark.messages import UserError

UNNAMED = "(first column)"


class Headed(NamedTuple):
    rows: pd.DataFrame
    """A header that stands again gets a number: `KC`, `KC (2)`."""
    headers: dict[str, str]
    """Each column's header as the file has it."""
    notes: list[str]


def header_row(grid: pd.DataFrame) -> int:
    top = grid.head(SAMPLE_ROWS).to_numpy()
    for row, cells in zip(grid.index, top, strict=False):
        if all(named(cells, NAMES[role]) for role in ("student", "question", "correct")):
            return row
    # A header may lack its first cell, above the ids; a title is narrower than that.
    filled = (top != "").sum(axis=1)
    unnamed_corner = (top[:, 0] == "") & (top.shape[1] > 2)
    return grid.index[
        (filled + unnamed_corner >= np.quantile(filled, 0.9, method="lower")).argmax()
    ]


def in_one_row(cells: Cells) -> Cells:
    """A header of two rows, where a merged cell such as `Q1` spans `Answer` and `Score`, as one."""
    grid = cells.grid
    above = grid.loc[: header_row(grid)].iloc[-3:-1] if len(grid) > 3 else grid[:0]
    if len(above) < 2 or not (above != "").any(axis=0).all():
        return cells
    upper, lower = above.iloc[0], above.iloc[1]
    kinds = lower[lower != ""]
    if (upper != "").sum() < 3 or kinds.is_unique or not kinds.str.contains(r"[^\W\d]").all():
        return cells
    grid = grid.drop(index=above.index[0])
    grid.loc[above.index[1]] = (
        upper.where(upper != "").ffill().fillna("") + " " + lower
    ).str.strip()
    return Cells(cells.name, ready=grid)


def bare_row(grid: pd.DataFrame) -> int | None:
    """Where a matrix starts that has marks in the place of a header, after an id or not."""
    for row, cells in grid.loc[: header_row(grid)].iterrows() if len(grid) else ():
        marks = cells.iloc[1:] if len(cells) > 3 else cells
        filled = marks[~is_blank(marks)]
        if len(filled) > 1 and filled.str.match(r"[01]").all() and is_share(filled):
            return row
    return None


def scores_row(grid: pd.DataFrame) -> int | None:
    """Likewise for points: small numbers, which do not rise as numbered questions would."""
    if (row := bare_row(grid)) is not None or len(grid) < 2:
        return row
    row = header_row(grid)
    cells = grid.loc[row].iloc[1:]
    if not cells[~is_blank(cells)].str.fullmatch(r"\d{1,3}(\.\d+)?").all() or len(cells) < 2:
        return None
    found, corner = numbers(cells, whole=True).dropna(), grid.loc[row].iloc[0]
    is_headed = found.is_unique and not re.fullmatch(r"\d+", corner)
    return None if is_headed or (found.diff().dropna() > 0).all() else row


def is_triples(cells: Cells) -> bool:
    """Three columns without a header: two of ids, which recur but not together, and an outcome."""
    grid = cells.grid
    if grid.shape[1] != 3 or len(grid) < 6:
        return False
    rows = grid.loc[header_row(grid) :].head(10_000)
    student, question, correct = (column for _, column in rows.items())
    recurs = rows.apply(lambda column: column.duplicated(keep=False))
    is_long = recurs.iloc[0, :2].any() and recurs.iloc[:, :2].mean(axis=None) > 0.7
    has_pairs = pd.MultiIndex.from_arrays([student, question]).duplicated().mean() < 0.3
    is_headed = any(named([student.iloc[0], question.iloc[0]], names) for names in NAMES.values())
    has_outcomes = is_binary(correct) and not is_binary(question)
    return is_long and has_pairs and has_outcomes and not is_headed


def as_triples(cells: Cells) -> Headed:
    names = ["student", "question", "correct"]
    if cells.grid.shape[1] != len(names):
        raise UserError(f"{cells.name} does not have three columns; choose another --format")
    rows = cells.grid.loc[header_row(cells.grid) :].set_axis(names, axis=1)
    note = f"{cells.name} has no header, so its columns are taken as {', '.join(names)}"
    return Headed(rows, dict(zip(names, names, strict=True)), [note])


def as_matrix(cells: Cells) -> Headed:
    if cells.grid.empty:
        raise UserError(f"{cells.name} holds no answers")
    headed = numbered(cells.grid, scores_row(cells.grid) or cells.grid.index[0], cells.name)
    points = headed.rows.drop(columns=UNNAMED, errors="ignore").iloc[:2000, :20]
    found = points.apply(lambda column: numbers(column, whole=True))
    tops = found.mask(found.isin(CODES)).max().clip(lower=1)
    if tops.max() > max(10, 5 * tops.min()):
        raise UserError(f"{cells.name} has no header, and its columns are not alike; add one")
    return headed


def is_share(column: pd.Series) -> bool:
    """Whether every filled cell is a number from 0 to 1."""
    cells = column.drop_duplicates().str.normalize("NFKC")
    cells = cells[~is_blank(cells)]
    return bool(cells.str.match(r"[01.]").all() and numbers(cells).between(0, 1).all())


def numbered(grid: pd.DataFrame, row: int, name: str, prefix: str = "") -> Headed:
    """A matrix without a header. Its columns are numbered from 1, after any column of ids."""
    rows = grid.loc[row:]
    rows = rows.loc[:, (rows != "").any(axis=0)]
    first = rows.iloc[:, 0]
    are_points = first.duplicated().any() and first.str.fullmatch(r"\d{0,2}(\.\d+)?|NA").all()
    ids = [] if is_share(first) or are_points else [UNNAMED]
    names = ids + [f"{prefix}{i + 1}" for i in range(rows.shape[1] - len(ids))]
    note = f"{name} has no header, so its columns are numbered from 1; its first row is row {row}"
    return Headed(rows.set_axis(names, axis=1), dict(zip(names, names, strict=True)), [note])


def with_header(cells: Cells) -> Headed:
    """The rows under the header, with its names, and a note if anything stood above it."""
    grid, name = in_one_row(cells).grid, cells.name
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
