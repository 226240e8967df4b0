"""The column behind each role of a log. Where two could be, the values decide, or the user does."""

from collections.abc import Callable
from typing import NoReturn

import pandas as pd

from benchmark.data.readers import values
from benchmark.data.readers.columns import NAMES, all_named, given_roles, named, plain
from benchmark.data.readers.outcomes import against_key
from benchmark.data.readers.sheet import Sheet
from benchmark.messages import UserError

RESPONSES = "response answer student_answer user_answer given_answer answer_value chosen choice"
KEYS = "key answer_key correct_answer correct_option correct_response correct_choice correct"


def fill_roles(sheet: Sheet) -> None:
    """The user's columns come first, then the format's, and then the usual headers.

    The order is left to `ordering`, which needs the answers to judge its columns.
    """
    roles = sheet.roles = sheet.roles | given_roles(list(sheet.rows), sheet.reading)
    for role in (role for role in NAMES if role not in roles and role != "order"):
        used = {column for columns in roles.values() for column in columns}
        rivals = all_named((c for c in sheet.rows if c not in used), NAMES[role])
        sheet.require_single(rivals[:1])
        if role == "correct":
            rivals = _outcome_columns(sheet, rivals)
        elif role in ("attempt", "marks"):
            rivals = [c for c in rivals if values.is_numeric(sheet.rows[c])]
        for other in rivals[1:]:
            both = sheet.rows[[rivals[0], other]].drop_duplicates()
            both = both[~values.is_blank(both[rivals[0]]) & ~values.is_blank(both[other])]
            if DISAGREE.get(role, _differ)(sheet, both[rivals[0]], both[other]):
                stop_between(role, rivals[0], other)
        if rivals:
            roles[role] = rivals[:1]


def stop_between(role: str, first: str, other: str) -> NoReturn:
    raise UserError(
        f"{first} and {other} could each be the {role}, and they disagree; choose with "
        f"--column {role}=NAME"
    )


def _tells_more_apart(sheet: Sheet, first: pd.Series, other: pd.Series) -> bool:
    """Namesakes and topics are coarser than ids and skills, and a row's own id is no rival."""
    return bool(first.duplicated().any()) and not sheet.rows[other.name].is_unique


def _is_another_skill(sheet: Sheet, first: pd.Series, other: pd.Series) -> bool:
    is_its_id = plain(str(other.name)) in ("skillid", "skillids", "kcid", "conceptid")
    return not is_its_id and _tells_more_apart(sheet, first, other)


def _differ(_: Sheet, first: pd.Series, other: pd.Series) -> bool:
    return bool((values.numbers(first) != values.numbers(other)).any())


def _outcomes_differ(sheet: Sheet, first: pd.Series, other: pd.Series) -> bool:
    mark = sheet.reading.pass_mark
    scores = [values.scores(column) for column in (first, other)]
    right = [x == 1 if mark is None or x.isin([0, 1]).all() else x >= mark for x in scores]
    return bool((right[0] != right[1]).any())


def _times_differ(_: Sheet, first: pd.Series, other: pd.Series) -> bool:
    return bool(((values.durations(first) - values.durations(other)).abs() > 1).any())


def _parts_differ(_: Sheet, first: pd.Series, other: pd.Series) -> bool:
    ours, theirs = (column.str.lower().map(values.PARTS) for column in (first, other))
    return bool(theirs.notna().all() and (ours != theirs).any())


DISAGREE: dict[str, Callable[[Sheet, pd.Series, pd.Series], bool]] = {
    "student": _tells_more_apart,
    "question": _tells_more_apart,
    "skill": _is_another_skill,
    "correct": _outcomes_differ,
    "seconds": _times_differ,
    "split": _parts_differ,
}


def _outcome_columns(sheet: Sheet, rivals: list[str]) -> list[str]:
    """Of several, those that hold right and wrong, and are not the key. Else response and key."""
    rows = sheet.rows
    if len(rivals) > 1:  # beside another, `first_attempt` says which attempt it is
        rivals = [c for c in rivals if plain(c) != "firstattempt" and (rows[c] != "").any()]
        rivals = [c for c in rivals if not _is_key(sheet, c)] or rivals
        binary = [c for c in rivals if values.is_binary(rows[c])]
        if sheet.reading.pass_mark is None:
            rivals = binary or rivals[:1]
        else:
            rivals = [c for c in rivals if c not in binary][:1] or binary
    response, key = named(rows, RESPONSES), named(rows, KEYS)
    if response and key and rivals in ([], [key]) and _is_key(sheet, key):
        given, wanted = rows[response].str.casefold(), rows[key].str.casefold()
        if not rivals or (wanted.isin(given).all() and not _is_key(sheet, response)):
            name = f"{response} = {key}"
            sheet.rows = rows.assign(**{name: against_key(rows[response], rows[key])})
            return [name]
    return rivals


def _is_key(sheet: Sheet, column: str) -> bool:
    """Whether a column has one value for each question, whoever answers it."""
    if not (question := sheet.roles.get("question")):
        return False
    pairs = sheet.rows[[*question, column]].drop_duplicates()
    return len(sheet.rows) >= 2 * len(pairs) and not pairs.duplicated(question).any()
