"""The column that says whose row it is, and which of a student's rows is their first attempt."""

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from benchmark.data.readers import labels, values
from benchmark.data.readers.columns import NAMES, OTHER_NAMES, all_named, joined, named, plain
from benchmark.data.readers.copies import COPY
from benchmark.data.readers.gradebook.grid import Grid
from benchmark.data.readers.header import UNNAMED
from benchmark.data.readers.instants import instants, is_time
from benchmark.data.readers.table import Table

LONG_HINT = (
    "If this is a log with a row for each answer, name its columns, as in --column question=NAME"
)
USUAL = f"{NAMES['student']} id student_number email email_address name"
IDS = "username id_number student_id student_number user_id learner_id pupil_id stu_id uid sid"
"""Headers of what no two students share."""
NAME = re.compile(r"(?i)\b((first|last|sur|vor|nach)?_?name|(pré)?nom|nombre|nome|apellidos?)\b")


def naming_columns(table: Table, grid: Grid) -> list[str]:
    """Those that could say whose row it is: by header, or text and ids beside the points."""
    rows = table.rows
    found = _before_points(table, grid, rows.columns) or [
        c for c in _before_points(table, grid, rows.columns[::-1]) if _names([c]) or _ids(rows, [c])
    ]
    by_header = [*table.roles.get("student", ()), *all_named(rows, f"{USUAL} {IDS}")]
    return list(dict.fromkeys([*found, *by_header]))


def _before_points(table: Table, grid: Grid, columns: pd.Index) -> list[str]:
    rows, found = table.rows, []
    for place, column in enumerate(columns[:12]):
        if _holds_points(table, grid, column):
            if place and grid.filled[column].any() and not labels.is_about_students(column):
                break
        elif not place or (2 * grid.distinct(column) >= len(rows) and _is_long(rows[column])):
            found.append(column)
    return found


def _is_long(column: pd.Series) -> bool:
    return bool(column.head(50).str.len().median() > 1)


def _holds_points(table: Table, grid: Grid, column: str) -> bool:
    """Numbers do, unless they tell the rows apart or lie far above the other columns'."""
    columns = table.rows.columns
    if not grid.numeric[column] or named([column], f"{USUAL} {IDS} {OTHER_NAMES['student']}"):
        return False
    top, others = grid.top[column], grid.top[grid.numeric].drop(column).median()
    if not top > 1:
        return not (grid.is_unique(column) and column == UNNAMED)
    after = columns[columns.get_loc(column) + 1 :][:1]
    is_numbered = "#" in labels.shape(column) and labels.shape(column) in map(labels.shape, after)
    if not grid.is_unique(column):
        return is_numbered or not grid.low[column] > max(100, 3 * others)
    if is_numbered or labels.marks_in_header(column) > 0:
        return not top > max(3 * others, 10 if len(table.rows) < 10 else 0)
    rises = grid.score[column].dropna().is_monotonic_increasing
    return bool(top <= 1.5 * others and not rises) or (column != columns[0] and top < 1000)


