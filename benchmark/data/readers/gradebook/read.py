"""From a row for each student to a row for each answer."""

from dataclasses import replace

import numpy as np
import pandas as pd

from benchmark.data.readers import labels
from benchmark.data.readers.choices import against_key, given_key, with_options
from benchmark.data.readers.columns import matching
from benchmark.data.readers.gradebook.grid import Grid, Question
from benchmark.data.readers.gradebook.groups import grouped_questions
from benchmark.data.readers.gradebook.questions import (
    RUN,
    numbered,
    questions_among,
    require_questions,
)
from benchmark.data.readers.gradebook.rows import students_only
from benchmark.data.readers.gradebook.students import with_attempts, with_students
from benchmark.data.readers.gradebook.totals import differing
from benchmark.data.readers.instants import is_time
from benchmark.data.readers.options import within_limit
from benchmark.data.readers.outcomes import marked
from benchmark.data.readers.table import Table
from benchmark.messages import UserError, listed


def read_gradebook(table: Table) -> Table:
    whole, grid = table, Grid.of(table)
    table, marks_row, key_row = students_only(table, grid)
    if table.rows.empty:
        return table
    marks = grid.each("score").loc[marks_row] if marks_row else pd.Series(dtype=float)
    grid = grid.at(table.rows.index)
    found = grouped_questions(table, grid) if not (marks_row or key_row) else []
    taken = {
        column
        for question in found
        if grid.filled[question.column].any() and _most(question, grid) != 0
        for column in question.beside
    }
    has_time = any(is_time(table.rows[c]) for c in table.rows.columns[:12] if not grid.numeric[c])
    is_report = table.format.attempts or (
        bool(found) and (has_time or table.rows.iloc[:, 0].duplicated().any())
    )
    table = with_students(table, grid, taken, is_report=is_report)
    if not (found or marks_row or key_row or is_report or numbered(table.rows.columns, RUN)):
        with_attempts(table, [])

    grouped = {column for question in found for column in question.beside}
    loose = [c for c in table.rows if c not in grouped and c not in table.used]
    found += [Question(c, c, marks.get(c, labels.marks_in_header(c))) for c in loose]
    place = table.rows.columns.get_loc
    found = sorted((q for q in found if q.column not in table.used), key=lambda q: place(q.column))
    table, found = _with_keys(table, grid, found, whole.rows.loc[key_row] if key_row else None)
    letters = [c for c in numbered(loose) if not grid.numeric[c] and grid.distinct(c) <= 10]
    letters = [q.column for q in found if q.column in letters and q.key is None]

    keyed = {q.column: q for q in found if q.column == q.option}
    cells = table.with_columns(
        {c: against_key(table.rows[c], q.key, table.reading.missing) for c, q in keyed.items()}
    )
    points = Grid.of(cells) if keyed else grid
    found = [q for q in found if (points.numeric[q.column] or q.beside) and _most(q, points) != 0]
    found = [q for q in found if not q.beside or points.filled[q.column].any()]
    scores = _scores(points, found)
    stated = {q.name for q in found if q.beside or q.key is not None or _most(q, points) > 0}
    closed = bool(marks_row or grouped or keyed or table.format.attempts)
    names, totals, unplaced = questions_among(table, scores, stated, closed=closed)
    kept = {*names}
    questions = [q for q in found if q.name in kept]
    require_questions(table, names, letters, sure=bool(stated))
    table.require_single(q.column for q in questions if not q.beside)

    table, student = with_attempts(table, [q.column for q in questions])
    table = _noting_totals(table, scores.loc[student.index], totals, student)
    table, questions = _without_essays(table, grid, questions)
    used = table.used | {c for q in found if q.name in kept for c in (q.column, *q.beside)}
    told = {*used, *grouped, *unplaced, *totals}
    if over := [c for c in table.rows if c not in told]:
        table = table.noting(f"columns that are not questions: {listed(over, 40)}")
    if unplaced:
        table = table.noting(
            f"nothing shows these columns to be questions, so they are left out: "
            f"{listed(unplaced, 40)}; if one is, name it in --skills or head it with its marks"
        )
    return _melted(table, points.at(student.index), questions, student)


