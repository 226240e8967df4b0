"""Tutors' logs in which a question or its skills are spread over several columns."""

import re

import pandas as pd

from benchmark.data.readers import values
from benchmark.data.readers.cells import LIST_SEPARATOR
from benchmark.data.readers.columns import matching, named, plain
from benchmark.data.readers.table import Table

AUTOMATIC_MODELS = "singlekc", "uniquestep"
"""The two skill models that DataShop adds to every data set."""


def from_datashop(table: Table) -> Table:
    """Step names recur, so a question is the hierarchy, the problem and the step together."""
    if column := named(table.rows, "attempt_at_step"):
        attempt = values.once_each(values.numbers, table.rows[column])
        table = table.without(attempt != 1, "not the first attempt at a step")
    rows, outcome = table.rows, table.column(table.format.roles["correct"])
    for seconds in table.roles.get("seconds", ()):
        table = table.with_columns({seconds: rows[seconds].str.removeprefix("<")})
    answered = rows[~values.is_blank(values.once_each(table.in_usual_words, rows[outcome]))]
    times = (
        named(rows, name) for name in ["first_transaction_time", "step_start_time", "time", "row"]
    )
    roles = {
        "question": [
            *matching(rows, r"problem\W*_?hierarchy|level\W.*"),
            table.column("problem_name"),
            table.column("step_name"),
        ],
        "order": [c for c in times if c and not values.is_blank(answered[c]).any()][:1],
        "seconds": [],
    }
    return _with_skill_model(table.with_roles(**{**roles, **table.roles}))


def _with_skill_model(table: Table) -> Table:
    """The user's model, else `Default`, else the first. A step's further skills repeat a column."""
    rows, given = table.rows, table.roles.get("skill")
    models: dict[str, list[str]] = {}
    for column in rows:
        header = re.sub(r"\.\d+$", "", table.headers[column])
        if found := re.fullmatch(r"(?i)kc[\W_]+(?!category)(.+)", header):
            models.setdefault(plain(found[1]), []).append(column)
    ranked = sorted(models, key=lambda name: (name != "default", name in AUTOMATIC_MODELS))
    chosen = [models[name] for name in ranked if given is None or given == models[name][:1]]
    if not chosen:
        return table.with_roles(skill=given or [])
    first, *others = (rows[c].mask(rows[c] == ".", "") for c in chosen[0])
    skills = first.str.cat(others, sep=LIST_SEPARATOR) if others else first
    if len(chosen) > 1:
        table = table.noting(
            f"of {len(chosen)} skill models, {first.name} is used; choose another as in "
            f"--column 'skill={chosen[1][0]}'"
        )
    return table.with_columns({first.name: skills}).with_roles(skill=[first.name])


def with_collapsed_skills(table: Table) -> Table:
    """Where `skill_id` is `11_12`, only the first has a name in that row."""
    rows = table.rows
    ids, names = named(rows, "skill_id"), named(rows, "skill_name")
    if not ids or not rows[ids].str.contains("_", regex=False).any():
        return table
    table = table.with_columns({ids: rows[ids].str.replace("_", LIST_SEPARATOR)})
    if not names:
        return table
    titled = rows[rows[names] != ""].drop_duplicates(ids)
    known = dict(zip(titled[ids].str.split("_").str[0], titled[names], strict=True))

    def spelled(cells: pd.Series) -> pd.Series:
        lists = cells.mask(values.is_blank(cells), "").str.split("_")
        own = ([known.get(k, f"Skill {k}") for k in each if k] for each in lists)
        return pd.Series(map(LIST_SEPARATOR.join, own), dtype=str)

    return table.with_columns({names: values.once_each(spelled, rows[ids])})
