"""The order of a log's answers: which column gives it, and which attempt is the first."""

from dataclasses import replace

import numpy as np
import pandas as pd

from benchmark.data.readers import instants, values
from benchmark.data.readers.columns import NAMES, all_named, joined, named, plain
from benchmark.data.readers.identity import ALIKE, ANSWER_IDS
from benchmark.data.readers.roles import stop_between
from benchmark.data.readers.table import Table
from benchmark.messages import UserError, listed

COUNTERS = "orderid", "order"
CLOCK = r"([01]?\d|2[0-3]):\d\d.*"
SORTED = 12
"""So many changes of outcome, all one way, are no chance."""
Keys = dict[tuple[str, ...], pd.Series]
"""Columns that could give the order, best first, with their numbers or times."""


def sort_answers(table: Table, cells: pd.DataFrame) -> Table:
    """Sort the rows, whose cells are in `cells`, and give them `order` if the file has one."""
    given = table.roles.get("order")
    if given is None:
        table, found = _order_keys(table, cells)
    else:
        found = {tuple(given): _key(table, cells, given)} if given else {}
    table = _with_timestamps(table, cells, found)
    rows, keys = table.rows, [_sortable(key) for key in found.values()]
    if found:
        order = list(next(iter(found)))
        keys += _tie_breakers(cells, order)
        table = replace(table.with_roles(order=order), ordered=True)
        rows = rows.assign(order=keys[0])
    by = [key.to_numpy() for key in keys]
    if "attempt" in rows:
        by.append(rows["attempt"].to_numpy())
    if keys and not keys[0].is_monotonic_increasing:
        moves = _moves(rows, keys[0])
        if (moves <= 0).all() and (moves < 0).any():  # newest first, so ties are too
            by.append(-np.arange(len(rows)))
    if by:
        rows = rows.iloc[np.lexsort(by[::-1])]
    return replace(table, rows=_first_attempts_first(rows) if keys and "attempt" in rows else rows)


def unsort_ties(table: Table) -> Table:
    """Shuffle answers of one moment, such as a date, if the file has them sorted by outcome."""
    rows = table.rows
    if "order" not in rows or rows["order"].is_unique:
        return table
    ties = rows.iloc[np.argsort(rows["student"].cat.codes.to_numpy(), kind="stable")]
    student, skill, question = (ties[c].cat.codes for c in ("student", "skill", "question"))
    tied, step = (
        (student.diff() == 0) & (ties["order"].diff() == 0),
        np.sign(ties["correct"].diff()),
    )
    for beside in (tied, tied & (skill.diff() == 0)):
        changes = beside & (step != 0)
        if (changes & (question.diff() != 0)).sum() >= SORTED and abs(step[changes].mean()) > ALIKE:
            shuffled = rows.sample(frac=1, random_state=0).sort_values("order", kind="stable")
            rows = _first_attempts_first(shuffled) if "attempt" in rows else shuffled
            return replace(table, rows=rows).noting(
                f"answers with the same {'+'.join(table.roles['order'])} are sorted by outcome, so "
                "the file's order among them is not the order of answering; they are shuffled"
            )
    return table


def _with_timestamps(table: Table, cells: pd.DataFrame, keys: Keys) -> Table:
    """From the column that the user names, or else from the best of `keys` that holds times."""
    given = table.roles.get("timestamp")
    if given is not None:
        keys = {(*given,): keys.get((*given,))} if given else {}
    for names, key in keys.items():
        key = _key(table, cells, list(names)) if key is None else key
        seconds = instants.timestamps(key)
        if given or (seconds is not None and plain(names[0]) not in (*COUNTERS, *ANSWER_IDS)):
            table = table.with_columns({"timestamp": key if seconds is None else seconds})
            if (day_first := instants.day_first(cells[names[0]], key)) is not None:
                table = table.showing(day_first=day_first)
            return table if names == next(iter(keys)) else table.with_roles(timestamp=list(names))
    return table