def _most(question: Question, grid: Grid) -> float:
    """The marks that the file states: beside the points, or in their cells."""
    if isinstance(question.marks, pd.Series):
        return question.marks.max()
    if np.isnan(question.marks) and grid.cells["marks"].notna().any():
        return grid.each("marks", [question.column]).max(axis=None)
    return question.marks


def _with_keys(
    table: Table, grid: Grid, found: list[Question], row: pd.Series | None
) -> tuple[Table, list[Question]]:
    """Mark options against `--key`, or else the row of the key. A number among letters is the
    key only of a column that is numbered like them, and is not its marks."""
    rows, run = table.rows, {*numbered([q.name for q in found])}
    could = [q for q in found if q.beside or q.name in run] or found
    by_place = replace(table, question_columns={q.name: q.column for q in could})
    keys = pd.Series(dtype=str)
    if table.reading.key is not None or (
        row is None and not grid.numeric[[q.column for q in could]].all()
    ):
        keys = given_key(by_place, [q.name for q in found])
    elif row is not None:
        keys = row[[q.name for q in found]]
        keys = keys[~keys.str.lower().isin(["", "-", "--", "\N{EN DASH}", "na", "n/a"])]
        keys = keys[~keys.map(lambda text: bool(labels.KEY_ROW.fullmatch(text.lower())))]
        letters = [name for name in keys.index if not grid.numeric[name]]
        shapes = {*map(labels.shape, letters or [q.name for q in could])}
        marks = pd.Series({q.name: q.marks for q in found}, dtype=float)[keys.index]
        is_marks = (pd.to_numeric(keys, errors="coerce") == marks) & (marks > 1)
        is_like = keys.index.map(lambda name: labels.shape(name) in shapes).to_numpy(bool)
        keys = keys[keys.index.isin(letters) | (is_like & ~is_marks)]
        table = table.noting(f"answers are marked against the key in row {row.name}")

    def keyed(question: Question) -> Question:
        option = question.option or (None if question.beside else question.column)
        if question.name not in keys or option is None:
            return question
        key = pd.Series(keys[question.name], rows.index, str)
        return question._replace(column=option, option=option, key=key)

    return table, list(map(keyed, found))


def _scores(grid: Grid, found: list[Question]) -> pd.DataFrame:
    """[students, questions]: the points. A right option earns its question's marks."""
    scores = grid.score[[q.column for q in found]].set_axis([q.name for q in found], axis=1)
    for question in (q for q in found if q.column == q.option and _most(q, grid) > 0):
        scores[question.name] *= _most(question, grid)
    return scores


def _noting_totals(
    table: Table, scores: pd.DataFrame, totals: dict[str, list[str]], student: pd.Series
) -> Table:
    """A total is a checksum."""
    if totals:
        table = table.noting(f"totals, and no questions: {listed(totals, 40)}")
    for total, parts in totals.items():
        if (off := differing(scores[total], scores[parts])).any():
            row = off.idxmax()
            table = table.noting(
                f"the total in column {total} differs from the sum of the questions for "
                f"{off.sum():,} students; {student[row]} has {scores[total][row]:g}, and their "
                f"questions add up to {scores[parts].loc[row].sum():g}"
            )
    return table


def _without_essays(
    table: Table, grid: Grid, questions: list[Question]
) -> tuple[Table, list[Question]]:
    """Text for which everyone has 0 has not been marked yet."""
    essays = [
        q.name
        for q in questions
        if q.option and q.key is None and grid.top[q.column] == 0 and not grid.numeric[q.option]
        and table.rows[q.option].str.len().max() > 1
    ]  # fmt: skip
    if len(essays) == len(questions):
        raise UserError(f"{table.name} holds no marked answers; export the quiz with its scores")
    note = "everyone has 0 for a text answer, so these are left out as unmarked essays: "
    table = table.noting(note + listed(essays)) if essays else table
    return table, [q for q in questions if q.name not in essays]


