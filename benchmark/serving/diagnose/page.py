"""The teacher's report: one offline page. It holds only the cells that have answers."""

import base64
from typing import Any

import numpy as np
import pandas as pd
from jinja2 import Environment, PackageLoader
from scipy.special import betaincinv, ndtri

from benchmark.serving.diagnose.tables import THIN, Tables

MOST_MISSES = 1_000_000
"""With more missed answers than this, the page does not list them."""


def report_page(tables: Tables, summary: dict[str, Any], cautions: list[str]) -> str:
    found = tables.estimates
    data = {
        "students": _students(tables),
        "skills": _rows(tables.skills[["skill", "mastery", "low", "high", "reliability"]]),
        "questions": _questions(tables),
        "options": tables.log.option_names,
        "cells": _cells(tables.mastery[tables.mastery["answers"] > 0]),
        "misses": _misses(tables),
        "quizzes": _quizzes(tables),
        "thin": THIN,
        "intervals": bool(np.isfinite(found.low).any()),
        "bySkill": found.tells_skills_apart is not False,
        "standings": bool(found.tells_skills_apart),
        "partial": tables.log.partial_credit,
    }
    pages = Environment(loader=PackageLoader(__package__, "."), autoescape=True)
    return pages.get_template("report.html").render(
        summary=summary, cautions=cautions, data=data, profiles=tables.model.entry.profiles
    )


def _students(tables: Tables) -> list[list[Any]]:
    """A student is beside the class's mean level unless their 90% interval leaves it out."""
    rows = tables.students
    away = rows["level"] - rows["level"].mean()
    side = np.sign(away) * (away.abs() > ndtri(0.95) * rows["level_se"])
    return _rows(rows[["student", "answers", "share", "level"]].assign(side=side))


def _questions(tables: Tables) -> list[list[Any]]:
    """By the model's numbers. `at_most` is the highest share that a question's answers allow."""
    rows = tables.questions.iloc[tables.question_order.argsort()].reset_index(drop=True)
    right = (rows["share_correct"] * rows["answers"]).fillna(0)
    options: dict[str, list[list[Any]]] = {}
    for question, *own in _rows(tables.options[["question", "option", "share", "is_key"]]):
        options.setdefault(question, []).append(own)
    shown = ["question", "answers", "share_correct", "discrimination", "flag"]
    table = rows[[*shown, "suggested_key", "suggested_skill"]].assign(
        at_most=betaincinv(right + 1, (rows["answers"] - right).clip(0) + 1, 0.95),
        checked=tables.items.checked,
        marks=tables.marks,
        key=tables.key,
        skills=tables.model.vocabulary.question_skills,
        options=[options.get(question, []) for question in rows["question"]],
    )
    return _rows(table.round(4))


def _cells(cells: pd.DataFrame) -> dict[str, tuple[int, str]]:
    percent = cells[["mastery", "low", "high"]].fillna(0) * 100
    return {
        **{name: _packed(cells[name].cat.codes) for name in ("student", "skill", "standing")},
        **{name: _packed(column.round()) for name, column in percent.items()},
        "answers": _packed(cells["answers"]),
        "tenths": _packed((10 * cells.get("credit", cells["right"])).round()),
    }


def _misses(tables: Tables) -> dict[str, tuple[int, str]] | None:
    """The answers without full marks, student by student. An option's number is one too high."""
    answers, option = tables.answers, tables.log.option
    (rows,) = np.nonzero(answers.correct < 1)
    if len(rows) > MOST_MISSES:
        return None
    return {
        "student": _packed(answers.student[rows]),
        "question": _packed(answers.question[rows]),
        "credit": _packed((10_000 * answers.correct[rows]).round()),
        "option": _packed(0 * rows if option is None else option[rows] + 1),
    }


def _quizzes(tables: Tables) -> list[list[Any]]:
    """For several gradebooks: each one's name, and every student's percentage on it."""
    questions, answers = pd.Series(tables.model.vocabulary.questions), tables.answers
    students, found = tables.log.domain.students, []
    for name in tables.log.reading.get("shown", {}).get("quizzes", ()):
        is_own = questions.str.startswith(f"{name}: ").to_numpy()[answers.question]
        if is_own.any():
            shares = tables.shares(np.where(is_own, answers.student, students), students + 1)
            found.append([name, *_rows(pd.DataFrame([100 * shares[:students]]).round())])
    return found if len(found) > 1 else []


def _packed(column: Any) -> tuple[int, str]:
    """Whole numbers in as few bytes each as they need, lowest byte first."""
    values = np.asarray(column)
    size = np.min_scalar_type(int(values.max(initial=0))).itemsize
    return size, base64.b64encode(values.astype(f"<u{size}").tobytes()).decode()


def _rows(table: pd.DataFrame) -> list[list[Any]]:
    return table.astype(object).where(table.notna(), None).to_numpy().tolist()
