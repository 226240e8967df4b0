"""A file or a DataFrame as cells of stripped text, with the row numbers of a spreadsheet."""

import csv
import gzip
import io
import json
import re
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from benchmark.data.readers.options import LIMITS, Reading, within_limit
from benchmark.messages import UserError

SEPARATORS = ",", "\t", ";", "|"
SAMPLE_ROWS = 100
LIST_SEPARATOR = "\x1e"
"""Joins the items of a cell that holds a list."""


class Line(NamedTuple):
    row: int
    cells: list[str]
    """Up to the last one that is filled."""


@dataclass
class Cells:
    """Delimited text, or a grid that is ready. Rows of unequal length are read through `lines`."""

    name: str
    text: str = ""
    ready: pd.DataFrame | None = None

    @cached_property
    def grid(self) -> pd.DataFrame:
        """Every row, the header and any title included; empty rows and columns are gone."""
        grid = self._parsed() if self.ready is None else self.ready
        self.text, self.ready = "", grid
        filled = grid != ""
        return grid.loc[filled.any(axis=1), filled.any(axis=0)]

    @cached_property
    def top(self) -> list[Line]:
        return list(islice(self.lines(self.text[:2_000_000]), SAMPLE_ROWS))

    def lines(self, text: str | None = None) -> Iterator[Line]:
        """The rows that are not empty."""
        rows: Iterator[tuple[int, Any]]
        if self.ready is None:
            rows = enumerate(_split(text or self.text, self._layout[0]), 1)
        else:
            rows = ((row, cells) for row, *cells in self.ready.itertuples(name=None))
        for row, raw in rows:
            cells = [cell.strip() for cell in raw]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield Line(row, cells)

    @cached_property
    def _layout(self) -> tuple[str, int]:
        """The separator that gives the most rows one width, and the widest row that it gives."""

        def evidence(separator: str) -> tuple[int, int, int]:
            rows = islice(_split(self.text[:2_000_000], separator), SAMPLE_ROWS)
            widths = Counter(len(row) for row in rows if len(row) > 1)
            width, count = max(widths.items(), key=lambda item: item[::-1], default=(0, 0))
            return count, width, max(widths, default=0)

        separators = " " if _has_spaced_numbers(self.text) else SEPARATORS
        found = {separator: evidence(separator) for separator in separators}
        best = max(found, key=lambda separator: found[separator][:2])
        return best, found[best][2]

    def _parsed(self) -> pd.DataFrame:
        separator, width = self._layout
        within_limit("columns", width, self.name)
        if width < 2:
            raise UserError(
                f"{self.name} has no columns separated by commas, tabs, semicolons or bars"
            )
        # The first line fixes the width, so that a longer row is an error and never loses cells.
        padded = io.BytesIO((separator.join("x" * width) + "\n" + self.text).encode())
        bare = separator == "\t" and _has_bare_quotes(self.text)
        try:
            grid = pd.read_csv(
                padded, sep=separator, header=None, dtype=str, na_filter=False,
                skip_blank_lines=False, skipinitialspace=True,
                quoting=csv.QUOTE_NONE if bare else csv.QUOTE_MINIMAL,
            )  # fmt: skip
        except pd.errors.ParserError as error:
            if longer := re.search(r"in line (\d+)", str(error)):
                raise UserError(
                    f"row {int(longer[1]) - 1} of {self.name} has more cells than the header"
                ) from error
            raise UserError(f"{self.name} has a quotation mark that is never closed") from error
        grid = grid.iloc[1:].apply(lambda column: column.fillna("").str.strip())
        if self._lacks_corner(width):
            grid.loc[self.top[0].row] = ["", *self.top[0].cells]
        return grid

    def _lacks_corner(self, width: int) -> bool:
        """R writes no header above the names of its rows, so the others stand a place too early."""
        if len(self.top) < 3 or width < 3:
            return False
        header, *rows = (line.cells for line in self.top)
        if len(header) != width - 1 or any(len(row) < width for row in rows):
            return False
        names = [row[0] for row in rows]
        is_from_r = self.text.startswith('"') or names[:2] == ["1", "2"]
        is_from_r |= len({re.sub(r"\d+", "", name) for name in header[:2]}) == 1
        has_numbers = any(re.fullmatch(r"[\d.-]+|NA", cell) for cell in rows[0][1:])
        return is_from_r and has_numbers and len({*names}) == len(names)


def _split(text: str, separator: str) -> Iterator[list[str]]:
    """Ends early at a cell too long for a list of lines; `grid` takes any length."""
    with suppress(csv.Error):
        yield from csv.reader(
            io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True
        )


def _has_bare_quotes(text: str) -> bool:
    """DataShop quotes nothing, so a step's name may start with a mark that never closes."""
    return "Anon Student Id" in text[:2000] and bool(
        re.search(r'\t"(?!(?:[^"\t\n]|"")*+"[\t\r\n])', text)
    )


