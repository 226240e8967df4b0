"""A log with a row for each answer, or for each skill of an answer."""

from dataclasses import replace

import pandas as pd

from benchmark.data.readers import identity, values
from benchmark.data.readers.choices import against_key, given_key, with_options
from benchmark.data.readers.columns import joined, named, plain
from benchmark.data.readers.copies import drop_copies
from benchmark.data.readers.ordering import sort_answers, unsort_ties
from benchmark.data.readers.outcomes import marked
from benchmark.data.readers.roles import with_usual_roles
from benchmark.data.readers.skills import one_spelling, with_skills
from benchmark.data.readers.table import Table
from benchmark.messages import UserError


def without_questions(table: Table) -> Table:
    return table.with_roles(question=[])


def read_long(table: Table) -> Table:
    """Leave one row for each answer, in order."""
    table = with_usual_roles(table)
    roles = table.roles
    table = replace(table, has_questions=roles.get("question") != [])
    asked = "question" if table.has_questions else "skill"
    for role in ("student", asked):
        _require(table, role)
        table = table.without((table.rows[roles[role]] == "").all(axis=1), f"no {role}")
    if table.rows.empty:
        return table
    table, skill = _skill_names(table)
    cells = table.rows
    rows = pd.DataFrame({role: joined(cells, roles[role]) for role in ("student", asked)})
    if not table.has_questions:
        skill, notes = one_spelling(skill)
        table, rows["question"] = table.noting(*notes), skill
    rows = rows.assign(skill=skill).apply(values.categories)
    tagged = rows = rows.assign(sitting=rows["student"], source_row=rows.index)
    table = _with_credit(table, rows)
    table = table.without(table.rows["correct"].isna(), "no answer")
    if table.rows.empty:
        return table
    cells = cells if len(table.rows) == len(cells) else cells.loc[table.rows.index]
    table = with_values(table, cells)
    if table.has_questions:
        identity.refuse_restarted_numbers(table, cells)
    table = drop_copies(sort_answers(table, cells), cells)
    if not table.has_questions:
        table = identity.merge_skills_of_one_moment(table)
        tagged = table.rows
    if roles.get("skill"):
        pairs = tagged[["question", "skill"]].drop_duplicates().astype(str)
        table = with_skills(table, pairs["question"], pairs["skill"].rename(roles["skill"][0]))
    return with_options(unsort_ties(identity.merge_skill_rows(table)))


def _require(table: Table, role: str, advice: str = "") -> None:
    if not table.roles.get(role):
        raise UserError(
            f"{table.name} has no column for {role}; {advice}choose with --column {role}=NAME "
            f"from: {', '.join(table.rows.columns[:40])}"
        )


def _with_credit(table: Table, rows: pd.DataFrame) -> Table:
    """`rows` for the cells, with credit from the outcome's column or from an option and its key."""
    cells, roles = table.rows, table.roles
    own = {r: joined(cells, roles[r]) for r in ("correct", "option", "key") if roles.get(r)}
    if table.reading.key is not None and "correct" in own:  # the user's key marks them again
        own.setdefault("option", own.pop("correct"))
    if "correct" not in own and "option" in own:
        question = rows["question"].cat
        if len(keys := given_key(table, list(question.categories))):
            keys = keys.reindex(question.categories, fill_value="")
            own["key"] = pd.Series(keys.array.take(question.codes), rows.index)
    if "correct" not in own and {"option", "key"} <= own.keys():
        outcome = against_key(own["option"], own["key"], table.reading.missing)
        unkeyed = own["key"] == ""
    else:
        _require(table, "correct", "give --key for its responses, or " if "option" in own else "")
        outcome, unkeyed = own["correct"], pd.Series(False, rows.index)
    marks = None
    if roles.get("marks"):
        marks = values.once_each(values.numbers, joined(cells, roles["marks"]))
        if "correct" in plain(str(outcome.name)) and values.is_binary(outcome):  # 1 is no one point
            outcome = outcome.replace({"1": "true", "1.0": "true"})
    chosen = {role: own[role] for role in ("option", "key") if role in own and "option" in own}
    table = marked(replace(table, rows=rows.assign(**chosen)), outcome, marks)
    return table.without(unkeyed, "the key does not have the question")


def with_values(table: Table, cells: pd.DataFrame) -> Table:
    """With the response times, the split and the attempts' numbers that `cells` have."""
    if table.format.milliseconds and table.roles.get("seconds"):
        table = table.showing(milliseconds=plain(table.roles["seconds"][0]))
    parsers = {
        "seconds": lambda column: values.durations(column, table.format.milliseconds),
        "split": values.parts,
        "attempt": values.attempts,
    }
    return table.with_columns(
        {
            "part" if role == "split" else role: parse(joined(cells, table.roles[role]))
            for role, parse in parsers.items()
            if table.roles.get(role)
        }
    )


def _skill_names(table: Table) -> tuple[Table, pd.Series]:
    """Where a row has a skill's id and no name, the id's name elsewhere, or else the id."""
    rows = table.rows
    if not table.roles.get("skill"):
        return table, pd.Series("", rows.index, str)
    names, column = joined(rows, table.roles["skill"]), named(rows, "skill_id")
    if "skill" in table.reading.columns or column in (None, names.name):
        return table, names
    ids = rows[column].mask(values.is_blank(rows[column]), "")
    nameless = (names == "") & (ids != "")
    if not nameless.any():
        return table, names
    known = names[names != ""].groupby(ids).first()
    note = f"{nameless.sum():,} rows have no {names.name}, so their {column} names the skill"
    return table.noting(note), names.mask(nameless, ids.map(known).fillna("Skill " + ids))
