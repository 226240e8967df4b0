"""Finding the header among the first rows."""

import pandas as pd

from benchmark.messages import UserError
from benchmark.userdata.cells import SAMPLE_ROWS
from benchmark.userdata.columns import NAMES, named


def with_header(grid: pd.DataFrame, name: str) -> tuple[pd.DataFrame, list[str]]:
    """The rows under the header, with its names, and a note if anything stood above it."""
    if len(grid) < 2:
        raise UserError(f"{name} has no rows under its header")
    top = grid.head(SAMPLE_ROWS)
    filled = (top != "").sum(axis=1)
    long = [
        row for row, cells in zip(top.index, top.to_numpy(), strict=True)
        if all(named(cells, NAMES[role]) for role in ("student", "question", "correct"))
    ]  # fmt: skip
    # A header may lack its first cell, above the ids; a title is narrower than that.
    unnamed_corner = (top.iloc[:, 0] == "") & (top.shape[1] > 2)
    row = (
        long[0]
        if long
        else (filled + unnamed_corner >= filled.quantile(0.9, interpolation="lower")).idxmax()
    )
    headers = [" ".join(header.split()) for header in grid.loc[row]]
    body = grid.loc[row:].iloc[1:]
    used = (body != "").any(axis=0).to_numpy() | [bool(header) for header in headers]
    body, headers = body.loc[:, used], [h for h, kept in zip(headers, used, strict=True) if kept]
    if "" in headers[1:]:
        stray = body.iloc[:, headers.index("", 1)]
        raise UserError(
            f"row {(stray != '').idxmax()} of {name} has a cell under no header (the header is "
            f"row {row})"
        )
    if body.empty:
        raise UserError(f"{name} has no rows under its header")
    if repeated := pd.Index(headers)[pd.Index(headers).duplicated()].tolist():
        raise UserError(f"{name} has two columns named {repeated[0]!r} (the header is row {row})")
    above = grid.index.get_loc(row)
    notes = [f"the header of {name} is row {row}; {above} above it passed over"] if above else []
    return body.set_axis([header or "(first column)" for header in headers], axis=1), notes