def read_cells(source: Any, reading: Reading) -> Cells:
    if isinstance(source, pd.DataFrame):
        return Cells("data", ready=_from_frame(source))
    if not isinstance(source, str | Path):
        raise UserError(f"give a path or a DataFrame, not a {type(source).__name__}")
    path = Path(source)
    if not path.is_file():
        raise UserError(f"there is no file {path}")
    within_limit("bytes", path.stat().st_size, path.name)
    suffix = path.suffix.lower()
    if suffix in (".xls", ".ods", ".numbers", ".zip"):
        raise UserError(f"cannot read {suffix} files; save {path.name} as CSV, xlsx or Parquet")
    try:
        if suffix in GRIDS:
            return Cells(path.name, ready=GRIDS[suffix](path, reading))
        return Cells(path.name, _decoded(path, reading))
    except (UserError, MemoryError):
        raise
    except Exception as error:  # each library has errors of its own for a damaged file
        cause = " ".join(str(error).split())
        raise UserError(f"cannot read {path.name} ({cause}); export it again") from error


def _decoded(path: Path, reading: Reading) -> str:
    with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
        # One read of the whole limit would have Windows set a gigabyte aside for any file.
        data = b"".join(islice(iter(lambda: file.read(2**20), b""), LIMITS["bytes"] // 2**20 + 1))
    within_limit("bytes", len(data), path.name)
    within_limit("rows", data.count(b"\n"), path.name)
    advice = f"{path.name} is not {reading.encoding} text; give its encoding, as in --encoding"
    try:
        text = data.decode(reading.encoding)
    except (UnicodeError, LookupError) as error:
        raise UserError(f"{advice} latin-1, or save it as UTF-8 ({error})") from error
    if "\0" in text:
        raise UserError(f"{advice} utf-16-le, or save it as UTF-8")
    return one_form(text.removeprefix("\ufeff"))


def _has_spaced_numbers(text: str) -> bool:
    """A matrix from R or NumPy has only spaces between its numbers, or its quoted words."""
    lines = [line for line in text[:200_000].splitlines()[:SAMPLE_ROWS] if line.strip()]
    spaced = re.compile(r' *(?:"[^"]*"|[^\s,;|]+)(?: +(?:[\d.e+-]+|NA|nan|TRUE|FALSE|"[^"]*"))+\s*')
    return 2 * sum(bool(spaced.fullmatch(line)) for line in lines) > len(lines)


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
    grid = used[reading.sheet or next(iter(used))].apply(as_text)
    return grid.set_axis(grid.index + 1)


def _from_parquet(path: Path, reading: Reading) -> pd.DataFrame:
    from pyarrow.parquet import read_metadata

    within_limit("rows", read_metadata(path).num_rows, path.name)
    return _from_frame(pd.read_parquet(path))


def _from_json(path: Path, reading: Reading) -> pd.DataFrame:
    """Records in a list, or one on each line. Each is an answer, or a student with theirs."""
    text = _decoded(path, reading).strip()
    if text.startswith("{"):
        records = [json.loads(line) for line in text.split("\n") if line.strip()]
    else:
        records = json.loads(text)
    if not isinstance(records, list) or not all(isinstance(r, dict) for r in records):
        raise UserError(f"{path.name} must hold a list of answers, or of students with theirs")
    return _from_frame(pd.DataFrame([a for r in records for a in _answers(r)], dtype=object))


def _answers(record: dict[str, Any]) -> list[dict[str, Any]]:
    """A student's answers are a list of records, or `responses` from questions to outcomes."""
    for name, value in record.items():
        if name == "responses" and isinstance(value, dict):
            value = [{"question": question, "correct": x} for question, x in value.items()]
        if isinstance(value, list) and value and all(isinstance(x, dict) for x in value):
            student = {key: x for key, x in record.items() if key != name}
            return [student | answer for answer in value]
    return [record]


GRIDS = {
    ".xlsx": _from_workbook,
    ".xlsm": _from_workbook,
    ".parquet": _from_parquet,
} | dict.fromkeys((".json", ".jsonl", ".jsonlines", ".ndjson"), _from_json)


def _from_frame(frame: pd.DataFrame) -> pd.DataFrame:
    within_limit("rows", len(frame), "the data")
    if any(frame.index.names) or not pd.api.types.is_integer_dtype(frame.index):
        named = [name for name in frame.index.names if name in frame.columns]
        frame = frame.reset_index(drop=bool(named), allow_duplicates=True)
    header = pd.DataFrame([[text_of(name) for name in frame.columns]], dtype=str)
    body = pd.DataFrame({i: as_text(frame.iloc[:, i]).array for i in range(frame.shape[1])})
    grid = pd.concat([header, body], ignore_index=True)
    return grid.set_axis(grid.index + 1)


def as_text(column: pd.Series) -> pd.Series:
    if column.dtype == object:
        return column.map(text_of).astype(str)
    codes, values = pd.factorize(column, use_na_sentinel=False)
    return pd.Series(pd.array([text_of(value) for value in values], str).take(codes), column.index)


def text_of(value: Any) -> str:
    if isinstance(value, str):
        return one_form(value).strip()
    if isinstance(value, list | tuple | np.ndarray):
        return LIST_SEPARATOR.join(map(text_of, value))
    if pd.isna(value):
        return ""
    if isinstance(value, float | np.floating) and value.is_integer():
        return str(int(value))  # an id that a spreadsheet, or a missing neighbour, made a float
    return text_of(str(value))


def one_form(text: str) -> str:
    """An accent is the same whether it is composed or not, and a space is a space."""
    return unicodedata.normalize("NFC", text).replace("\u00a0", " ")
