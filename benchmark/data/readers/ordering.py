"""The order of a log's answers: which column gives it, and which attempt is the first."""

import numpy as np
import pandas as pd

from benchmark.data.readers import values
from benchmark.data.readers.columns import NAMES, all_named, joined, named, plain
from benchmark.data.readers.instants import instants
from benchmark.data.readers.roles import stop_between
from benchmark.data.readers.sheet import Sheet
from benchmark.messages import UserError

COUNTERS = "orderid", "order"
CLOCK = r"([01]?\d|2[0-3]):\d\d.*"
EPOCH = 1e8
SPREADSHEET_DAYS = 36_526, 54_789
"""The years 2000 to 2050, as a spreadsheet numbers its days."""


def sort_answers(sheet: Sheet, cells: pd.DataFrame) -> None:
    """Sort `sheet.rows`, whose cells are in `cells`, and give them `order` if the file has one."""
    rows = sheet.rows
    keys = _order_keys(sheet, cells)
    by = [key.to_numpy() for key in keys]
    if keys:
        rows, sheet.ordered = rows.assign(order=keys[0]), True
        if keys[0].min() >= EPOCH and plain(sheet.roles["order"][0]) not in (*COUNTERS, "logid"):
            rows["timestamp"] = values.epoch_seconds(keys[0])
    if "attempt" in rows:
        by.append(rows["attempt"].to_numpy())
    if keys and not keys[0].is_monotonic_increasing:
        moves = _moves(rows, keys[0])
        if (moves <= 0).all() and (moves < 0).any():  # newest first, so ties are too
            by.append(-np.arange(len(rows)))
    if by:
        rows = rows.iloc[np.lexsort(by[::-1])]
    sheet.rows = _first_attempts_first(rows) if keys and "attempt" in rows else rows


def _order_keys(sheet: Sheet, cells: pd.DataFrame) -> list[pd.Series]:
    """Numbers to sort by: the order's, and then any that settle its ties."""
    rows, given = sheet.rows, sheet.roles.get("order")
    if given is not None:
        return [_key(sheet, cells, given), *_tie_breakers(cells, given)] if given else []
    used = {column for columns in sheet.roles.values() for column in columns}
    rivals = [[c] for c in all_named((c for c in cells if c not in used), NAMES["order"])]
    sheet.require_single(names[0] for names in rivals[:1])
    if clock := named((names[0] for names in rivals), "time"):
        date = named((names[0] for names in rivals), "date")
        if date and _is_clock(cells[clock]):
            rivals = [[date, clock] if r == [date] else r for r in rivals if r != [clock]]
        elif len(rivals) > 1 and not _is_instant(cells[clock]):
            rivals.remove([clock])
            sheet.notes.append(f"column {clock} may hold durations, and is not used")
        elif len(rivals) == 1 and _may_be_durations(sheet, cells[clock]):
            raise UserError(
                f"column {clock} could be when each answer was given or how long it took; "
                f"say which with --column order={clock} or --column seconds={clock}"
            )
    complete = [names for names in rivals if not values.is_blank(cells[names[0]]).any()]
    rivals = complete or rivals[:1]
    if not rivals:
        return []
    keys = [_key(sheet, cells, names) for names in rivals]
    if plain(rivals[0][0]) in COUNTERS and _restarts(rows, keys[0], alone=len(keys) == 1):
        counter = rivals.pop(0)[0]
        if not rivals:
            raise UserError(
                f"column {counter} starts again within a student's answers; join it to the column "
                f"that it counts in, as in --column order=quiz+{counter}, or use it as it is with "
                f"--column order={counter}"
            )
        keys.pop(0)
        sheet.notes.append(f"column {counter} starts again, so {rivals[0][0]} gives the order")
    for names, key in zip(rivals[1:], keys[1:], strict=True):
        both = np.lexsort([key, keys[0]])
        if (_moves(rows.iloc[both], key.iloc[both]) < 0).any():
            stop_between("order", rivals[0][0], names[0])
    sheet.roles["order"] = rivals[0]
    return [*keys, *_tie_breakers(cells, rivals[0])]


