"""The rows of a gradebook that are no student's: the marks, the key, and summaries."""

import re

import numpy as np
import pandas as pd

from benchmark.data.readers import labels
from benchmark.data.readers.columns import plain
from benchmark.data.readers.gradebook.grid import Grid
from benchmark.data.readers.gradebook.students import naming_columns
from benchmark.data.readers.table import Table
from benchmark.messages import UserError, listed

STAND_INS = "studenttest", "teststudent"
"""The student as whom a teacher tries a course."""


def students_only(table: Table, grid: Grid) -> tuple[Table, int | None, int | None]:
    """The students' rows, the row of the marks, and the row of the key.

    A row that has a student's identity is a student's, whatever its label and its values.
    """
    rows, naming = table.rows, naming_columns(table, grid)
    if not naming:
        return table, None, None
    words = rows[naming].map(plain)
    identified, anonymous = _identity(rows[naming], grid)
    place = np.arange(len(rows))
    at_edge = pd.Series((place < 2) | (place >= len(rows) - 2), rows.index)
    others = [c for c in rows if c not in naming]
    score = grid.score[[c for c in others if grid.numeric[c] and grid.top[c] >= 0]]
    letters = grid.filled[[c for c in others if not grid.numeric[c]]]

    def labelled(pattern: re.Pattern[str]) -> pd.Series:
        return words.isin([w for w in {*words.to_numpy().ravel()} if pattern.fullmatch(w)]).any(
            axis=1
        )

    is_surname = words.isin(["key", "marks"]).any(axis=1) & (identified | ~(at_edge | anonymous))
    key = labelled(labels.KEY_ROW)
    key &= ~is_surname | (letters.shape[1] > 1 and not (key & ~is_surname).any())
    marks = labelled(labels.MARKS_ROW) & ~is_surname
    summary = labelled(labels.SUMMARY) & ~identified & ~marks & ~key
    extremes = words.isin(["max", "min"]).any(axis=1) & ~identified
    if summary.any() and extremes.sum() > 1:
        summary |= extremes
    summary |= _summaries(score[~(summary | marks | key)], identified, anonymous)
    summary |= words.isin(STAND_INS).any(axis=1)

    unplaced = at_edge & ~(summary | marks | key) & (words != "").any(axis=1)
    if not marks.any():
        is_max = (words == "max").any(axis=1) & ~identified
        marks = _highest(score[~summary & ~key], unplaced & (is_max | (anonymous & (place < 2))))
    if not key.any() and table.reading.key is None and letters.shape[1] > max(2, score.shape[1]):
        is_short = (rows[letters.columns].head(50).map(len) <= 1).mean(axis=None) > 0.7
        key = unplaced & anonymous & ~marks & (letters.mean(axis=1) > 0.7) & is_short
        key &= key.sum() == 1
    names = rows[naming][summary].agg(" ".join, axis=1).str.strip() if summary.any() else ()
    table = table.without(summary, f"a summary, named {listed(dict.fromkeys(names))}")
    for found, what in ((key, "the key"), (marks, "the questions' marks")):
        if len(rows[found].drop_duplicates()) > 1:
            first, second = rows.index[found][:2]
            raise UserError(f"rows {first} and {second} both hold {what}; leave one of them")
        table = table.without(found[table.rows.index], what)
    return table, marks.idxmax() if marks.any() else None, key.idxmax() if key.any() else None


def _identity(names: pd.DataFrame, grid: Grid) -> tuple[pd.Series, pd.Series]:
    """The rows that have an id like the others', and those that lack what the others have."""
    names = names[[c for c in names if not grid.is_counter(c)] or list(names)]
    like_ids = names.apply(
        lambda c: c.str.contains(r"@|[1-9]|[A-Za-z]0") & ~c.str.fullmatch(r"\d+[.,]\d*[1-9]")
    )
    filled = names != ""
    ids = like_ids.loc[:, like_ids.sum() >= 0.6 * filled.sum()]
    identified = ids.any(axis=1)
    usual = filled.loc[:, filled.mean() > 0.6]
    return identified, ~identified & (identified.any() | (usual.mean(axis=1) <= 0.5))


def _summaries(score: pd.DataFrame, identified: pd.Series, anonymous: pd.Series) -> pd.Series:
    """A row near an end that is a statistic of the others, and those beside it at the foot."""
    found, index = pd.Series(False, identified.index), score.index
    last = [
        place for place in range(max(3, len(index) - 8), len(index)) if not identified[index[place]]
    ]
    for place in last:
        above = score.iloc[:place]
        named = above[~anonymous[above.index]]
        if _is_statistic(score.iloc[place], above) or _is_statistic(score.iloc[place], named):
            start = place
            while start - 1 in last and anonymous[index[start - 1]]:
                start -= 1
            found[index[start:]] = ~identified[index[start:]]
            break
    rest = score[~found[index]]
    if len(rest) > 3 and not identified[index[0]] and _is_statistic(rest.iloc[0], rest.iloc[1:]):
        found[index[0]] = True
    return found


def _is_statistic(row: pd.Series, others: pd.DataFrame) -> bool:
    """In most columns, and with a value that no student has."""
    row = row.dropna()
    others = others[row.index]
    is_new = ~(others == row).any() & ((row % 1 != 0) | (row > others.max()))
    if len(row) < 2 or not is_new.any():
        return False
    mean, share = others.mean(), others.mean() / others.max()
    within = 0.0501 if (10 * row).round(6).mod(1).eq(0).all() else 0.006
    statistics = (mean, within), (share, 0.006), (100 * share, 0.5), (others.sum(), 1e-6)
    return any(((row - x).abs() <= near).mean() > 0.7 for x, near in statistics)


def _highest(score: pd.DataFrame, could: pd.Series) -> pd.Series:
    """The first of these rows holds the marks if most are above 1 and nobody has more."""
    for row in could.index[could].intersection(score.index):
        own = score.loc[row].dropna()
        if len(own) > 1 and (own > 1).mean() > 0.5 and (own >= score.max()[own.index]).all():
            return could & (could.index == row)
    return could & False
