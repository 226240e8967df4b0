"""How a reader accounts for the rows that it leaves out."""

from dataclasses import dataclass, replace
from typing import Self

import pandas as pd

from benchmark.data.log import AnswerLog, build_log
from edugraph_core.data import Mask


@dataclass(frozen=True, eq=False)
class Filters:
    """Rows on their way to a log, with a count of what each filter leaves."""

    rows: pd.DataFrame
    steps: tuple[tuple[str, int], ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def counts(self) -> tuple[tuple[str, int], ...]:
        return self.steps or (("read", len(self.rows)),)

    def becoming(self, rows: pd.DataFrame, why: str) -> Self:
        return replace(self, rows=rows, steps=(*self.counts, (why, len(rows))))

    def without(self, unwanted: pd.Series | Mask, why: str) -> Self:
        return self.becoming(self.rows[~unwanted] if unwanted.any() else self.rows, why)

    def noting(self, *notes: str) -> Self:
        return replace(self, notes=(*self.notes, *notes))

    def finish(self, name: str, links: pd.DataFrame, *, ordered: bool) -> AnswerLog:
        log = build_log(name, self.rows, links, ordered=ordered)
        return replace(log, steps=self.counts, notes=self.notes)
