"""A log with a row for each answer, or for each skill of an answer."""

import pandas as pd

from benchmark.data.filters import Filters
from benchmark.data.log import SAME_ANSWER
from benchmark.messages import UserError
from benchmark.userdata import values
from benchmark.userdata.columns import joined, named, plain
from benchmark.userdata.instants import instants
from benchmark.userdata.options import Reading
from benchmark.userdata.skills import split_skills

MILLISECONDS = "msfirstresponse", "responsetimems"


def read_long(kept: Filters, roles: dict[str, list[str]], reading: Reading) -> pd.DataFrame:
    """Leave one row for each answer in `kept`, in order, and return the question-skill links."""
    first = [roles["student"][0], roles["correct"][0]]
    kept.drop((kept.rows[first] == first).all(axis=1), "a repeat of the header")
    for role in ("student", "question"):
        kept.drop((kept.rows[roles[role]] == "").all(axis=1), f"no {role}")
    cells = kept.rows

    def column(role: str) -> pd.Series:
        return joined(cells, roles[role], " " if role == "order" else "+")

    rows = pd.DataFrame({"student": column("student"), "question": column("question")})
    rows["correct"] = values.outcomes(column("correct"), reading.pass_mark)
    rows["source_row"] = rows.index
    skill = pd.Series("", rows.index, str)
    if "skill" in roles:
        skill = _skill_names(column("skill"), cells, reading, kept.notes)
    rows["skill"], links = skill, split_skills(rows["question"], skill, reading, kept.notes)
    kept.rows = rows
    kept.drop(rows["correct"].isna(), "no answer")
    cells = cells.loc[kept.rows.index]
    if "seconds" in roles:
        milliseconds = plain(roles["seconds"][0]) in MILLISECONDS
        kept.rows["seconds"] = values.durations(column("seconds"), milliseconds=milliseconds)
    if "split" in roles:
        kept.rows["part"] = values.parts(column("split"))
    if "order" in roles and len(cells):
        _sort(kept, cells, roles["order"], column("order"), reading)
    _merge_skill_rows(kept, plain(roles.get("order", [""])[0]) == "orderid")
    return links


def _skill_names(
    names: pd.Series, cells: pd.DataFrame, reading: Reading, notes: list[str]
) -> pd.Series:
    """Where a row has a skill's id and no name, the id's name elsewhere, or else the id."""
    column = named(cells, "skill_id")
    if "skill" in reading.columns or column in (None, names.name):
        return names
    ids = cells[column].mask(values.is_blank(cells[column]), "")
    nameless = (names == "") & (ids != "")
    if nameless.any():
        notes.append(
            f"{nameless.sum():,} rows have no {names.name}, so their {column} names the skill"
        )
    known = names[names != ""].groupby(ids).first()
    return names.mask(nameless, ids.map(known).fillna("Skill " + ids))


def _sort(
    kept: Filters, cells: pd.DataFrame, names: list[str], text: pd.Series, reading: Reading
) -> None:
    if len(names) > 1 and all(values.numbers(cells[name].head(20)).notna().all() for name in names):
        keys = [instants(cells[name], None) for name in names]
        order = pd.concat(keys, axis=1).groupby(names).ngroup()
    else:
        order = instants(text, reading.date_format)
    rows = kept.rows.assign(order=order)
    if (
        plain(str(text.name)) == "time"
        and "order" not in reading.columns
        and _may_be_durations(rows)
    ):
        raise UserError(
            f"column {text.name} could be when each answer was given or how long it took; "
            f"say which with --column order={text.name} or --column seconds={text.name}"
        )
    by_student = order.groupby(rows["student"], sort=False).diff().dropna()
    zero = by_student * 0
    if (by_student <= zero).all() and (by_student < zero).any():  # newest first, so ties are too
        rows = rows[::-1]
    kept.rows = rows.sort_values("order", kind="stable")


def _may_be_durations(rows: pd.DataFrame) -> bool:
    """Small numbers that neither rise down the file nor number each student's answers."""
    order = rows["order"]
    if not pd.api.types.is_numeric_dtype(order) or order.min() >= 30_000:
        return False
    rising = (order.groupby(rows["student"]).diff().dropna() >= 0).all()
    counting = (order % 1 == 0).all() and _tells_answers_apart(rows)
    return not rising and not counting


def _tells_answers_apart(rows: pd.DataFrame) -> bool:
    """Whether the order is so fine that two equal rows are one answer. A bare date is not."""
    moments = rows.drop_duplicates(["student", "order", "question"])
    return moments.duplicated(["student", "order"]).mean() < 0.02


def _merge_skill_rows(kept: Filters, order_is_an_id: bool) -> None:
    """Rows are one answer if they share an `order_id`, or differ in their skill alone."""
    rows = kept.rows
    moment = [name for name in ("student", "question", "order") if name in rows]
    if order_is_an_id:
        extra = rows.duplicated(moment)
        if (clash := extra & ~rows.duplicated([*moment, "correct"])).any():
            raise UserError(
                f"row {clash.idxmax()} shares its order_id with a row that has another outcome"
            )
    else:
        same = [*moment, "correct", *(["seconds"] if "seconds" in rows else [])]
        if "order" in rows and _tells_answers_apart(rows):
            kept.drop(rows.duplicated([*same, "skill"]), "an exact copy of another row")
            rows = kept.rows
        attempt = rows.groupby([*same, "skill"], dropna=False, sort=False).cumcount()
        extra = rows[same].assign(attempt=attempt).duplicated()
    kept.drop(extra, SAME_ANSWER)
