"""A file or a DataFrame as a grid of stripped text, with the row numbers of a spreadsheet."""

import csv
import gzip
import io
import re
import zipfile
import zlib
from collections import Counter
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmark.messages import UserError
from benchmark.userdata.options import LIMITS, Reading, within_limit

SEPARATORS = ",", "\t", ";", "|"
SAMPLE_ROWS = 100
LIST_SEPARATOR = "\x1e"
"""Joins the items of a cell that holds a list."""


def read_cells(source: Any, reading: Reading) -> pd.DataFrame:
    """Every row, the header and any title included; empty rows and columns are gone."""
    if isinstance(source, pd.DataFrame):
        grid = _from_frame(source)
    else:
        path = Path(source)
        if not path.is_file():
            raise UserError(f"there is no file {path}")
        within_limit("bytes", path.stat().st_size, path.name)
        suffix = path.suffix.lower()
        if suffix in (".xls", ".ods", ".numbers", ".zip", ".json"):
            raise UserError(f"cannot read {suffix} files; save {path.name} as CSV, xlsx or Parquet")
        read = {".xlsx": _from_workbook, ".xlsm": _from_workbook, ".parquet": _from_parquet}
        try:
            grid = read.get(suffix, _from_text)(path, reading)
        except UserError:
            raise
        except (
            OSError,
            ValueError,
            KeyError,
            EOFError,
            csv.Error,
            zipfile.BadZipFile,
            zlib.error,
        ) as error:
            raise UserError(f"cannot read {path.name}: {' '.join(str(error).split())}") from error
    filled = grid != ""
    return grid.loc[filled.any(axis=1), filled.any(axis=0)]


def _from_text(path: Path, reading: Reading) -> pd.DataFrame:
    with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
        data = file.read(LIMITS["bytes"] + 1)
    within_limit("bytes", len(data), path.name)
    within_limit("rows", data.count(b"\n"), path.name)
    advice = f"{path.name} is not {reading.encoding} text; give its encoding, as in --encoding"
    try:
        text = data.decode(reading.encoding).removeprefix("\ufeff").replace("\u00a0", " ")
    except (UnicodeError, LookupError) as error:
        raise UserError(f"{advice} latin-1, or save it as UTF-8 ({error})") from error
    if "\0" in text:
        raise UserError(f"{advice} utf-16-le, or save it as UTF-8")
    separator, width = _layout(text[:2_000_000])
    within_limit("columns", width, path.name)
    if width < 2:
        raise UserError(f"{path.name} has no columns separated by commas, tabs, semicolons or bars")
    # The first line fixes the width, so that a longer row is an error and never loses cells.
    padded = io.BytesIO((separator * (width - 1) + "\n" + text).encode())
    try:
        grid = pd.read_csv(
            padded, sep=separator, header=None, dtype=str, na_filter=False,
            skip_blank_lines=False, skipinitialspace=True, low_memory=False,
        )  # fmt: skip
    except pd.errors.ParserError as error:
        if longer := re.search(r"in line (\d+)", str(error)):
            raise UserError(
                f"row {int(longer[1]) - 1} of {path.name} has more cells than the header"
            ) from error
        raise UserError(f"{path.name} has a quotation mark that is never closed") from error
    return grid.apply(lambda column: column.fillna("").str.strip())


def _layout(sample: str) -> tuple[str, int]:
    """The separator that gives the most rows one width, and the widest row that it gives."""

    def evidence(separator: str) -> tuple[int, int, int]:
        rows = csv.reader(
            io.StringIO(sample, newline=""), delimiter=separator, skipinitialspace=True
        )
        widths: Counter[int] = Counter()
        with suppress(csv.Error):
            widths.update(len(row) for row in islice(rows, SAMPLE_ROWS) if len(row) > 1)
        width, count = max(widths.items(), key=lambda item: item[::-1], default=(0, 0))
        return count, width, max(widths, default=0)

    found = {separator: evidence(separator) for separator in SEPARATORS}
    best = max(found, key=lambda separator: found[separator][:2])
    return best, found[best][2]


def _from_workbook(path: Path, reading: Reading) -> pd.DataFrame:
    with zipfile.ZipFile(path) as archive:
        within_limit("bytes", sum(part.file_size for part in archive.infolist()), path.name)
    sheets = pd.read_excel(
        path, None, header=None, dtype=object, na_filter=False, engine="openpyxl"
    )
    used = {name: sheet for name, sheet in sheets.items() if sheet.shape[1] > 1}
    if reading.sheet not in used and len(used) != 1:
        raise UserError(
            f"choose a sheet of {path.name} with --sheet: {', '.join(used) or 'all are empty'}"
        )
    if reading.sheet is not None and reading.sheet not in used:
        raise UserError(
            f"{path.name} has no sheet {reading.sheet!r}; choose from: {', '.join(used)}"
        )
    grid = used[reading.sheet or next(iter(used))].apply(_as_text)
    return grid.set_axis(grid.index + 1)


def _from_parquet(path: Path, reading: Reading) -> pd.DataFrame:
    from pyarrow.parquet import read_metadata

    within_limit("rows", read_metadata(path).num_rows, path.name)
    return _from_frame(pd.read_parquet(path))


def _from_frame(frame: pd.DataFrame) -> pd.DataFrame:
    within_limit("rows", len(frame), "the data")
    if any(frame.index.names) or not pd.api.types.is_integer_dtype(frame.index):
        named = [name for name in frame.index.names if name in frame.columns]
        frame = frame.reset_index(drop=bool(named))
    header = pd.DataFrame([[_text(name) for name in frame.columns]], dtype=str)
    body = pd.DataFrame({i: _as_text(frame.iloc[:, i]).array for i in range(frame.shape[1])})
    grid = pd.concat([header, body], ignore_index=True)
    return grid.set_axis(grid.index + 1)


def _as_text(column: pd.Series) -> pd.Series:
    if column.dtype == object:
        return column.map(_text).astype(str)
    codes, values = pd.factorize(column, use_na_sentinel=False)
    return pd.Series(pd.array([_text(value) for value in values], str).take(codes), column.index)


def _text(value: Any) -> str:
    if isinstance(value, list | tuple | np.ndarray):
        return LIST_SEPARATOR.join(map(_text, value))
    if pd.isna(value):
        return ""
    if isinstance(value, float | np.floating) and value.is_integer():
        return str(int(value))  # an id that a spreadsheet, or a missing neighbour, made a float
    return str(value).replace("\u00a0", " ").strip()
