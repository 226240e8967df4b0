"""From a column of text to the order of the answers. Nothing ambiguous is guessed."""

import re
import warnings

import pandas as pd
from pandas.tseries.api import guess_datetime_format

from benchmark.data.readers.values import is_blank, numbers, once_each, refuse
from benchmark.messages import UserError

_DAY_AND_MONTH = (
    r"^(?P<a>\d{1,2})(?P<mark>[./-])(?P<b>\d{1,2})[./-](?P<year>\d{4}|\d{2})\b,?(?P<rest>.*)$"
)
_ZONE = r" ([A-Z]{1,3}[A-Z]T)$"


def instants(column: pd.Series, date_format: str | None) -> pd.Series:
    """Numbers or times, whichever the column holds, to sort the answers by."""
    if not date_format and len(column) and column.str.isdecimal().all():
        return numbers(column)
    if (blank := is_blank(column)).any():
        refuse(column, blank, "leaves the answer without an order; fill it, or use --column order=")

    def parse(cells: pd.Series) -> pd.Series:
        if date_format:
            try:
                times = pd.to_datetime(cells, format=date_format, errors="coerce", utc=True)
            except (ValueError, re.error) as error:
                raise UserError(f"bad --date-format ({error}); write it as %d/%m/%Y") from error
        elif numbers(cells.head(20)).notna().all():
            times = numbers(cells)
        else:
            times = _dates(cells)
        if times.isna().any():
            refuse(
                cells, times.isna(), "is not a number or a time like the others; see --date-format"
            )
        return times

    return once_each(parse, column)


def _dates(cells: pd.Series) -> pd.Series:
    """Where day and month could be swapped, the file must settle it, or sort alike."""
    zone = cells.str.extract(_ZONE)[0]
    if zone.str[0].nunique() == 1:  # EST and EDT: one place's clock, by a name that is not unique
        cells = cells.str.replace(_ZONE, "", regex=True)
    short = cells.str.match(r"\d{1,2}[./-]\d{1,2}[./-]\d\d")
    if not short.any():
        return _parse_times(cells)
    found = cells[short].str.extract(_DAY_AND_MONTH)
    year = found["year"].mask(found["year"].str.len() == 2, "20" + found["year"])
    a, b = found["a"].str.zfill(2), found["b"].str.zfill(2)
    readings = [(b, a)] if (found["mark"] == ".").all() else [(b, a), (a, b)]
    possible = [(month, day) for month, day in readings if (month <= "12").all()]
    if not possible:
        refuse(
            cells,
            (b > "12").reindex(cells.index, fill_value=False),
            "has its day second, and other rows have it first",
        )
    first, *other = (
        _parse_times(cells.mask(short, year + "-" + month + "-" + day + found["rest"]))
        for month, day in possible
    )
    if other and not first.rank().equals(other[0].rank()):
        unclear = first != other[0]
        refuse(
            cells,
            unclear,
            "could be day first or month first; say which, as in --date-format %d/%m/%Y",
        )
    return first


def _parse_times(cells: pd.Series) -> pd.Series:
    """The quick ways first: ISO 8601, then the first other cell's format, then cell by cell."""
    times = pd.to_datetime(cells, format="ISO8601", errors="coerce", utc=True).dt.as_unit("us")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for guess in (guess_datetime_format, lambda _: "mixed"):
            left = cells[times.isna() & cells.str.contains(r"\d\D+\d")]
            if len(left) and (layout := guess(left.iloc[0])):
                times = times.fillna(
                    pd.to_datetime(left, format=layout, errors="coerce", utc=True).dt.as_unit("us")
                )
    return times
