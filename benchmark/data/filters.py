"""How a reader accounts for the rows that it leaves out."""

from dataclasses import replace

import pandas as pd

from benchmark.data.log import AnswerLog, build_log
from edugraph_core.data import Mask


class Filters:
    """Rows on their way to a log, with a count of what each filter leaves."""

    def __init__(self, rows: pd.DataFrame) -> None:
        self.rows = rows
        self.steps = [("read", len(rows))]
        self.notes: list[str] = []

    def drop(self, unwanted: pd.Series | Mask, why: str) -> None:
        if unwanted.any():
            self.rows = self.rows[~unwanted]
        self.steps.append((why, len(self.rows)))

    def finish(self, name: str, links: pd.DataFrame, *, ordered: bool) -> AnswerLog:
        log = build_log(name, self.rows, links, ordered=ordered)
        return replace(log, steps=tuple(self.steps), notes=tuple(self.notes))