def with_students(table: Table, grid: Grid, taken: Collection[str], *, is_report: bool) -> Table:
    """Give it the role `student`, which has no column where students go by position.

    `taken` are the questions' columns. In a report of attempts an id comes before a name.
    """
    rows, reading = table.rows, table.reading
    free = [c for c in rows if c not in taken and (rows[c] != "").any()]
    known = (reading.shown or {}).get("students")
    if known and "student" not in reading.columns:
        texts = [[c] for c in free if 2 * grid.distinct(c) > len(rows)][:50]
        counts = {
            (*names,): joined(rows, names).drop_duplicates().isin(known).sum()
            for names in [*texts, _names(free)]
            if names and not _holds_points(table, grid, names[0])
        }
        if any(counts.values()):
            return table.with_roles(student=list(max(counts, key=counts.__getitem__)))
    if "student" in table.roles:
        return table

    answering = grid.filled.sum(axis=1) > 2
    naming = [c for c in naming_columns(table, grid) if c in free and not is_time(rows[c])]
    complete = [c for c in free[:50] + naming if (rows[c] != "")[answering].all()]
    ids = [c for c in _ids(rows, free) if c in complete and grid.distinct(c) > len(rows) / 10]
    usual = all_named(free, USUAL)
    if naming[:1] == [first := rows.columns[0]] and not (usual and first == UNNAMED):
        usual.insert(bool(all_named(free, NAMES["student"])), first)
    other = [c for c in naming if c != UNNAMED and not all_named(free, NAMES["student"])]
    other.sort(key=lambda c: not (grid.numeric[c] or plain(c).endswith("id")))
    if ids and not grid.is_unique(ids[0]):  # a number of its own does not make a row a new student
        usual, other = ([c for c in found if not grid.numeric[c]] for found in (usual, other))
    unique = [c for c in (*usual, *other) if grid.is_unique(c)]
    choices = [[c] for c in unique if c in complete] + [[c] for c in unique if c in usual]
    pair = (
        [c for c in naming if not grid.numeric[c]][:2] if not named(free, NAMES["student"]) else []
    )
    if is_report or reading.quiz:
        numbers = [
            [c] for c in unique if c in complete and grid.numeric[c] and not grid.is_counter(c)
        ]
        first = [ids[:1], *numbers, _names(free)] if is_report else [ids[:1]]
        choices = [*first, *sorted(choices, key=lambda names: grid.is_counter(names[0]))]
    choices += [ids[:1], _names(free)[1:] and _names(free), pair[1:] and pair, usual[:1]]
    return table.with_roles(student=next(filter(None, choices), []))


def _ids(rows: pd.DataFrame, columns: list[str]) -> list[str]:
    emails = [c for c in columns[:50] if rows[c].head(50).str.fullmatch(r"\S+@\S+").mean() > 0.5]
    return emails + all_named(columns, IDS)


def _names(columns: list[str]) -> list[str]:
    return [c for c in columns if NAME.search(c) and not re.search("(?i)quiz|test|class|course", c)]


def with_attempts(table: Table, questions: list[str]) -> tuple[Table, pd.Series]:
    """Its rows with each student's earliest first, and their ids.

    Only an id shows that two rows are one student's attempts, as names are not unique. With no
    `questions`, the file may be no gradebook at all, so a student has one row.
    """
    ids = table.roles["student"]
    if not ids:
        student = pd.Series(np.arange(len(table.rows)) + 1, table.rows.index).astype(str)
        return table.noting("no column names the students, so they are numbered from 1"), student
    table = table.without((table.rows[ids] == "").all(axis=1), "no student")
    rows, student = table.rows, joined(table.rows, ids)
    is_id = bool(_ids(rows, ids)) or "student" in table.reading.columns
    is_id |= bool(student.str.contains(r"\d").all()) and not _names(ids)
    if number := named(rows, table.format.namesakes):
        pairs = pd.DataFrame({"name": student, "number": rows[number]}).drop_duplicates()
        shared = student.isin(pairs["name"][pairs["name"].duplicated()])
        student, is_id = student.mask(shared, student + " (" + rows[number] + ")"), True
    student = values.categories(student)
    if student.is_unique:
        return table, student
    when = None
    if is_id and questions:
        others = [c for c in rows if c not in questions and c not in ids]
        times = [*all_named(others, NAMES["attempt"]), *(c for c in others if is_time(rows[c]))]
        when = next(iter(table.roles.get("order", times)), None)
        same = rows[[*questions, *times]].assign(**{"(student)": student})
        table = table.without(same.duplicated(), COPY)
        rows, student = table.rows, student[table.rows.index]
    if not (again := student.duplicated(keep=False)).any():
        return table, student
    if when is None:
        values.refuse(
            student.astype(str).rename("+".join(ids)),
            student.duplicated(),
            "has two rows, and no id and time show them to be two attempts; name the column that "
            f"tells students apart with --column student=NAME. {LONG_HINT}",
        )
    started = instants(rows[when][again], table.reading).rank().reindex(rows.index)
    order = started.sort_values(kind="stable").index
    note = f"some students have several attempts; {when} says which is first"
    return replace(table, rows=rows.loc[order]).noting(note), student[order]
