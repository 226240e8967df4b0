"""Which columns of a gradebook are questions. None is one without evidence."""

import re
from collections import Counter
from collections.abc import Collection
from itertools import product
from typing import NoReturn

import numpy as np
import pandas as pd

from benchmark.data.readers import labels
from benchmark.data.readers.columns import matching, plain
from benchmark.data.readers.gradebook.students import LONG_HINT
from benchmark.data.readers.gradebook.totals import find_totals
from benchmark.data.readers.q_matrix import listed_questions
from benchmark.data.readers.table import Table
from benchmark.messages import UserError, listed

RUN = 3
"""So many numbered columns are a test's questions, beside which any other needs a reason."""


def numbered(names: Collection[str], least: int = 2) -> list[str]:
    """Those of the commonest shape that has a number in it."""
    shapes = {name: labels.shape(name) for name in names}
    counts = Counter(shape for shape in shapes.values() if "#" in shape).most_common(1)
    return [
        name for name in names if counts and counts[0][1] >= least and shapes[name] == counts[0][0]
    ]


def questions_among(
    table: Table, scores: pd.DataFrame, stated: set[str], *, closed: bool
) -> tuple[list[str], dict[str, list[str]], list[str]]:
    """The questions, the totals with their parts, and the columns that could not be placed.

    `stated` have marks, a key or a group of columns. If `closed`, the file gives those for all
    its questions, so a column without them is one only if it is numbered like them.
    """
    names = list(scores)
    run, named = {*numbered(names)}, listed_questions(table, names)
    top, low = scores.max(), scores.min()
    summaries = [
        c
        for c in names
        if plain(c) in labels.TOTALS or (labels.is_summary(c) and not top[c] <= 1)
        or matching([c], table.format.total or "$^")
    ]  # fmt: skip
    facts = [c for c in names if labels.is_about_students(c)]
    others = [c for c in names if c not in stated and c not in run and _is_no_score(scores[c])]
    out = {*summaries, *facts, *others} - named
    totals = find_totals(scores.drop(columns=[*{*facts, *others} - named]), run, out)
    totals = {total: parts for total, parts in totals.items() if total not in named}
    names = [c for c in names if c not in out and c not in totals]
    summed = {part for parts in totals.values() for part in parts if top[part] > 0}
    shapes = {labels.shape(c) for c in stated if "#" in labels.shape(c)}
    sure = [
        c for c in names if c in stated or (c in run and not closed) or labels.shape(c) in shapes
    ]
    placed = {*sure, *named, *summed}
    rest = [c for c in names if c not in placed]

    is_summed = any({*sure} <= {*parts} and len(sure) > 1 for parts in totals.values())
    if closed or len(run) >= RUN or len(stated) > max(1, len(rest)):
        is_settled = closed or is_summed or bool(named)
        is_stated = 2 * len(stated) > len(sure)
        unplaced = _beside(rest, top[sure].max(), top, low, is_settled, is_stated, closed)
    else:
        _refuse_a_log(scores[rest])
        unplaced = _unlike(rest, top[names], low)
    for total in (c for c in summaries if c not in named and c not in totals):
        if labels.SUM.fullmatch(plain(labels.bare(total))) and not is_summed:
            totals[total] = [c for c in names if c not in unplaced]
    return [c for c in names if c not in unplaced], totals, [] if closed or is_summed else unplaced


def _is_no_score(column: pd.Series) -> bool:
    """Whether it is empty, the same large number throughout, or numbers the rows."""
    found = column.dropna()
    steps = {*np.diff(found.head(50))}
    return found.empty or (
        len(found) > 4
        and found.max() > 1
        and steps in ({0}, {1})
        and found.nunique() in (1, len(found))
    )


def _beside(
    rest: list[str],
    scale: float,
    top: pd.Series,
    low: pd.Series,
    is_settled: bool,
    is_stated: bool,
    closed: bool,
) -> list[str]:
    """Of the columns beside known questions, those that are none."""
    shapes, unplaced = Counter(map(labels.shape, rest)), []
    for column in rest:
        shape = labels.shape(column)
        is_alike = top[column] <= (1 if scale <= 1 else 1.5 * scale)
        is_titled = bool(re.search("#|bonus|extra", shape)) and not closed
        is_small = top[column] <= max(25, 2 * scale) and 2 * low[column] <= top[column]
        if is_titled and (is_alike or (is_small and shapes[shape] > 1)):
            continue
        is_doubtful = (is_alike or (is_titled and is_small)) and not labels.is_summary(column)
        if is_doubtful and not is_settled and (top[column] <= 1 or not is_stated):
            _stop(column)
        unplaced.append(column)
    return unplaced


def _unlike(rest: list[str], top: pd.Series, low: pd.Series) -> list[str]:
    """Where only their values speak for the columns, those that lie beyond the others' scale."""
    scale = max(1, top.quantile(0.5, interpolation="lower")) if len(top) else 1
    unplaced = [c for c in rest if low[c] > (1 if scale == 1 else 2 * scale)]
    odd = [c for c in rest if c not in unplaced and not scale / 5 <= max(1, top[c]) <= 5 * scale]
    if scale == 1:
        odd = [c for c in rest if c not in unplaced and top[c] > 1]
        odd = [] if len(odd) > 1 and top[odd].max() <= 10 and low[odd].max() == 0 else odd
    for column in odd:
        _stop(column, f". {LONG_HINT}")
    return unplaced


def _refuse_a_log(scores: pd.DataFrame) -> None:
    """In a log, students' numbers come in runs, within which the questions' do not repeat."""
    distinct, rows = scores.nunique(), len(scores)
    in_runs = ((scores.diff() != 0).sum() == distinct) & distinct.between(2, rows / 4)
    for pair in product(distinct.index[in_runs], distinct.index[distinct <= rows / 2]):
        if rows >= 20 and not scores.duplicated(list(pair)).any():
            raise UserError(f"{' and '.join(pair)} look like a student and a question. {LONG_HINT}")


def _stop(column: str, more: str = "") -> NoReturn:
    raise UserError(
        f"column {column} could be a question or a fact about the students; give --ignore "
        f"'{column}', or if it is a question, name it in --skills or head it with its marks, as "
        f"in '{column} /1'{more}"
    )


def require_questions(
    table: Table, questions: list[str], letters: list[str], *, sure: bool
) -> None:
    if len(letters) > max(1, len(questions)):
        raise UserError(
            f"columns such as {listed(letters, 3)} hold chosen options; give the right ones with "
            "--key FILE, or in a row named KEY"
        )
    if len(questions) < (1 if sure else 2):
        raise UserError(
            f"found neither question and correct columns nor a gradebook among: "
            f"{listed(table.rows, 20)}. {LONG_HINT}. Chosen options need --key, or a row named KEY"
        )
