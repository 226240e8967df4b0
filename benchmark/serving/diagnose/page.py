"""The teacher's report: one offline page. It holds only the cells that have answers."""

import base64
from typing import Any

import numpy as np
import pandas as pd
from jinja2 import Environment, PackageLoader


def report_page(
    summary: dict[str, Any],
    mastery: pd.DataFrame,
    skills: pd.DataFrame,
    questions: pd.DataFrame,
    *,
    thin: int,
    profiles: bool,
) -> str:
    cells = mastery[mastery["answers"] > 0]
    percent = {
        name: (100 * cells[name].fillna(cells["mastery"])).round()
        for name in ("mastery", "low", "high")
    }
    columns = {
        "student": _packed(cells["student"].cat.codes),
        "skill": _packed(cells["skill"].cat.codes),
        "standing": _packed(cells["standing"].cat.codes),
        **{name: _packed(cells[name]) for name in ("answers", "right")},
        **{name: _packed(column) for name, column in percent.items()},
    }
    asked = questions[questions["answers"] > 0]
    shown = ["question", "skills", "answers", "share_correct", "discrimination", "flag"]
    data = {
        "students": list(mastery["student"].cat.categories),
        "skills": _rows(skills),
        "questions": _rows(asked[shown].round(2)),
        "cells": columns,
        "thin": thin,
        "intervals": bool(cells["low"].notna().any()),
    }
    pages = Environment(loader=PackageLoader(__package__, "."), autoescape=True)
    return pages.get_template("report.html").render(summary=summary, data=data, profiles=profiles)


def _packed(column: pd.Series) -> tuple[int, str]:
    """Whole numbers in as few bytes each as they need, lowest byte first."""
    size = np.min_scalar_type(int(column.max())).itemsize
    return size, base64.b64encode(column.to_numpy().astype(f"<u{size}").tobytes()).decode()


def _rows(table: pd.DataFrame) -> list[list[Any]]:
    return table.astype(object).where(table.notna(), None).to_numpy().tolist()
