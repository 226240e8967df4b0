"""A gradebook's cells as numbers, by which its rows and columns are judged."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmark.data.readers.outcomes import points
from benchmark.data.readers.table import Table
from benchmark.data.readers.values import CODES


class Question(NamedTuple):
    name: str
    column: str
    """Where its points stand or, if it has only a key, the chosen options."""
    marks: float | pd.Series = np.nan
    option: str | None = None
    key: pd.Series | None = None
    beside: tuple[str, ...] = ()
    """All the columns of its group, if it has one."""


@dataclass(frozen=True, eq=False)
class Grid:
    """Each distinct cell is parsed once. `code` has each cell's place among those."""

    code: pd.DataFrame
    cells: pd.DataFrame

    @classmethod
    def of(cls, table: Table) -> "Grid":
        rows = table.rows
        code, distinct = pd.factorize(pd.concat([c for _, c in rows.items()], ignore_index=True))
        text = pd.Series(distinct, dtype=str)
        cells = points(table.in_usual_words(text), table.reading.missing, rough=True)
        cells = cells.assign(text=text, folded=pd.factorize(text.str.lower())[0])
        code = code.astype(np.int32).reshape(rows.shape[::-1]).T
        return cls(pd.DataFrame(code, rows.index, rows.columns), cells)

    def at(self, rows: pd.Index) -> "Grid":
        return self if rows.equals(self.code.index) else replace(self, code=self.code.loc[rows])

    def each(self, field: str, columns: list[str] | None = None) -> pd.DataFrame:
        code = self.code if columns is None else self.code[columns]
        found = self.cells[field].to_numpy()[code.to_numpy()]
        return pd.DataFrame(found, code.index, code.columns, copy=False)

    @cached_property
    def filled(self) -> pd.DataFrame:
        return ~self.each("blank")

    @cached_property
    def score(self) -> pd.DataFrame:
        """Without what looks like a code for no answer. `outcomes` has the last word on those."""
        score = self.each("score")
        odd = self.cells["score"].isin(CODES) | (self.cells["score"] <= -1)
        if not odd.any():
            return score
        odd = odd.to_numpy()[self.code.to_numpy()]
        scale = score.mask(odd).max()
        return score.mask(odd & ((score < 0) | (score > 5 * scale.where(scale > 0))))

    @cached_property
    def numeric(self) -> pd.Series:
        """Whether at least half of a column's filled cells are points. So it is if it has none."""
        return 2 * self.each("score").count() >= self.filled.sum()

    @cached_property
    def top(self) -> pd.Series:
        return self.score.max()

    @cached_property
    def low(self) -> pd.Series:
        return self.score.min()

    def distinct(self, column: str) -> int:
        return self.code[column][self.filled[column]].nunique()

    def is_unique(self, column: str) -> bool:
        return self.distinct(column) == self.filled[column].sum() > 0

    def is_counter(self, column: str) -> bool:
        """Whether it numbers the rows."""
        found = self.each("score", [column])[column].dropna()
        return len(found) > 2 and bool((found.diff().dropna() == 1).all() and found.iloc[0] <= 1)
