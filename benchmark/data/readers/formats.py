"""Every format that a file can have: how it is known, and what reads it. The first to fit wins."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from benchmark.data.readers import gradebook, quizzes, sequences, tutors
from benchmark.data.readers.columns import NAMES, given_roles, matching, named
from benchmark.data.readers.header import bare_row
from benchmark.data.readers.long_log import read_long
from benchmark.data.readers.sheet import Sheet


class Format(NamedTuple):
    fits: Callable[[Sheet], bool]
    read: Callable[[Sheet], None]


def _headers(names: str, pattern: str = ".*") -> Callable[[Sheet], bool]:
    return lambda sheet: sheet.has(names) and bool(matching(sheet.table.rows, pattern))


def _filled(sheet: Sheet, role: str) -> list[str]:
    headers = [c for c in sheet.table.rows if c not in sheet.reading.ignore]
    usual = [column] if (column := named(headers, NAMES[role])) else []
    return given_roles(list(sheet.table.rows), sheet.reading).get(role, usual)


def _is_log(sheet: Sheet) -> bool:
    return bool(_filled(sheet, "question"))


def _has_skills_only(sheet: Sheet) -> bool:
    student, skill, correct = (_filled(sheet, role) for role in ("student", "skill", "correct"))
    return bool(student and skill and correct) and sheet.table.rows.duplicated(student).any()


def _is_moodle(sheet: Sheet) -> bool:
    """`Grade/10.00`, in any language, and then the questions."""
    return all(matching(sheet.table.rows, p) for p in (r"\D+/[\d.,]+", quizzes.MOODLE_QUESTION))


def _read_log(sheet: Sheet, *, has_questions: bool = True) -> None:
    sheet.open()
    sheet.has_questions = has_questions
    read_long(sheet)


_STEP = "anon_student_id problem_name step_name"
FORMATS = {
    "three-lines": Format(
        partial(sequences.has_blocks, size=3), partial(sequences.read_blocks, size=3)
    ),
    "four-lines": Format(
        partial(sequences.has_blocks, size=4), partial(sequences.read_blocks, size=4)
    ),
    "matrix": Format(lambda sheet: bare_row(sheet.cells.grid) is not None, gradebook.read_matrix),
    "pykt": Format(_headers("uid responses"), sequences.read_pykt),
    "neuralcd": Format(_headers("user_id exer_id score knowledge_code"), _read_log),
    "kdd": Format(_headers(f"{_STEP} correct_first_attempt"), tutors.read_steps),
    "datashop-steps": Format(_headers(f"{_STEP} first_attempt"), tutors.read_steps),
    "datashop-transactions": Format(
        _headers(f"{_STEP} attempt_at_step outcome"), tutors.read_transactions
    ),
    "assistments": Format(_headers("order_id user_id problem_id correct"), tutors.read_assistments),
    "moodle": Format(_is_moodle, quizzes.read_moodle),
    "canvas-quiz": Format(_headers("name id", quizzes.CANVAS_QUESTION), quizzes.read_canvas_quiz),
    "canvas-gradebook": Format(
        _headers("student id section", r".* \(\d+\)"), quizzes.read_canvas_gradebook
    ),
    "google-forms": Format(_headers("", quizzes.FORMS_SCORE), quizzes.read_google_forms),
    "log": Format(_is_log, _read_log),
    "assistments-2015": Format(
        _headers("user_id log_id sequence_id correct"), tutors.read_assistments_2015
    ),
    "skills-only": Format(_has_skills_only, partial(_read_log, has_questions=False)),
    "gradebook": Format(
        lambda sheet: "correct" not in sheet.reading.columns, gradebook.read_gradebook
    ),
}


def format_of(sheet: Sheet) -> str:
    return next((name for name, each in FORMATS.items() if each.fits(sheet)), "log")
