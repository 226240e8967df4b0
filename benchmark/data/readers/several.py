"""Several files as one log, with students matched by id."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmark.data.readers import values
from benchmark.data.readers.identity import order_is_an_id
from benchmark.data.readers.options import Reading, as_list, within_limit
from benchmark.data.readers.table import Table
from benchmark.messages import UserError, listed

KEPT = "student question correct marks option key seconds timestamp order part source_row quiz"


def readings(sources: list[Any], reading: Reading) -> Iterator[tuple[Any, Reading]]:
    """Each file with its own name, Q-matrix and key.

    One file alone has a name only if a saved model knew it as one of several.
    """
    if not sources:
        raise UserError("give at least one file")
    names = _names(sources)
    if len(sources) == 1 and names[0] not in (reading.shown or {}).get("quizzes", ()):
        names = [""]
    own = {option: as_list(getattr(reading, option)) for option in ("skills", "key")}
    for option, given in own.items():
        if len(given) not in (1, len(sources)):
            raise UserError(f"give --{option} once, or once for each of the {len(sources)} files")
    for place, (source, name) in enumerate(zip(sources, names, strict=True)):
        shown = dict(reading.shown or {})
        for facts in shown.keys() & {"highest", "key"}:
            shown[facts] = {q.removeprefix(f"{name}: "): x for q, x in shown[facts].items()}
        files = {option: given[place % len(given)] for option, given in own.items()}
        yield source, replace(reading, quiz=name, shown=shown, **files)


def _names(sources: list[Any]) -> list[str]:
    """Their stems, or as much more of their paths as tells them apart."""
    paths = [
        Path(source).resolve() if isinstance(source, str | Path) else Path(f"data{number}")
        for number, source in enumerate(sources, 1)
    ]
    for name in (lambda p: p.stem, lambda p: f"{p.parent.name}/{p.stem}", lambda p: p.name, str):
        if len({*map(name, paths)}) == len(paths):
            return list(map(name, paths))
    raise UserError("a file is given twice; give each once")


def knowing_students(reading: Reading, earlier: list[Table]) -> Reading:
    """With the earlier files' students, so that a gradebook finds the column that has them."""
    if not earlier:
        return reading
    students = {str(name) for table in earlier for name in table.rows["student"].unique()}
    return replace(reading, shown={**(reading.shown or {}), "students": students})


def joined(tables: list[Table]) -> Table:
    """A gradebook's questions are its own, and logs share theirs."""
    if len({table.has_questions for table in tables}) > 1:
        raise UserError("some of the files have questions and some only skills; give one kind")
    for table in (
        t for t in tables[1:] + tables[:1] if t.roles.get("student") == [] and tables[1:]
    ):
        raise UserError(
            f"no column of {table.name} names the students, so they cannot be matched with those "
            "of the other files"
        )
    tables = list(map(_with_own_questions, tables))
    rows = pd.concat([t.rows.filter(KEPT.split()) for t in tables], ignore_index=True)
    within_limit("answers", len(rows), "the data")
    for name, absent in {"marks": 1, "part": 0}.items():
        rows = rows.fillna({name: absent}) if name in rows else rows
    rows["student"] = values.categories(rows["student"].astype(str))
    rows["question"] = values.categories(rows["question"].astype(str))
    first = tables[0]
    table = replace(
        first,
        name=" + ".join(table.name for table in tables),
        rows=rows,
        steps=(("read", sum(table.counts[0][1] for table in tables)), *_steps(tables)),
        notes=tuple(f"{t.reading.quiz}: {note}" for t in tables for note in t.notes),
        roles={
            role: columns
            for role, columns in first.roles.items()
            if all(table.roles.get(role) == columns for table in tables)
        },
        links=pd.concat([table.links for table in tables]),
        question_columns={q: c for table in tables for q, c in table.question_columns.items()},
        shown={name: x for table in tables for name, x in table.shown.items()},
        ordered=all(table.ordered for table in tables),
    )
    table = table.showing(
        quizzes=[t.reading.quiz for t in tables if t.question_columns],
        key={q: key for t in tables for q, key in t.shown.get("key", {}).items()},
    )
    return _in_order(_on_one_scale(_noting_strangers(table), tables), tables)


def _with_own_questions(table: Table) -> Table:
    quiz = table.reading.quiz
    table = table.with_columns({"quiz": quiz})
    if not table.question_columns:
        return table
    own = f"{quiz}: "
    facts = table.shown.keys() & {"highest", "key"}
    return replace(
        table.with_columns({"question": own + table.rows["question"].astype(str)}),
        links=table.links.assign(question=own + table.links["question"]),
        question_columns={own + q: own + c for q, c in table.question_columns.items()},
    ).showing(**{name: {own + q: x for q, x in table.shown[name].items()} for name in facts})


def _steps(tables: list[Table]) -> Iterator[tuple[str, int]]:
    """Each file's filters in turn, with the rows that all the files have left."""
    left = [table.counts[0][1] for table in tables]
    for place, table in enumerate(tables):
        for why, left[place] in table.counts[1:]:
            yield why, sum(left)


def _noting_strangers(table: Table) -> Table:
    pairs = table.rows[["student", "quiz"]].drop_duplicates()
    alone = pairs["student"][~pairs["student"].duplicated(keep=False)].astype(str)
    if alone.empty or not table.question_columns or pairs["quiz"].nunique() == 1:
        return table
    return table.noting(f"{len(alone):,} students are in one file only: {listed(alone, 5)}")


def _on_one_scale(table: Table, tables: list[Table]) -> Table:
    """A maximum that no file states is the question's highest score in any of them."""
    found = pd.DataFrame([each.shown.get("highest", {}) for each in tables]).max()
    if found.empty:
        return table
    rows = table.rows
    most = np.fmax(rows["question"].astype(str).map(found).astype(float), rows["marks"])
    credit = (rows["correct"] * rows["marks"] / most).round(9)
    return table.with_columns({"correct": credit, "marks": most}).showing(highest=found.to_dict())


def _in_order(table: Table, tables: list[Table]) -> Table:
    """By time or by the answers' ids, less what an earlier file has too; else file after file."""
    rows = table.rows
    if not table.ordered:
        unordered = [each.name for each in tables if not each.ordered]
        note = f"the answers are in no order, as {listed(unordered)} gives none"
        return table.noting(note) if len(unordered) < len(tables) else table
    by = "order" if all(map(order_is_an_id, tables)) else "timestamp"
    if by not in rows or rows[by].isna().any():
        return table.noting("the files have no times, so their answers follow one another as given")
    same = ["student", "question", by, "correct"]
    turn = rows.groupby([*same, "quiz"], sort=False).cumcount()
    table = table.without(rows[same].assign(turn=turn).duplicated(), "an earlier file has it")
    return replace(table, rows=table.rows.sort_values(by, kind="stable"))
