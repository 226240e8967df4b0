"""A user's file or DataFrame as an answer log."""

from dataclasses import replace
from typing import Any

import pandas as pd

from benchmark.data.log import UNTAGGED, AnswerLog
from benchmark.data.readers.cells import read_cells
from benchmark.data.readers.columns import NAMES
from benchmark.data.readers.formats import FORMATS, format_of
from benchmark.data.readers.options import Reading, within_limit
from benchmark.data.readers.q_matrix import read_q_matrix
from benchmark.data.readers.sheet import Sheet
from benchmark.data.readers.skills import one_spelling
from benchmark.messages import UserError, choose

REMEMBERED = "format", "skill_separator", "pass_mark", "date_format", "ignore"
"""The options that a saved model applies again, beside the columns."""


def read_user_data(source: Any, reading: Reading) -> AnswerLog:
    if reading.format is not None:
        choose(reading.format, FORMATS, "format")
    sheet = Sheet(read_cells(source, reading), reading)
    name, taken = sheet.name, reading.format or format_of(sheet)
    FORMATS[taken].read(sheet)
    if sheet.rows.empty:
        raise UserError(f"{name} holds no answers")

    questions, links = pd.Index(sheet.rows["question"].unique(), dtype=str), sheet.links
    if reading.skills is not None:
        links = pd.concat([links, read_q_matrix(sheet, questions)])
    links = links[links["question"].isin(questions)].drop_duplicates(ignore_index=True)
    links["skill"] = one_spelling(links["skill"], sheet.notes)
    within_limit("skills", links["skill"].nunique(), name)
    if untagged := len(questions) - links["question"].nunique():
        sheet.notes.append(f"{untagged:,} questions have no skill, and count under {UNTAGGED}")
    if not sheet.has_questions:
        sheet.notes.append("there are no questions, so each skill stands for one, and repeats stay")
    if reading.pass_mark is not None:
        sheet.notes.append(
            f"a score of {reading.pass_mark:g} or more counts as right; where the file gives a "
            "question's marks, that is a share of them"
        )

    log = sheet.finish(name, links, ordered=sheet.ordered)
    within_limit("student-skill pairs", log.domain.students * log.domain.skills, name)
    options = {option: getattr(reading, option) for option in REMEMBERED}
    found = {role: "+".join(sheet.roles[role]) for role in NAMES if sheet.roles.get(role)}
    return replace(
        log,
        notes=log.notes + _case_notes(log),
        reading={"columns": {**reading.columns, **found}, **options},
        format=taken,
        has_questions=sheet.has_questions,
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
