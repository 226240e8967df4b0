"""`inspect --export`, and then reading the export, gives the same log."""

import csv
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import benchmark
from benchmark.csv_files import csv_text
from benchmark.data.readers.exported import export_frame

from support.files import EXPORTS, answer_table, save

NAMES = st.text("-+=@'\\;,|~\" a2.", min_size=1, max_size=4).map(str.strip).filter(bool)


def assert_same(log, again):
    pd.testing.assert_frame_equal(
        *(x.frame().drop(columns=["source_row", "part"], errors="ignore") for x in (log, again))
    )
    pd.testing.assert_frame_equal(log.links(), again.links())
    assert (log.domain.ordered, log.has_questions) == (again.domain.ordered, again.has_questions)


def read_back(log):
    return benchmark.load(save(csv_text(export_frame(log, np.zeros(len(log), int))), "clean.csv"))


def test_an_export_reads_back_with_its_times_and_its_split(cli):
    table = answer_table(students=24).replace({"student": {"s3": "-2+3"}})
    cli("inspect --as-is --export clean.csv", save(table))
    exported = benchmark.load("clean.csv")
    assert_same(benchmark.load("answers.csv"), exported)
    assert exported.answers.timestamp.min() == pd.Timestamp("2025-03-01 08:00").timestamp()
    assert (set(exported.part), exported.student_ids[0]) == ({0, 1, 2}, "-2+3")


@given(st.lists(st.tuples(NAMES, NAMES, NAMES, NAMES), min_size=1, max_size=6))
def test_any_names_come_back_and_none_is_a_formula(names):
    rows = pd.DataFrame(names, columns=["student", "question", "skill", "response"])
    rows = rows.assign(correct=1, order=range(len(rows)))
    log = benchmark.load(rows, skill_separator="none", columns={"question": "question"})
    assert_same(log, read_back(log))
    cells = [
        cell
        for row in csv.reader(Path("clean.csv").read_text("utf-8").splitlines())
        for cell in row
    ]
    formulas = [cell for cell in cells if cell.startswith(("=", "+", "-", "@"))]
    assert pd.to_numeric(pd.Series(formulas), errors="coerce").notna().all()


@pytest.mark.parametrize(
    "names",
    [
        "skills-only.csv",
        "three-lines.csv",
        "datashop-transactions.txt",
        "attempt-numbers.csv",
        "scores/zipgrade.csv",
        "scores/gradescope-grades.csv",
        "scores/letters-and-points.csv",
        "scores/slepemapy.csv",
        "scores/gradebook-subtotals.csv gradebook.csv",
    ],
)
def test_credit_options_and_skills_without_questions_come_back(names):
    log = benchmark.load([EXPORTS / name for name in names.split()])
    assert_same(log, read_back(log))
