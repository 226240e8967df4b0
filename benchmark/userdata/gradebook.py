"""A gradebook: a row for each student and a column for each question."""

import numpy as np
import pandas as pd

from benchmark.data.filters import Filters
from benchmark.messages import UserError
from benchmark.userdata import values
from benchmark.userdata.columns import joined, plain
from benchmark.userdata.options import Reading, within_limit

SUMMARIES = (
    "total", "totals", "sum", "mean", "average", "classaverage", "score", "totalscore", "percent",
    "percentage", "grade", "pointspossible",
)  # fmt: skip
"""Rows and columns with these names add up the others."""
LONG_HINT = (
    "If this is a log with a row for each answer, name its columns, as in --column question=NAME"
)


def read_gradebook(kept: Filters, roles: dict[str, list[str]], reading: Reading) -> None:
    """Leave one row for each filled cell in `kept`. A blank is unanswered, and not wrong."""
    ids = roles.setdefault("student", [kept.rows.columns[0]])
    student = joined(kept.rows, ids)
    marks = kept.rows.drop(columns=ids)
    passed_over = [
        c for c in marks if plain(c) in SUMMARIES or not values.looks_like_outcomes(marks[c])
    ]
    marks = marks.drop(columns=passed_over)
    if marks.shape[1] < 2:
        raise UserError(
            f"found neither question and correct columns nor a gradebook among: "
            f"{', '.join(kept.rows.columns[:20])}. {LONG_HINT}"
        )
    if passed_over:
        kept.notes.append(
            f"columns that are not questions, and are passed over: {', '.join(passed_over)}"
        )
    kept.drop((kept.rows == kept.rows.columns).all(axis=1), "a repeat of the header")
    kept.drop(student[kept.rows.index] == "", "no student")
    summary = student[kept.rows.index].map(plain).isin(SUMMARIES)
    kept.drop(summary, f"a summary, named {', '.join(student[kept.rows.index][summary].unique())}")
    student, marks = student[kept.rows.index], marks.loc[kept.rows.index]
    if (again := student.duplicated()).any():
        values.refuse(
            student, again, f"has two rows, and a gradebook has one a student. {LONG_HINT}"
        )
    within_limit("answers", int((marks != "").sum(axis=None)), "the gradebook")

    outcomes = np.column_stack([values.outcomes(marks[c], reading.pass_mark) for c in marks])
    row, column = np.nonzero(~np.isnan(outcomes))
    if blanks := outcomes.size - len(row):
        kept.notes.append(f"{blanks:,} blank cells are unanswered, and not wrong")
    kept.drop(
        pd.Series(np.isnan(outcomes).all(axis=1), marks.index), "the student answered nothing"
    )
    kept.rows = pd.DataFrame(
        {
            "student": student.array.take(row),
            "question": marks.columns.array.take(column),
            "correct": outcomes[row, column],
            "source_row": marks.index[row],
        }
    )
    kept.steps.append(("one row for each filled cell", len(row)))
