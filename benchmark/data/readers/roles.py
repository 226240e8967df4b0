"""The column behind each role of a log. Where two could be, the values decide, or the user does."""

from collections.abc import Callable
from typing import NoReturn

import pandas as pd

from benchmark.data.readers import values
from benchmark.data.readers.columns import NAMES, candidates, named, plain
from benchmark.data.readers.table import Table
from benchmark.messages import UserError


def with_usual_roles(table: Table) -> Table:
    """Fill, by their headers, the roles that neither the user nor the format names.

    The order is left to `ordering`, which needs the answers to judge its columns.
    """
    for role in ("student", "question", "marks", "correct", "skill", "attempt", "seconds", "split"):
        if role in table.roles or (role == "correct" and table.roles.get("key")):
            continue
        rivals = candidates((c for c in table.rows if c not in table.used), role)
        table.require_single(rivals[:1])
        if role == "correct":
            rivals = _outcome_columns(table, rivals)
        elif role in ("attempt", "marks"):
            rivals = [c for c in rivals if values.is_numeric(table.rows[c])]
        for other in rivals[1:]:
            both = table.rows[[rivals[0], other]].drop_duplicates()
            both = both[~values.is_blank(both[rivals[0]]) & ~values.is_blank(both[other])]
            if DISAGREE.get(role, _differ)(table, both[rivals[0]], both[other]):
                stop_between(role, rivals[0], other)
        if rivals:
            table = table.with_roles(**{role: rivals[:1]})
    for role in (role for role in ("option", "key") if role not in table.roles):
        if column := named((c for c in table.rows if c not in table.used), NAMES[role]):
            is_outcome = plain(column) == "correct" and not _is_key(table, column)
            table = table if is_outcome else table.with_roles(**{role: [column]})
    return table


def stop_between(role: str, first: str, other: str) -> NoReturn:
    raise UserError(
        f"{first} and {other} could each be the {role}, and they disagree; choose with "
        f"--column {role}=NAME"
    )


def _tells_more_apart(table: Table, first: pd.Series, other: pd.Series) -> bool:
    """Namesakes and topics are coarser than ids and skills, and a row's own id is no rival."""
    return bool(first.duplicated().any()) and not table.rows[other.name].is_unique


def _is_another_skill(table: Table, first: pd.Series, other: pd.Series) -> bool:
    is_its_id = plain(str(other.name)) in ("skillid", "skillids", "kcid", "conceptid")
    return not is_its_id and _tells_more_apart(table, first, other)


def _differ(_: Table, first: pd.Series, other: pd.Series) -> bool:
    return bool((values.numbers(first) != values.numbers(other)).any())


def _outcomes_differ(table: Table, first: pd.Series, other: pd.Series) -> bool:
    mark = table.reading.pass_mark
    scores = [values.scores(column) for column in (first, other)]
    right = [x == 1 if mark is None or x.isin([0, 1]).all() else x >= mark for x in scores]
    return bool((right[0] != right[1]).any())


def _times_differ(_: Table, first: pd.Series, other: pd.Series) -> bool:
    return bool(((values.durations(first) - values.durations(other)).abs() > 1).any())


def _parts_differ(_: Table, first: pd.Series, other: pd.Series) -> bool:
    ours, theirs = (column.str.lower().map(values.PARTS) for column in (first, other))
    return bool(theirs.notna().all() and (ours != theirs).any())


DISAGREE: dict[str, Callable[[Table, pd.Series, pd.Series], bool]] = {
    "student": _tells_more_apart,
    "question": _tells_more_apart,
    "skill": _is_another_skill,
    "correct": _outcomes_differ,
    "seconds": _times_differ,
    "split": _parts_differ,
}


def _outcome_columns(table: Table, rivals: list[str]) -> list[str]:
    """Of several, those that are not the key: points if the file has marks, else right and wrong.

    There is none where the only one is the key to the responses beside it.
    """
    rows = table.rows
    if len(rivals) > 1:  # beside another, `first_attempt` says which attempt it is
        rivals = [c for c in rivals if plain(c) != "firstattempt" and (rows[c] != "").any()]
        rivals = [c for c in rivals if not _is_key(table, c)] or rivals
        binary = [c for c in rivals if values.is_binary(rows[c])]
        has_marks = any(not values.is_binary(rows[c]) for c in table.roles.get("marks", ()))
        if table.reading.pass_mark is None and not has_marks:
            rivals = binary or rivals[:1]
        else:
            rivals = [c for c in rivals if c not in binary][:1] or binary
    response, key = named(rows, NAMES["option"]), named(rows, NAMES["key"])
    if response and key and rivals == [key] and _is_key(table, key):
        given, wanted = rows[response].str.casefold(), rows[key].str.casefold()
        if wanted.isin(given.unique()).all() and not _is_key(table, response):
            return []
    return rivals


def _is_key(table: Table, column: str) -> bool:
    """Whether a column has one value for each question, whoever answers it."""
    if not (question := table.roles.get("question")):
        return False
    pairs = table.rows[[*question, column]].drop_duplicates()
    return len(table.rows) >= 2 * len(pairs) and not pairs.duplicated(question).any()