def _order_keys(table: Table, cells: pd.DataFrame) -> tuple[Table, Keys]:
    rows, unused = table.rows, [c for c in cells if c not in table.used]
    rivals = [[c] for c in all_named([*unused, *table.roles.get("timestamp", ())], NAMES["order"])]
    table.require_single(names[0] for names in rivals[:1])
    if clock := named((names[0] for names in rivals), "time"):
        date = named((names[0] for names in rivals), "date")
        if date and _is_clock(cells[clock]):
            rivals = [[date, clock] if r == [date] else r for r in rivals if r != [clock]]
        elif len(rivals) > 1 and not _is_instant(cells[clock]):
            rivals.remove([clock])
            table = table.noting(f"column {clock} may hold durations, and is not used")
        elif len(rivals) == 1 and _may_be_durations(table, cells[clock]):
            raise UserError(
                f"column {clock} could be when each answer was given or how long it took; "
                f"say which with --column order={clock} or --column seconds={clock}"
            )
    if not rivals:
        return _by_values(table, cells, [*table.roles.get("timestamp", ()), *unused])
    complete = [names for names in rivals if not values.is_blank(cells[names[0]]).any()]
    keys = {tuple(names): _key(table, cells, names) for names in complete or rivals[:1]}
    first = next(iter(keys))
    if plain(first[0]) in COUNTERS and _restarts(rows, keys[first], alone=len(keys) == 1):
        del keys[first]
        if not keys:
            raise UserError(
                f"column {first[0]} starts again within a student's answers; join it to the column "
                f"that it counts in, as in --column order=quiz+{first[0]}, or use it as it is with "
                f"--column order={first[0]}"
            )
        by = next(iter(keys))[0]
        table = table.noting(f"column {first[0]} starts again, so {by} gives the order")
    return table, _agreeing(rows, keys)


def _agreeing(rows: pd.DataFrame, keys: Keys) -> Keys:
    (first, best), *others = ((names[0], _sortable(key)) for names, key in keys.items())
    for name, key in others:
        both = np.lexsort([key, best])
        if (_moves(rows.iloc[both], key.iloc[both]) < 0).any():
            stop_between("order", first, name)
    return keys


def _by_values(table: Table, cells: pd.DataFrame, unused: list[str]) -> tuple[Table, Keys]:
    """Times give the order whatever their header, unless they are a student's or a question's."""
    rows, keys, doubtful = table.rows, dict[tuple[str, ...], pd.Series](), []
    some = rows[rows["student"].isin(rows["student"].head(2000).unique()[:20])].head(20_000)

    def varies(column: str, within: str) -> bool:
        counts = cells[column][some.index].groupby(some[within]).nunique()
        return bool((counts > 1).any() or some[within].is_unique)

    for column in (c for c in unused if not some["student"].is_unique and varies(c, "student")):
        if instants.is_time(cells[column]) and varies(column, "question"):
            clocks = [c for c in unused if _is_clock(cells[c].head(1000))]
            is_day = not cells[column].head(100).str.contains(r":|^\d+$").any()
            names = [column, *clocks[:1]] if is_day else [column]
            try:
                keys[(*names,)] = _key(table, cells, names)
            except UserError:
                doubtful.append(column)
        elif _counts(cells[column][some.index], some["student"]):
            doubtful.append(column)
    if keys:
        by = "+".join(next(iter(keys)))
        return table.noting(f"column {by} holds times, and gives the order"), _agreeing(rows, keys)
    if doubtful:
        table = table.noting(
            f"the answers are in no order, though {listed(doubtful)} could give one; if so, give "
            f"--column 'order={doubtful[0]}'"
        )
    return table, {}


def _counts(column: pd.Series, student: pd.Series) -> bool:
    """Whether it is a time of day, or numbers the file's or each student's answers."""
    if not values.is_numeric(column):
        return _is_clock(column)
    found = values.numbers(column, whole=True)
    own = found.groupby(student.array)
    without_gaps = (own.max() - own.min() + 1 == own.size()).all()
    rises = (own.diff().dropna() > 0).all()
    return bool(
        rises or ((own.nunique() == own.size()).all() and (without_gaps or found.is_unique))
    )


def _key(table: Table, cells: pd.DataFrame, names: list[str]) -> pd.Series:
    if len(names) > 1 and values.is_numeric(cells[names[-1]]):  # a counter within something
        parts = [_rank(table, cells[name]) for name in names]
        return pd.concat(parts, axis=1, keys=names).groupby(names).ngroup()
    return instants.instants(joined(cells, names, " "), table.reading)


def _sortable(key: pd.Series) -> pd.Series:
    return key if pd.api.types.is_numeric_dtype(key) else key.astype("int64")


def _rank(table: Table, column: pd.Series) -> pd.Series:
    """Numbers or times, or for names such as a quiz's, the order in which they first stand."""
    if values.is_numeric(column):
        return values.once_each(values.numbers, column)
    if _is_instant(column):
        return instants.instants(column, table.reading)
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
    return bool(found.min() >= instants.EPOCH or found.between(*instants.SPREADSHEET_DAYS).all())


def _may_be_durations(table: Table, column: pd.Series) -> bool:
    """Unless it counts each student's answers, or rises down the file as durations would not."""
    if _is_instant(column):
        return False
    rows = table.rows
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
