"""A gradebook: a row for each student and a column for each question."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from benchmark.data.readers import extras, values
from benchmark.data.readers.columns import NAMES, all_named, given_roles, joined, plain
from benchmark.data.readers.header import UNNAMED, bare_row, is_share, numbered
from benchmark.data.readers.options import within_limit
from benchmark.data.readers.outcomes import against_key, outcome_matrix
from benchmark.data.readers.q_matrix import listed_questions
from benchmark.data.readers.sheet import Sheet
from benchmark.messages import UserError

LONG_HINT = (
    "If this is a log with a row for each answer, name its columns, as in --column question=NAME"
)
IDS = f"{NAMES['student']} id student_number email email_address name"


def read_matrix(sheet: Sheet) -> None:
    grid = sheet.cells.grid
    if grid.empty:
        raise UserError(f"{sheet.name} holds no answers")
    row = bare_row(grid)
    sheet.open(numbered(grid, grid.index[0] if row is None else row, sheet.name))
    read_wide(sheet, dict.fromkeys((c for c in sheet.rows if c != UNNAMED), np.nan))


def read_gradebook(sheet: Sheet) -> None:
    """Rows that hold the marks or the key may stand anywhere, and say what is a question."""
    sheet.open()
    ids = student_columns(sheet)
    cells = sheet.rows.drop(columns=ids)
    key, marks = (_labelled(sheet, pattern) for pattern in (extras.KEY_ROW, extras.MARKS_ROW))
    if sheet.roles.get("marks") == []:
        marks = marks.iloc[:0]
    columns = list(cells)
    if len(key):
        columns = [
            c
            for c in columns
            if key[c].iloc[0] and not extras.KEY_ROW.fullmatch(plain(key[c].iloc[0]))
        ]
        sheet.rows[columns] = sheet.rows[columns].apply(
            lambda column: against_key(column, key[column.name].iloc[0])
        )
        sheet.notes.append(f"answers are marked against the key in row {key.index[0]}")
    columns = [c for c in columns if values.looks_like_outcomes(sheet.rows[c])]
    most = pd.Series({c: extras.marks_in_header(c) for c in columns}, dtype=float)
    if sheet.roles.get("marks") == [] or len(key):
        most[:] = np.nan
    elif len(marks):
        most = values.numbers(marks[columns].iloc[0])
        shapes = {extras.shape(c) for c in columns if most[c] > 0}
        columns = [c for c in columns if most[c] != 0 and extras.shape(c) in shapes]
    questions = _questions(sheet, columns, marked=bool(len(marks)), keyed=bool(len(key)))
    if len(questions) < 2:
        raise UserError(
            f"found neither question and correct columns nor a gradebook among: "
            f"{', '.join(sheet.rows.columns[:20])}. {LONG_HINT}. Letters need a row named KEY"
        )
    sheet.require_single(questions)
    if passed_over := [c for c in cells if c not in questions]:
        sheet.notes.append(
            f"columns that are not questions, and are passed over: {', '.join(passed_over)}"
        )
    read_wide(sheet, most[questions].to_dict())


def _questions(sheet: Sheet, columns: list[str], *, marked: bool, keyed: bool) -> list[str]:
    """Those of the columns of marks that are questions. The Q-matrix has the last word."""
    rows, listed = sheet.rows, listed_questions(sheet, columns)
    columns = [c for c in columns if c in listed or not extras.is_named_as_no_question(rows[c])]
    doubtful = [c for c in extras.beside_the_run(columns) if c not in listed and not marked]
    for column in doubtful if not (listed or keyed) else ():
        is_summary = extras.SUMMARY.fullmatch(plain(column)) or values.is_blank(rows[column]).all()
        if values.is_binary(rows[column]) and not is_summary:
            raise UserError(
                f"column {column} could be a question or a fact about the students; give --ignore "
                f"'{column}', or if it is a question, number it or name it in --skills"
            )
    return [c for c in columns if c not in doubtful]


def student_columns(sheet: Sheet) -> list[str]:
    """The user's choice, or else the first likely column that tells all rows apart.

    There is none where the first column holds marks: students then go by position.
    """
    rows = sheet.rows
    sheet.roles |= given_roles(list(rows), sheet.reading)
    if "student" not in sheet.roles:
        first = rows.iloc[:, 0]
        has_marks = first.duplicated().any() and (is_share(first) or values.is_binary(first))
        likely = all_named(rows, IDS)
        if not has_marks and not (likely and first.name == UNNAMED):  # a row's number is no id
            likely.insert(bool(all_named(rows, NAMES["student"])), rows.columns[0])
        apart = [c for c in likely if rows[c][rows[c] != ""].is_unique]
        sheet.roles["student"] = (apart or likely)[:1]
    return sheet.roles["student"]


def _labels(sheet: Sheet) -> list[pd.Series]:
    """Where a row that is no student's says what it is: under the ids, or in the first column."""
    columns = dict.fromkeys([*sheet.roles["student"], sheet.rows.columns[0]])
    return [sheet.rows[column] for column in columns]