def _melted(table: Table, grid: Grid, questions: list[Question], student: pd.Series) -> Table:
    """One row for each answer."""
    rows, format = table.rows, table.format
    text = grid.cells["text"]
    code = grid.code[[q.column for q in questions]].to_numpy(copy=True)
    for total in matching(rows, format.total)[:1] if format.skipped else ():
        skipped = (text == format.skipped).to_numpy()[code] & grid.filled[[total]].to_numpy()
        text = pd.concat([text, pd.Series(["false"])], ignore_index=True)
        code[skipped] = len(text) - 1
        if skipped.any():
            table = table.noting(
                f"{skipped.sum():,} questions skipped in a finished attempt are wrong"
            )
    row, column = np.nonzero((text != "").to_numpy()[code] | (table.reading.blank == "wrong"))
    within_limit("answers", len(row), "the gradebook")

    def each(columns: list[pd.Series]) -> pd.api.extensions.ExtensionArray:
        return pd.concat([c[rows.index] for c in columns]).array.take(column * len(rows) + row)

    table, form, prefixes = _with_forms(table, questions)
    names = [prefix + q.name for prefix in prefixes for q in questions]
    question = pd.Categorical(pd.array(names, str)).take(form[row] * len(questions) + column)
    answers = pd.DataFrame({"student": student.array.take(row), "question": question})
    answers = answers.assign(sitting=row, source_row=rows.index[row])
    nothing = pd.Series("", rows.index, str)
    if any(q.option for q in questions):
        answers["option"] = each([rows[q.option] if q.option else nothing for q in questions])
        answers["key"] = each([nothing if q.key is None else q.key for q in questions])
    marks = None
    if table.roles.get("marks") != []:
        marks = (
            np.column_stack([pd.Series(q.marks, rows.index, float) for q in questions])[row, column]
            if any(isinstance(q.marks, pd.Series) for q in questions)
            else np.array([q.marks for q in questions], float)[column]
        )
    shown = [
        q.name if table.headers[q.column][0].isdigit() and q.beside else q.column for q in questions
    ]
    columns = dict(zip(names, shown * len(prefixes), strict=True))
    distinct = pd.Categorical(text).take(code[row, column])
    found = marked(
        replace(table, rows=answers, question_columns=columns), pd.Series(distinct), marks
    )

    answers = found.rows.dropna(subset="correct")
    if blanks := code.size - len(answers):
        found = found.noting(f"{blanks:,} cells hold no answer, and are not counted as wrong")
    silent = np.bincount(answers["sitting"], minlength=len(rows)) == 0
    found = replace(found, rows=rows).without(silent, "the student answered nothing")
    return with_options(found.becoming(answers, "one row for each filled cell"))


def _with_forms(table: Table, questions: list[Question]) -> tuple[Table, np.ndarray, list[str]]:
    """Each row's form, and what goes before its questions' names. Other keys mean another form."""
    rows = table.rows
    keys = pd.DataFrame({q.name: q.key[rows.index] for q in questions if q.key is not None})
    if keys.empty or (keys.where(keys != "").nunique() <= 1).all():
        return table, np.zeros(len(rows), np.int64), [""]
    form = keys.groupby(list(keys), sort=False).ngroup()
    count = form.max() + 1
    if count > max(2, len(rows) / 2):  # each student had numbers of their own
        return table, np.zeros(len(rows), np.int64), [""]
    own = {c for q in questions for c in q.beside}
    named = (rows[c].groupby(form) for c in rows if c not in own and rows[c].nunique() == count)
    names = next((c.first() for c in named if c.nunique().max() == 1), None)
    prefixes = [
        f"{name}: "
        for name in ([f"form {n + 1}" for n in range(count)] if names is None else names)
    ]
    note = f"there are {count} keys, so each form has questions of its own, such as {prefixes[0]}"
    return table.noting(note + questions[0].name), form.to_numpy(), prefixes
