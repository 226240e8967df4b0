"""A Q-matrix: pairs of question and skill, or a row a question with a 0/1 column for each skill."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from benchmark.data.readers import extras, values
from benchmark.data.readers.cells import read_cells
from benchmark.data.readers.columns import NAMES, named, plain
from benchmark.data.readers.header import Headed, bare_row, numbered, with_header
from benchmark.data.readers.sheet import Sheet
from benchmark.data.readers.skills import split_skills
from benchmark.messages import UserError

NAME = "the Q-matrix"


def _table(sheet: Sheet) -> Headed:
    grid = read_cells(sheet.reading.skills, replace(sheet.reading, sheet=None)).grid
    row = bare_row(grid)
    return with_header(grid, NAME) if row is None else numbered(grid, row, NAME, "Skill ")


def _ticks(column: pd.Series) -> pd.Series:
    return column.replace(["x", "X"], "1")


def _id_column(rows: pd.DataFrame) -> str | None:
    first = rows.iloc[:, 0]
    has_marks = values.is_binary(_ticks(first)) and (len(rows) > 2 or not first.is_unique)
    return named(rows, NAMES["question"]) or (None if has_marks else rows.columns[0])


def listed_questions(sheet: Sheet, columns: list[str]) -> set[str]:
    """Those of a gradebook's columns that the Q-matrix names."""
    if sheet.reading.skills is None:
        return set()
    rows = _table(sheet).rows
    ids = _id_column(rows)
    names = (
        rows[ids][~rows[ids].map(plain).isin(extras.TOTALS)] if ids else pd.Series([], dtype=str)
    )
    return set(_matched(names, pd.Index(columns, dtype=str)).dropna())


def read_q_matrix(sheet: Sheet, questions: pd.Index) -> pd.DataFrame:
    rows, headers, notes = _table(sheet)
    sheet.notes += notes
    if len(twice := [headers[column] for column in rows if headers[column] != column]):
        raise UserError(f"{NAME} has two columns named {twice[0]!r}; rename one")
    if column := _id_column(rows):
        rows = rows[(rows[column] != column) & ~rows[column].map(plain).isin(extras.TOTALS)]
        ids, others = rows[column], rows.drop(columns=column)
    else:
        ids, others = pd.Series(_by_position(sheet, questions, len(rows)), rows.index), rows
    marks = [c for c in others if values.is_binary(_ticks(others[c]))]
    lists = named((c for c in others if c not in marks or len(marks) == 1), NAMES["skill"])
    if lists or (others.shape[1] == 1 and not marks):
        links = split_skills(ids, others[lists or others.columns[0]], sheet)
    else:
        links = _marked(ids, others, sheet.notes)
        if not ids.isin(questions).any() and others.columns.isin(questions).mean() > 0.5:
            links = links.set_axis(["skill", "question"], axis=1)  # a row for each skill
    given, found = links["question"], _matched(links["question"], questions)
    if found.isna().all():
        raise UserError(
            f"no question of {NAME} is in the data: it has "
            f"{', '.join(given.unique()[:3]) or 'no links'}, "
            f"and the data has {', '.join(questions[:3])}"
        )
    if unknown := given[found.isna()].unique().tolist():
        sheet.notes.append(
            f"{len(unknown):,} questions of {NAME} have no answers, such as {unknown[0]}"
        )
    return links.assign(question=found).dropna()


def _by_position(sheet: Sheet, questions: pd.Index, rows: int) -> list[str]:
    """A gradebook's columns from left to right, or a log's questions if they are numbered."""
    asked = sheet.asked
    if not asked and questions.str.fullmatch(r"\d{1,9}").all():
        asked = [
            str(n)
            for n in range(min(1, *map(int, questions)), max(map(int, questions)) + 1)[: rows + 1]
        ]
    if len(asked) != rows:
        raise UserError(
            f"{NAME} names no questions, and its {rows:,} rows do not go with the data's "
            f"{len(asked or questions):,} by position; add a column named question"
        )
    sheet.notes.append(f"{NAME} names no questions, so its rows go with them by position")
    return asked


def _marked(ids: pd.Series, columns: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """A skill may be called Sum or Mean; such a column is a total only if it adds up the others."""
    ticks = columns.apply(_ticks)
    skills = [c for c in ticks if values.looks_like_outcomes(ticks[c])]
    found = ticks[skills].apply(values.scores).fillna(0)
    for column in list(skills):
        adds_up = (2 * found[column] == found.sum(axis=1)).all() and len(skills) > 1
        is_summary = extras.SUMMARY.fullmatch(plain(column)) or found[column].max() > 1
        if plain(column) in extras.TOTALS or (adds_up and is_summary):
            skills.remove(column)
    notes += [
        f"column {c} of {NAME} is no skill, and is passed over" for c in ticks if c not in skills
    ]
    if not skills or ticks.empty:
        raise UserError(f"{NAME} needs a skill column, or a 0/1 column for each skill")
    for column in (ticks[c] for c in skills if not values.is_binary(ticks[c])):
        bad = ~values.scores(column).isin([0, 1]) & ~values.is_blank(column)
        values.refuse(column, bad, f"is not 0 or 1, as a mark in {NAME} must be")
    row, skill = np.nonzero(found[skills].to_numpy())
    return pd.DataFrame({"question": ids.array.take(row), "skill": pd.array(skills).take(skill)})


def _matched(given: pd.Series, questions: pd.Index) -> pd.Series:
    """Questions match exactly or, where that is unambiguous, by a plainer form of their name."""
    found = given.where(given.isin(questions))
    for form in _FORMS:
        if found.notna().all():
            break
        names = pd.Series(questions, questions.map(form))
        names = names[~names.index.duplicated(keep=False) & ~names.isin(found)]
        alike = given.map(str.lower if form is str.lower else _spaced).map(names)
        found = found.where(found.notna(), alike.astype(found.dtype))
    return found


def _spaced(name: str) -> str:
    """`Q. 1` is `q1`, but `1.2` is not `12`."""
    return re.sub(r"(?<=[^\W\d])[\s._]+", "", name.casefold()).strip()


_FORMS = (
    str.lower,
    _spaced,
    lambda header: _spaced(extras.MARKS_IN_HEADER.sub("", re.sub(r" \(\d+\)$", "", header))),
    lambda header: _spaced(header.partition(":")[0]),
    lambda header: _spaced(header.partition(":")[2]),
)
"""Another letter case, other spacing, no marks or id after it, and either half of `701: Text`."""