def _labelled(sheet: Sheet, pattern: re.Pattern[str]) -> pd.DataFrame:
    """Take out the row with such a label."""
    rows, found = sheet.rows, pd.Series(False, sheet.rows.index)
    for labels in _labels(sheet):
        found |= labels.map(plain).map(pattern.fullmatch).notna()
    among_students = rows.index[2:-2].intersection(rows.index[found])
    for row in (row for row in among_students if values.is_binary(rows.loc[row].iloc[1:])):
        found[row] = plain(rows.loc[row].iloc[0]) not in ("key", "marks")  # surnames, too
    if pattern is extras.MARKS_ROW and not found.any():
        found |= extras.bare_maximum(rows)
    if len(rows[found].drop_duplicates()) > 1:
        first, second = rows.index[found][:2]
        raise UserError(f"rows {first} and {second} both hold marks or a key; leave one of them")
    sheet.drop(found, "the key" if pattern is extras.KEY_ROW else "the questions' marks")
    return rows[found]


def read_wide(sheet: Sheet, marks: Mapping[str, float], *, retakes: bool = False) -> None:
    """Leave one row for each filled cell. A blank is unanswered, and not wrong.

    `marks` has each question's column, with its marks or NaN. With `retakes`, a student may have
    several rows, earliest first.
    """
    ids, questions = student_columns(sheet), list(marks)
    for labels in _labels(sheet) if ids else ():
        labels = labels[sheet.rows.index]
        summary = extras.summary_rows(labels, sheet.rows[questions])
        sheet.drop(summary, f"a summary, named {', '.join(labels[summary].unique())}")
    if ids:
        sheet.drop((sheet.rows[ids] == "").all(axis=1), "no student")
        student = joined(sheet.rows, ids)
    else:
        student = pd.Series(np.arange(len(sheet.rows)) + 1, sheet.rows.index).astype(str)
        sheet.notes.append("no column names the students, so they are numbered from 1")
    if not retakes and (again := student.duplicated()).any():
        values.refuse(
            student,
            again,
            "has two rows, and a gradebook has one a student; name the column that tells them "
            f"apart with --column student=NAME. {LONG_HINT}",
        )
    cells = sheet.rows[questions]
    within_limit("answers", int((cells != "").sum(axis=None)), "the gradebook")
    if sheet.roles.get("marks") == []:
        marks = dict.fromkeys(marks, np.nan)
    outcomes = outcome_matrix(cells, sheet.reading.pass_mark, np.array([*marks.values()]))
    row, column = np.nonzero(~np.isnan(outcomes))
    if blanks := outcomes.size - len(row):
        sheet.notes.append(f"{blanks:,} blank cells are unanswered, and not wrong")
    sheet.drop(np.isnan(outcomes).all(axis=1), "the student answered nothing")
    sheet.asked = questions
    sheet.rows = pd.DataFrame(
        {
            "student": student.array.take(row),
            "question": cells.columns.array.take(column),
            "correct": outcomes[row, column],
            "source_row": cells.index[row],
        }
    )
    sheet.steps.append(("one row for each filled cell", len(row)))
