"""A user's file or DataFrame as an answer log."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from benchmark.data.filters import Filters
from benchmark.data.log import UNTAGGED, AnswerLog
from benchmark.messages import UserError
from benchmark.userdata.cells import read_cells
from benchmark.userdata.columns import find_column, map_roles
from benchmark.userdata.gradebook import read_gradebook
from benchmark.userdata.header import with_header
from benchmark.userdata.long_log import read_long
from benchmark.userdata.options import Reading, within_limit
from benchmark.userdata.skills import one_spelling, read_q_matrix

REMEMBERED = "skill_separator", "pass_mark", "date_format", "ignore"
"""The options that a saved model applies again, beside the columns."""


def read_user_data(source: Any, reading: Reading) -> AnswerLog:
    name = "data" if isinstance(source, pd.DataFrame) else Path(source).name
    rows, notes = with_header(read_cells(source, reading), name)
    kept = Filters(rows)
    kept.notes += notes
    for column, wanted in reading.keep.items():
        cells = kept.rows[find_column(column, list(rows))]
        wanted = [wanted] if isinstance(wanted, str) else list(map(str, wanted))
        kept.drop(~cells.isin(wanted), f"{cells.name} is not {' or '.join(wanted)}")
        if kept.rows.empty:
            raise UserError(
                f"no row has that {cells.name}; it has: {', '.join(cells.unique()[:10])}"
            )
    ignored = [c for c in reading.ignore if c in rows or not reading.remembered]
    kept.rows = kept.rows.drop(columns=[find_column(c, list(rows)) for c in ignored])

    roles = map_roles(list(kept.rows), reading)
    if "question" in roles or "correct" in reading.columns:
        if missing := [role for role in ("student", "question", "correct") if role not in roles]:
            raise UserError(
                f"{name} has no column for {missing[0]}; choose with --column {missing[0]}=NAME "
                f"from: {', '.join(rows.columns[:40])}"
            )
        links = read_long(kept, roles, reading)
    else:
        roles = {role: columns for role, columns in roles.items() if role == "student"}
        read_gradebook(kept, roles, reading)
        links = pd.DataFrame({"question": [], "skill": []}, dtype=str)
    if kept.rows.empty:
        raise UserError(f"{name} holds no answers")

    questions = pd.Index(kept.rows["question"].unique())
    if reading.skills is not None:
        links = pd.concat([links, read_q_matrix(reading, questions, kept.notes)])
    links = one_spelling(links[links["question"].isin(questions)].drop_duplicates(), kept.notes)
    within_limit("skills", links["skill"].nunique(), name)
    if untagged := len(questions) - links["question"].nunique():
        kept.notes.append(f"{untagged:,} questions have no skill, and count under {UNTAGGED}")
    if reading.pass_mark is not None:
        kept.notes.append(f"a score of {reading.pass_mark:g} or more counts as right")

    log = kept.finish(name, links, ordered="order" in roles)
    within_limit("student-skill pairs", log.domain.students * log.domain.skills, name)
    options = {option: getattr(reading, option) for option in REMEMBERED}
    columns = dict(reading.columns) | {role: "+".join(names) for role, names in roles.items()}
    return replace(log, notes=log.notes + _case_notes(log), reading={"columns": columns, **options})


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
