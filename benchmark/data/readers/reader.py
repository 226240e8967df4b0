"""A user's files or DataFrames as an answer log."""

from dataclasses import replace
from typing import Any

import pandas as pd

from benchmark.data.log import UNTAGGED, AnswerLog
from benchmark.data.readers import several
from benchmark.data.readers.cells import read_cells
from benchmark.data.readers.columns import NAMES
from benchmark.data.readers.formats import FORMATS, format_of
from benchmark.data.readers.options import Reading, as_list, within_limit
from benchmark.data.readers.q_matrix import with_q_matrix
from benchmark.data.readers.skills import one_spelling
from benchmark.data.readers.table import Table, opened
from benchmark.messages import UserError

REMEMBERED = "format", "skill_separator", "pass_mark", "date_format", "ignore", "missing", "blank"
"""The options that a saved model applies again, beside the columns."""


def read_user_data(data: Any, reading: Reading) -> AnswerLog:
    formats: list[str] = []
    tables: list[Table] = []
    for source, own in several.readings(as_list(data), reading):
        try:
            format, table = _read(source, several.knowing_students(own, tables))
        except UserError as error:
            raise UserError(f"{own.quiz}: {error}" if own.quiz else error) from error
        formats.append(format)
        tables.append(table)
    table = several.joined(tables) if tables[0].reading.quiz else tables[0]
    return replace(_finished(table, reading), format=", ".join(dict.fromkeys(formats)))


def _read(source: Any, reading: Reading) -> tuple[str, Table]:
    cells = read_cells(source, reading)
    format, headed = format_of(cells, reading)
    table = opened(cells.name, headed, reading, FORMATS[format])
    for step in table.format.steps:
        table = step(table)
    if table.rows.empty:
        raise UserError(f"{table.name} holds no answers")
    if reading.skills is not None:
        table = with_q_matrix(table, _questions(table))
    return format, table


def _questions(table: Table) -> pd.Index:
    return pd.Index(table.rows["question"].unique(), dtype=str)


def _finished(table: Table, reading: Reading) -> AnswerLog:
    name, questions, links = table.name, _questions(table), table.links
    links = links[links["question"].isin(questions)].drop_duplicates(ignore_index=True)
    links["skill"], notes = one_spelling(links["skill"])
    within_limit("skills", links["skill"].nunique(), name)
    if untagged := len(questions) - links["question"].nunique():
        notes.append(f"{untagged:,} questions have no skill, and count under {UNTAGGED}")
    if not table.has_questions:
        notes.append("there are no questions, so each skill stands for one, and repeats stay")
    if reading.pass_mark is not None:
        notes.append(
            f"a score of {reading.pass_mark:g} or more counts as right; where the file gives a "
            "question's marks, that is a share of them"
        )

    log = table.noting(*notes).finish(name, links, ordered=table.ordered)
    within_limit("student-skill pairs", log.domain.students * log.domain.skills, name)
    options = {option: getattr(reading, option) for option in REMEMBERED}
    found = {role: "+".join(table.roles[role]) for role in NAMES if table.roles.get(role)}
    return replace(
        log,
        notes=log.notes + _case_notes(log),
        reading={"columns": {**reading.columns, **found}, **options, "shown": dict(table.shown)},
        question_columns=tuple(dict.fromkeys(table.question_columns.values())),
        has_questions=table.has_questions,
    )


def _case_notes(log: AnswerLog) -> tuple[str, ...]:
    """Ids are text, so case tells them apart. That may be a slip in the file, so say it."""
    notes = []
    for kind, ids in (("student", log.student_ids), ("question", log.question_ids)):
        index = pd.Index(ids)
        if len(alike := index[index.str.lower().duplicated()]):
            notes.append(
                f"{len(alike):,} {kind} ids differ from another in case alone and are kept apart, "
                f"such as {alike[0]}"
            )
    return tuple(notes)