def _key(sheet: Sheet, cells: pd.DataFrame, names: list[str]) -> pd.Series:
    if len(names) > 1 and values.is_numeric(cells[names[-1]]):  # a counter within something
        parts = [_rank(sheet, cells[name]) for name in names]
        return pd.concat(parts, axis=1, keys=names).groupby(names).ngroup()
    found = instants(joined(cells, names, " "), sheet.reading.date_format)
    return found if pd.api.types.is_numeric_dtype(found) else found.astype("int64")


def _rank(sheet: Sheet, column: pd.Series) -> pd.Series:
    """Numbers or times, or for names such as a quiz's, the order in which they first stand."""
    if values.is_numeric(column) or _is_instant(column):
        return instants(column, None if values.is_numeric(column) else sheet.reading.date_format)
    return pd.Series(pd.factorize(column)[0], column.index)


def _tie_breakers(cells: pd.DataFrame, order: list[str]) -> list[pd.Series]:
    counters = (cells[c] for c in cells if plain(c) in COUNTERS and c not in order)
    return [values.once_each(values.numbers, c) for c in counters if values.is_numeric(c)]


def _moves(rows: pd.DataFrame, key: pd.Series) -> pd.Series:
    """How the key changes from each of a student's rows to their next."""
    return key.groupby(rows["student"].array, sort=False).diff().dropna()


def _restarts(rows: pd.DataFrame, counter: pd.Series, *, alone: bool) -> bool:
    """Whether a student has one number on two questions. Alone, it must also fall and rise."""
    if counter.is_unique:
        return False
    moments = rows[["student", "question"]].assign(order=counter).drop_duplicates()
    moves = _moves(rows, counter)
    both_ways = (moves < 0).any() and (moves > 0).any()
    return moments.duplicated(["student", "order"]).mean() > 0.02 and (both_ways or not alone)


def _is_clock(column: pd.Series) -> bool:
    """Times of day. Those that nearly all lie before 5 are minutes and seconds."""
    cells = column.drop_duplicates()
    hour = cells.str.extract(f"^{CLOCK}$")[0].astype(float)
    return bool(hour.notna().all() and (hour.max() >= 5 or cells.str.contains("[mM]").all()))


def _is_instant(column: pd.Series) -> bool:
    """Dates, seconds since 1970, or a spreadsheet's days: values that no duration has."""
    cells = column.head(1000)
    if not values.is_numeric(cells):
        return bool(cells.str.contains(r"\d[-/.]\w+[-/.]\d|\d{4}").all())
    found = values.numbers(cells)
    return bool(found.min() >= EPOCH or found.between(*SPREADSHEET_DAYS).all())


def _may_be_durations(sheet: Sheet, column: pd.Series) -> bool:
    """Unless it counts each student's answers, or rises down the file as durations would not."""
    if _is_instant(column):
        return False
    rows = sheet.rows
    found = values.durations(column)
    by_student = found.groupby(rows["student"].array)
    spans = by_student.max() - by_student.min() + 1
    if by_student.min().max() <= 1 and (spans == by_student.nunique()).all():
        return False
    place = by_student.rank(pct=True)
    sorted_by_duration = ((place - place.mean()) * rows["correct"]).mean() < -0.02
    return bool(sorted_by_duration or (_moves(rows, found) < 0).any())


def _first_attempts_first(rows: pd.DataFrame) -> pd.DataFrame:
    """Attempts at a question swap places to follow their numbers, unless those start again."""
    pair = rows.groupby(["student", "question"], sort=False).ngroup().to_numpy()
    again = rows.assign(pair=pair).duplicated(["pair", "attempt", "skill"]).to_numpy()
    attempt = np.where(np.isin(pair, pair[again]), 0, rows["attempt"])
    source = np.empty(len(rows), np.int64)
    source[np.argsort(pair, kind="stable")] = np.lexsort([attempt, pair])
    return rows.iloc[source]
