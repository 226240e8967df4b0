"""The reports of Moodle, Canvas and Google Forms. Each gives its questions' marks."""

import re

import numpy as np
import pandas as pd

from benchmark.data.readers import extras, values
from benchmark.data.readers.columns import all_named, given_roles, matching, named
from benchmark.data.readers.gradebook import read_gradebook, read_wide
from benchmark.data.readers.instants import instants
from benchmark.data.readers.sheet import Sheet
from benchmark.messages import UserError

MOODLE_QUESTION = r"\w\.? ?\d+ ?/ ?\d[\d.,]*"
CANVAS_QUESTION = r"\d+: ?.*"
FORMS_SCORE = r".* \[score\]( \(\d+\))?"
UNMARKED = "requires grading", "not yet graded", "ex", "mi"
"""No mark yet, or excused."""


def read_moodle(sheet: Sheet) -> None:
    """The Grades report of a quiz: a row for each attempt, and `Q. 1 /2.00` above a question."""
    sheet.open()
    rows = sheet.rows
    questions = _needed(sheet, MOODLE_QUESTION, "Q. 1 /1.00")
    marks = {c: extras.marks_in_header(c.replace("/", " /")) for c in questions}
    state = named(rows, "state status") or rows.columns[-len(questions) - 2]
    sheet.drop(rows[state] == "", "an average, and no attempt")
    ids = all_named(rows, "email_address email username id_number") + matching(rows, r".*mail.*")
    names = [c for n in ("last_name surname", "first_name") if (c := named(rows, n))]
    _read_attempts(sheet, marks, ids, names, named(rows, "started_on started completed"))


def read_canvas_quiz(sheet: Sheet) -> None:
    """The student analysis report. A question's score follows it, under a header of its marks."""
    sheet.open()
    columns, marks = list(sheet.table.rows), {}
    for question in _needed(sheet, CANVAS_QUESTION, "701: What is"):
        score = columns[min(columns.index(question) + 1, len(columns) - 1)]
        sheet.rows[question] = sheet.table.rows[score]
        header = re.sub(r"^(\d+\.\d+)\.\d+$", r"\1", sheet.table.headers[score])  # from pandas
        marks[question] = values.numbers(pd.Series([header]))[0]
    _name_students(sheet, "name")
    _read_attempts(sheet, marks, [], [], named(sheet.rows, "attempt submitted"))


def read_canvas_gradebook(sheet: Sheet) -> None:
    """A gradebook with a row of `Points Possible`, whose totals are `(read only)`."""
    table = sheet.table
    marked = {"complete": "true", "incomplete": "false"} | dict.fromkeys(UNMARKED, "")
    rows = table.rows.apply(lambda column: column.str.lower().map(marked).fillna(column))
    sheet.table, sheet.rows = table._replace(rows=rows), rows
    _name_students(sheet, "student")
    read_gradebook(sheet)


def _name_students(sheet: Sheet, header: str) -> None:
    """Canvas's own ids mean nothing to a teacher, so they only tell namesakes apart."""
    name, number = sheet.column(header), sheet.column("id")
    pairs = sheet.rows[[name, number]].drop_duplicates()
    namesakes = pairs[name][pairs[name].duplicated() & (pairs[name] != "")]
    cells = sheet.rows[name]
    sheet.rows[name] = cells.mask(cells.isin(namesakes), cells + " (" + sheet.rows[number] + ")")
    sheet.roles["student"] = [name]


def read_google_forms(sheet: Sheet) -> None:
    """A quiz's responses: three columns a question, and a score that reads `1.00 / 2`."""
    sheet.open()
    marks = {}
    for score in _needed(sheet, FORMS_SCORE, "Question [Score]"):
        cells = sheet.rows[score]
        if not cells.str.fullmatch(r"|.*/ *0").all():  # a name, or another field without marks
            question = re.sub(r"(?i) \[score\]", "", score)
            sheet.rows[question] = cells
            marks[question] = np.nan
    others = [c for c in sheet.rows if c not in marks and not re.search(r"\[\w+\]", c)]
    ids = all_named(others, "username email_address email student_id id")
    names = matching(others, r".*\b(name|surname)\b.*")
    _read_attempts(sheet, marks, ids, names, named(others, "timestamp"))


def _needed(sheet: Sheet, pattern: str, example: str) -> list[str]:
    if found := matching(sheet.rows, pattern):
        return found
    raise UserError(f"{sheet.name} has no header like {example!r}; choose another --format")


def _read_attempts(
    sheet: Sheet, marks: dict[str, float], ids: list[str], names: list[str], when: str | None
) -> None:
    """Only an id shows that two rows are one student's attempts: names are not unique."""
    marks = {question: most for question, most in marks.items() if most != 0}
    if not marks or sheet.rows.empty:
        raise UserError(f"{sheet.name} holds no marked answers; export the quiz with its scores")
    rows = sheet.rows
    rows[[*marks]] = rows[[*marks]].apply(lambda c: c.mask(c.str.lower().isin(UNMARKED), ""))
    sheet.roles |= given_roles(list(rows), sheet.reading)
    ids = [column for column in ids if (rows[column] != "").all()][:1]
    retakes = bool(sheet.roles.get("student", ids))
    student = sheet.roles.setdefault("student", ids or names)
    if retakes and (again := rows.duplicated(student, keep=False)).any():
        if when is None:
            values.refuse(
                rows[student[0]], again, "has two rows, and no column says which is first"
            )
        started = instants(rows[when][again], sheet.reading.date_format).rank()
        sheet.rows = rows.loc[started.reindex(rows.index).sort_values(kind="stable").index]
        sheet.notes.append(f"some students have several attempts; {when} says which is first")
    read_wide(sheet, marks, retakes=retakes)
