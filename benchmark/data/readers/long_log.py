"""A log with a row for each answer, or for each skill of an answer."""

import pandas as pd

from benchmark.data.readers import identity, values
from benchmark.data.readers.columns import joined, named
from benchmark.data.readers.ordering import sort_answers
from benchmark.data.readers.outcomes import outcomes
from benchmark.data.readers.roles import fill_roles
from benchmark.data.readers.sheet import Sheet
from benchmark.data.readers.skills import one_spelling, split_skills
from benchmark.messages import UserError


def read_long(sheet: Sheet, separator: str | None = None) -> None:
    """Leave one row for each answer in the sheet, in order. `separator` is the format's own."""
    if not sheet.has_questions:
        sheet.roles["question"] = []
    fill_roles(sheet)
    roles = sheet.roles
    sheet.has_questions = roles.get("question") != []
    asked = "question" if sheet.has_questions else "skill"
    for role in ("student", asked, "correct"):
        if not roles.get(role):
            raise UserError(
                f"{sheet.name} has no column for {role}; choose with --column {role}=NAME "
                f"from: {', '.join(sheet.rows.columns[:40])}"
            )
    for role in ("student", asked):
        sheet.drop((sheet.rows[roles[role]] == "").all(axis=1), f"no {role}")
    cells = sheet.rows

    def column(role: str) -> pd.Series:
        return joined(cells, roles[role])

    skill = _skill_names(sheet, column("skill")) if roles.get("skill") else ""
    rows = pd.DataFrame({"student": column("student"), "question": column(asked), "skill": skill})
    if not sheet.has_questions:
        rows["question"] = rows["skill"] = one_spelling(rows["skill"], sheet.notes)
    rows = rows.apply(_categories)
    marks = values.once_each(values.numbers, column("marks")) if roles.get("marks") else None
    scores = column("correct")
    if not sheet.has_questions and (scores == "0").any():  # as pyBKT writes no answer
        scores = scores.mask(scores == "-1", "")
    rows["correct"] = outcomes(scores, sheet.reading.pass_mark, marks)
    sheet.rows = tagged = rows.assign(source_row=rows.index)
    sheet.drop(rows["correct"].isna(), "no answer")
    if sheet.rows.empty:
        return
    cells = cells if len(sheet.rows) == len(cells) else cells.loc[sheet.rows.index]
    parsers = {"seconds": values.durations, "split": values.parts, "attempt": values.attempts}
    for role, parse in parsers.items():
        if roles.get(role):
            sheet.rows["part" if role == "split" else role] = parse(column(role))
    if sheet.has_questions:
        identity.refuse_restarted_numbers(sheet, cells)
    sort_answers(sheet, cells)
    identity.drop_copies(sheet, cells)
    if not sheet.has_questions:
        identity.merge_skills_of_one_moment(sheet)
        tagged = sheet.rows
    if roles.get("skill"):
        pairs = tagged[["question", "skill"]].drop_duplicates().astype(str)
        names = pairs["skill"].rename(roles["skill"][0])
        sheet.links = split_skills(pairs["question"], names, sheet, separator)
    identity.merge_skill_rows(sheet)


def _categories(column: pd.Series) -> pd.Series:
    """Ids as sorted categories: every later step then compares numbers, and not text."""
    codes, names = pd.factorize(column, sort=True)
    return pd.Series(pd.Categorical.from_codes(codes, names, validate=False), column.index)


def _skill_names(sheet: Sheet, names: pd.Series) -> pd.Series:
    """Where a row has a skill's id and no name, the id's name elsewhere, or else the id."""
    column = named(sheet.rows, "skill_id")
    if "skill" in sheet.reading.columns or column in (None, names.name):
        return names
    ids = sheet.rows[column].mask(values.is_blank(sheet.rows[column]), "")
    nameless = (names == "") & (ids != "")
    if not nameless.any():
        return names
    sheet.notes.append(
        f"{nameless.sum():,} rows have no {names.name}, so their {column} names the skill"
    )
    known = names[names != ""].groupby(ids).first()
    return names.mask(nameless, ids.map(known).fillna("Skill " + ids))
