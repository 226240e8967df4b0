"""The logs of tutoring systems: KDD Cup 2010, DataShop and ASSISTments."""

import re

import pandas as pd

from benchmark.data.readers import values
from benchmark.data.readers.cells import LIST_SEPARATOR
from benchmark.data.readers.columns import given_roles, matching, named, plain
from benchmark.data.readers.long_log import read_long
from benchmark.data.readers.sheet import Sheet

AUTOMATIC_MODELS = "singlekc", "uniquestep"
"""The two skill models that DataShop adds to every data set."""
FAILED = "hint", "error", "bug", "initialhint", "hintlevelchange", "hintrequest"
UNGRADED = "study", "unknown", "ungraded"


def read_steps(sheet: Sheet) -> None:
    """A row for each step, with the outcome of its first attempt."""
    sheet.open()
    outcome = sheet.column("correct_first_attempt first_attempt")
    _read_datashop(sheet, outcome, "first_transaction_time step_start_time", "step_duration_sec")


def read_transactions(sheet: Sheet) -> None:
    """A row for each attempt or hint. A step's first is its answer."""
    sheet.open()
    attempt = values.once_each(values.numbers, sheet.rows[sheet.column("attempt_at_step")])
    sheet.drop(attempt != 1, "not the first attempt at a step")
    _read_datashop(sheet, sheet.column("outcome"), "time", "duration_sec")


def _read_datashop(sheet: Sheet, outcome: str, times: str, duration: str) -> None:
    """Step names recur, so a question is the hierarchy, the problem and the step together."""
    rows = sheet.rows
    words = values.once_each(lambda cells: cells.map(plain), rows[outcome])
    marked = rows[outcome].mask(words.isin(FAILED), "0").mask(words == "ok", "1")
    rows = sheet.rows = rows.assign(**{outcome: marked.mask(words.isin(UNGRADED), "")})
    if seconds := named(rows, duration):
        rows[seconds] = rows[seconds].str.removeprefix("<")
    answered = rows[~values.is_blank(rows[outcome])]
    complete = (
        column
        for name in (*times.split(), "row")
        if (column := named(rows, name)) and not values.is_blank(answered[column]).any()
    )
    sheet.roles = {
        "student": [sheet.column("anon_student_id")],
        "question": [
            *matching(rows, r"problem\W*_?hierarchy|level\W.*"),
            sheet.column("problem_name"),
            sheet.column("step_name"),
        ],
        "correct": [outcome],
        "skill": _skill_model(sheet),
        "order": list(complete)[:1],
        "seconds": [seconds] if seconds else [],
    }
    read_long(sheet, separator="~~")


def _skill_model(sheet: Sheet) -> list[str]:
    """The user's model, else `Default`, else the first. A step's further skills repeat a column."""
    models: dict[str, list[str]] = {}
    for column in sheet.rows:
        header = re.sub(r"\.\d+$", "", sheet.table.headers[column])
        if found := re.fullmatch(r"(?i)kc[\W_]+(?!category)(.+)", header):
            models.setdefault(plain(found[1]), []).append(column)
    given = given_roles(list(sheet.rows), sheet.reading).get("skill")
    ranked = sorted(models, key=lambda name: (name != "default", name in AUTOMATIC_MODELS))
    chosen = [models[name] for name in ranked if given is None or given == models[name][:1]]
    if not chosen:
        return []
    first, *others = chosen[0]
    cells = [sheet.rows[c].mask(sheet.rows[c] == ".", "") for c in (first, *others)]
    sheet.rows[first] = cells[0].str.cat(cells[1:], sep=LIST_SEPARATOR) if others else cells[0]
    if len(chosen) > 1:
        sheet.notes.append(
            f"of {len(chosen)} skill models, {first} is used; choose another as in "
            f"--column 'skill={chosen[1][0]}'"
        )
    return [first]


def read_assistments(sheet: Sheet) -> None:
    """The 2009 files. In the collapsed one `skill_id` is `11_12`, and only the first has a name."""
    sheet.open()
    rows = sheet.rows
    usual = {"student": "user_id", "question": "problem_id", "correct": "correct"}
    sheet.roles = {role: [sheet.column(name)] for role, name in usual.items()}
    sheet.roles["order"] = [sheet.column("order_id")]
    ids, names = named(rows, "skill_id"), named(rows, "skill_name")
    if ids and rows[ids].str.contains("_", regex=False).any():
        known = {}
        if names:
            titled = rows[rows[names] != ""].drop_duplicates(ids)
            known = dict(zip(titled[ids].str.split("_").str[0], titled[names], strict=True))

        def spelled(cells: pd.Series) -> pd.Series:
            lists = cells.mask(values.is_blank(cells), "").str.split("_")
            own = ([known.get(k, f"Skill {k}") for k in each if k] for each in lists)
            return pd.Series(map(LIST_SEPARATOR.join, own), dtype=str)

        if names:
            rows[names] = values.once_each(spelled, rows[ids])
        rows[ids] = rows[ids].str.replace("_", LIST_SEPARATOR)
    read_long(sheet)


def read_assistments_2015(sheet: Sheet) -> None:
    """It has no questions, and each `sequence_id` is a problem set on one skill."""
    sheet.open()
    sheet.roles = {"skill": [sheet.column("sequence_id")], "order": [sheet.column("log_id")]}
    sheet.has_questions = False
    read_long(sheet)
