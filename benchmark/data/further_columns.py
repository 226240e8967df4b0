"""Any column of a log's source, as groups of its rows."""

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from benchmark.data.log import AnswerLog
from benchmark.data.readers.options import Reading
from benchmark.messages import UserError, choose, note

SOURCES: WeakKeyDictionary[AnswerLog, tuple[Any, Reading]] = WeakKeyDictionary()
"""What each user's log was read from. A log keeps no column that no model reads."""
BLANK = "(blank)"
MANY_VALUES, SMALL_GROUP = 20, 150
"""Numbers with more values than that are measurements, unless they are whole and the median value
has at least this many answers, as the numbers of schools do."""


def groups_in(log: AnswerLog, names: list[str]) -> dict[str, pd.Series]:
    """For each column, categories by `source_row`."""
    if not names:
        return {}
    if log not in SOURCES:
        ids = log.frame().set_index("source_row")[["student", "question"]]
        if not ids.index.is_unique or not {*names} <= {*ids}:
            raise UserError(f"{log.name} has no further columns; --slice-by needs a file's column")
        return {choose(name, ids, "column"): ids[name] for name in names}
    from benchmark.data.readers.cells import read_cells
    from benchmark.data.readers.columns import find_column
    from benchmark.data.readers.header import with_header

    cells, found = with_header(read_cells(*SOURCES[log])).rows, {}
    rows, answers = np.unique(log.source_row, return_counts=True)
    if not np.isin(rows, cells.index).all():
        raise UserError(f"--slice-by needs one file with a header, and {log.name} is not")
    for name in (find_column(name, list(cells)) for name in names):
        if name in log.question_columns:
            raise UserError(f"{name} was read as a question; to slice by it, add --ignore {name}")
        found[name] = _groups(cells[name].loc[rows], answers)
    return found


def _groups(cells: pd.Series, answers: np.ndarray) -> pd.Series:
    """Text in its commonest spelling, and numbers in order or, for a measurement, in quarters."""
    from benchmark.data.readers import skills, values

    code, distinct = pd.factorize(cells)
    texts, sizes = pd.Series(distinct, name=cells.name), np.bincount(code, answers)
    filled = texts != ""
    numbers = pd.to_numeric(texts.str.replace(",", "."), errors="coerce")
    if not filled.any() or numbers[filled].isna().any():
        names = skills.one_spelling(cells)[0].groupby(code).first()
        order = sorted({*names[filled]}, key=str.casefold)
    elif filled.sum() > MANY_VALUES and (
        (numbers % 1 > 0).any() or np.median(sizes[filled]) < SMALL_GROUP
    ):
        numbers = values.numbers(texts).astype(float)
        quarter = np.searchsorted(np.nanquantile(numbers[code], [0.25, 0.5, 0.75]), numbers)
        ends = numbers.groupby(quarter)
        names = ends.transform("min").map("{:.10g} to ".format)
        names += ends.transform("max").map("{:.10g}".format)
        order = list(dict.fromkeys(names[numbers.dropna().sort_values().index]))
        note(f"{cells.name} has {filled.sum():,} different numbers, so it is sliced in quarters")
    else:
        names, order = texts, list(texts[numbers.dropna().sort_values().index])
    levels = pd.Categorical(names.where(filled, BLANK), list(dict.fromkeys([*order, BLANK])))
    return pd.Series(levels.take(code), cells.index)
