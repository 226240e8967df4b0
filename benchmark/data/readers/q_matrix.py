"""A Q-matrix: pairs of question and skill, or a row a question with a 0/1 column for each skill."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from benchmark.data.readers import labels, values
from benchmark.data.readers.cells import read_cells
from benchmark.data.readers.columns import candidates, plain
from benchmark.data.readers.header import Headed, bare_row, numbered, with_header
from benchmark.data.readers.outcomes import points
from benchmark.data.readers.skills import with_skills
from benchmark.data.readers.table import Table
from benchmark.messages import UserError

NAME = "the Q-matrix"


def _headed(table: Table) -> Headed:
    cells = read_cells(table.reading.skills, replace(table.reading, sheet=None))
    cells.name, row = NAME, bare_row(cells.grid)
    return with_header(cells) if row is None else numbered(cells.grid, row, NAME, "Skill ")


def _ticks(column: pd.Series) -> pd.Series:
    return column.replace(["x", "X"], "1")


def _id_column(rows: pd.DataFrame) -> str | None:
    first = rows.iloc[:, 0]
    has_marks = values.is_binary(_ticks(first)) and (len(rows) > 2 or not first.is_unique)
    return [*candidates(rows, "question"), None if has_marks else rows.columns[0]][0]


def listed_questions(table: Table, columns: list[str]) -> set[str]:
    """Those of a gradebook's columns that the Q-matrix names."""
    if table.reading.skills is None:
        return set()
    rows = _headed(table).rows
    ids = _id_column(rows)
    names = pd.Series([n for n in rows.get(ids, ()) if plain(n) not in labels.TOTALS], dtype=str)
    return set(matched(table, names, pd.Index(columns, dtype=str)).dropna())


def with_q_matrix(table: Table, questions: pd.Index) -> Table:
    rows, headers, notes = _headed(table)
    if len(twice := [headers[column] for column in rows if headers[column] != column]):
        raise UserError(f"{NAME} has two columns named {twice[0]!r}; rename one")
    if column := _id_column(rows):
        rows = rows[(rows[column] != column) & ~rows[column].map(plain).isin(labels.TOTALS)]
        ids, others = rows[column], rows.drop(columns=column)
    else:
        ids, others = pd.Series(by_position(table, NAME, questions, len(rows)), rows.index), rows
        notes = [*notes, f"{NAME} names no questions, so its rows go with them by position"]
    marks = [c for c in others if values.is_binary(_ticks(others[c]))]
    lists = candidates((c for c in others if c not in marks or len(marks) == 1), "skill")
    own = replace(table, links=table.links[:0]).noting(*notes)
    if lists or (others.shape[1] == 1 and not marks):
        own = with_skills(own, ids, others[[*lists, *others][0]])
    else:
        own = _marked(own, ids, others)
        if not ids.isin(questions).any() and others.columns.isin(questions).mean() > 0.5:
            own = replace(own, links=own.links.set_axis(["skill", "question"], axis=1))
    given = own.links["question"]
    found = matched(table, given, questions)
    if found.isna().all() and not table.reading.quiz:
        raise UserError(
            f"no question of {NAME} is in the data: it has "
            f"{', '.join(given.unique()[:3]) or 'no links'}, "
            f"and the data has {', '.join(questions[:3])}"
        )
    if unknown := given[found.isna().to_numpy()].unique().tolist():
        own = own.noting(
            f"{len(unknown):,} questions of {NAME} have no answers, such as {unknown[0]}"
        )
    links = pd.concat([table.links, own.links.assign(question=found.array).dropna()])
    return replace(own, links=links, shown=table.shown)


def by_position(table: Table, name: str, questions: pd.Index, rows: int) -> list[str]:
    """A gradebook's questions from left to right, or a log's if they are numbered."""
    asked = list(table.question_columns)
    if not asked and len(questions) and questions.str.fullmatch(r"\d{1,9}").all():
        numbers = [int(question) for question in questions]
        asked = [str(n) for n in range(min(1, *numbers), max(numbers) + 1)[: rows + 1]]
    if len(asked) != rows:
        raise UserError(
            f"{name} names no questions, and its {rows:,} rows do not go with the data's "
            f"{len(asked or questions):,} by position; add a column named question"
        )
    return asked


def _marked(table: Table, ids: pd.Series, columns: pd.DataFrame) -> Table:
    """A skill may be called Sum or Mean; such a column is a total only if it adds up the others."""
    ticks = columns.apply(_ticks)
    cells = {c: values.once_each(lambda cells: points(cells, rough=True), ticks[c]) for c in ticks}
    skills = [c for c, x in cells.items() if 2 * x["score"].count() >= (~x["blank"]).sum()]
    found = pd.DataFrame({c: cells[c]["score"] for c in skills}).fillna(0)
    for column in list(skills):
        adds_up = (2 * found[column] == found.sum(axis=1)).all() and len(skills) > 1
        is_summary = labels.is_summary(column) or found[column].max() > 1
        if plain(column) in labels.TOTALS or (adds_up and is_summary):
            skills.remove(column)
    if not skills or ticks.empty:
        raise UserError(f"{NAME} needs a skill column, or a 0/1 column for each skill")
    for column in skills:
        if (bad := ~cells[column]["score"].isin([0, 1]) & ~cells[column]["blank"]).any():
            values.refuse(ticks[column], bad, f"is not 0 or 1, as a mark in {NAME} must be")
    row, skill = np.nonzero(found[skills].to_numpy())
    links = pd.DataFrame({"question": ids.array.take(row), "skill": pd.array(skills).take(skill)})
    return replace(table, links=links).noting(
        *(f"column {c} of {NAME} is no skill, and is passed over" for c in ticks if c not in skills)
    )


def matched(table: Table, given: pd.Series, questions: pd.Index) -> pd.Series:
    """Questions match exactly or, where that is unambiguous, by a plainer form of their name.

    For one of several files, they may be given as `quiz2: Q1`.
    """
    given = given.astype(str).reset_index(drop=True).str.removeprefix(f"{table.reading.quiz}: ")
    found = given.where(given.isin(questions))
    for ours, theirs in _FORMS:
        if found.notna().all():
            break
        names = pd.Series(questions, questions.map(ours))
        names = names[~names.index.duplicated(keep=False) & ~names.isin(found)]
        found = found.where(found.notna(), given.map(theirs).map(names).astype(found.dtype))
    return found


def _spaced(name: str) -> str:
    """`Q. 1` is `q1` and `12.0` is `12`, but `1.2` is not."""
    return re.sub(r"(?<=[^\W\d])[\s._]+|\.0$", "", name.casefold()).strip()


_FORMS = (
    (str.lower, str.lower),
    (_spaced, _spaced),
    (lambda header: _spaced(labels.bare(re.sub(r" \(\d+\)$", "", header))), _spaced),
    (lambda header: _spaced(header.partition(":")[0]), _spaced),
    (lambda header: _spaced(header.partition(":")[2]), _spaced),
    (lambda header: "q" + re.sub(r"^\D{0,9}(\d+\w?)\b.*", r"\1", header.lower()), _spaced),
)
"""Another letter case, other spacing, no marks or id after it, either half of `701: Text`, and
`Q1` for any question that is numbered 1."""
