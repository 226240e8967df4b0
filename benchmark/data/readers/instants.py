"""From a column of text to times, or to numbers that give an order. Nothing is guessed."""

import re
import warnings
from typing import Any

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from benchmark.data.readers.options import Reading
from benchmark.data.readers.values import is_blank, is_numeric, numbers, once_each, refuse
from benchmark.messages import UserError
from edugraph_core.data import Floats

EPOCH = 1e8
"""Smaller numbers are no seconds since 1970."""
SPREADSHEET_DAYS = 36_526, 54_789
"""The years 2000 to 2050, as a spreadsheet numbers its days."""
MONTHS = (
    "jan|jän|ene|gen|sty|led|tammi|oca|янв|січ", "f[eé][bv]|lut|únor|helmi|şub|фев|лют",
    "m[aä]r(?!ras)|mrt|maa|břez|мар|бер", "a[pbv]r|kwi|dub|huhti|nis|апр|кві",
    "ma[iyjg]|mei|květ|touko|ма[йя]|тра", "jun|juin|giu|cze|červn|kesä|haz|июн|чер",
    "jul|juil|lug|lip|červenc|heinä|tem|июл|лип", "a[ug][gou]|aoû|ağu|sie|srp|elo|авг|сер",
    "se[pt]|wrz|zář|syys|eyl|сен|вер", "o[ckut]t|paź|říj|loka|eki|окт|жов",
    "nov|lis|marras|kas|ноя|лис", "d[eéi][csz]|gru|pros|joulu|ara|дек|гру",
)  # fmt: skip
"""How each month's name starts, in the languages of Europe."""
_DAY_AND_MONTH = (
    r"^(?P<a>\d{1,2})(?P<mark>[./-])(?P<b>\d{1,2})[./-](?P<year>\d{4}|\d{2})\b,?(?P<rest>.*)$"
)
_WORDED = r"^\D*(\d{1,2})\.? +(?:de +)?([^\W\d]+)\.? +(?:de +)?(\d{4})\D*(.*)$"
_YEAR_FIRST = r"^(\d{4}) ?[年년] ?(\d{1,2}) ?[月월] ?(\d{1,2}) ?[日일]\D*"
_DATE = (
    r"[^\d]{0,14}(\d{4}[-/.年년] ?\d{1,2}[-/.月월] ?\d{1,2}|\d{1,2}[-/.]\w{1,4}[-/.](\d{4}|\d\d)|"
    r"\d{1,2}\.? \D{3,18} \d{4}|[A-Z][a-z]{2,8}\.? \d{1,2},? \d{4})([ T,日일].*)?"
)
_ZONE = r" ([A-Z]{1,3}[A-Z]T)$"


def is_time(column: pd.Series) -> bool:
    """Whether its first values are dates, or seconds or finer from 1995 to 2040."""
    cells = column.head(200)
    cells = cells[~is_blank(cells)]
    if not is_numeric(cells):
        return len(cells) > 0 and bool(cells.str.fullmatch(_DATE).mean() > 0.8)
    return bool(epoch_seconds(numbers(cells, whole=True)).between(8e8, 2.2e9).all())


def epoch_seconds(instants: Any) -> Any:
    """From seconds, or their thousandths and finer, since 1970. No log is from past 5000."""
    latest = np.fmax.reduce(np.asarray(instants, float), initial=1)
    return instants / 1000 ** max(0, int(np.log10(latest) - 8) // 3)


def timestamps(found: pd.Series) -> pd.Series | None:
    """What `instants` gives, as seconds since 1970. None for numbers that only count."""
    if found.dtype.kind == "M":
        return (found - pd.Timestamp(0, tz=found.dt.tz)).dt.total_seconds()
    seconds = numbers_as_seconds(found.to_numpy())
    return None if seconds is None else pd.Series(seconds, found.index)


def numbers_as_seconds(found: Floats) -> Floats | None:
    low, high = np.fmin.reduce(found, initial=2**62), np.fmax.reduce(found, initial=0)
    if SPREADSHEET_DAYS[0] <= low <= high <= SPREADSHEET_DAYS[1] and (found % 1).any():
        return ((found - 25_569) * 86_400).round(3)
    return epoch_seconds(found) if low >= EPOCH else None


def day_first(cells: pd.Series, times: pd.Series) -> bool | None:
    """Whether dates such as 03/04/2025 were read with the day first. None if there are none."""
    sample = slice(None, None, len(cells) // 1000 + 1)
    found = cells.iloc[sample].str.extract(_DAY_AND_MONTH)[["a", "b"]].astype(float)
    found = found[(found["a"] - found["b"]).abs() > 0]
    if times.dtype.kind != "M" or found.empty:
        return None
    return bool((found["b"] == times[found.index].dt.month).mean() > 0.5)


def instants(column: pd.Series, reading: Reading) -> pd.Series:
    """Numbers or times, whichever the column holds, to sort the answers by."""
    date_format = reading.date_format
    if not date_format and len(column) and column.str.isdecimal().all():
        return _all_read(column, numbers(column))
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
            times = _dates(cells, (reading.shown or {}).get("day_first"))
        return _all_read(cells, times)

    return once_each(parse, column)


def _all_read(cells: pd.Series, times: pd.Series) -> pd.Series:
    if times.isna().any():
        refuse(cells, times.isna(), "is not a number or a time like the others; see --date-format")
    return times


def _dates(cells: pd.Series, day_is_first: bool | None) -> pd.Series:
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
    if day_is_first is not None:
        possible = possible[:1] if day_is_first else possible[-1:]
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
    """The quick ways first: ISO 8601, the first other cell's format, and cell by cell."""
    times = pd.to_datetime(cells, format="ISO8601", errors="coerce", utc=True).dt.as_unit("us")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for guess in (guess_datetime_format, lambda _: "mixed"):
            left = cells[times.isna()]
            left = _in_figures(left[left.str.contains(r"\d\D+\d")])
            if len(left) and (layout := guess(left.iloc[0])):
                times = times.fillna(
                    pd.to_datetime(left, format=layout, errors="coerce", utc=True).dt.as_unit("us")
                )
    return times


def _in_figures(cells: pd.Series) -> pd.Series:
    """`16 de marzo de 2026` and `2026年3月16日` as `2026-3-16`."""
    if not cells.head(20).str.contains(r"[^\d\s:./,+AMPTZ-]").any():
        return cells
    day, word, year, rest = (found for _, found in cells.str.extract(_WORDED).items())
    months = {
        name: str(number)
        for name in word.dropna().unique()
        for number, start in enumerate(MONTHS, 1)
        if re.match(start, name.lower())
    }
    spelled = year + "-" + word.map(months).astype(str) + "-" + day + " " + rest
    return spelled.fillna(cells.str.replace(_YEAR_FIRST, r"\1-\2-\3 ", regex=True))
