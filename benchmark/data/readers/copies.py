"""Rows that a file holds more than once, told from answers that a student really gave again."""

import numpy as np
import pandas as pd

from benchmark.data.readers.identity import ALIKE, PROOF, order_is_an_id
from benchmark.data.readers.table import Table

COPY = "a copy of another row"
FEW = 4
"""At a time fine enough to tell answers apart, so many rows that agree are copies."""


def drop_copies(table: Table, cells: pd.DataFrame | None = None) -> Table:
    """Real repeats differ in their outcomes now and then. Copies never do."""
    rows = table.rows
    if "order" not in rows or rows["order"].is_unique or order_is_an_id(table):
        return table
    shared = rows[rows.duplicated(["student", "order"], keep=False)]
    again = shared.duplicated(["student", "order", "question"])
    if not again.any():
        return table
    same = ["student", "order", "question", *(c for c in ("skill", "attempt") if c in rows)]
    ties = (~again).sum() - (~shared.duplicated(["student", "order"])).sum()
    if ties / (len(rows) - again.sum()) < 1 - ALIKE:
        copies = _at_fine_times(shared[shared.duplicated(same, keep=False)], same, cells)
    else:
        copies = _in_multiples(rows, same, ["student"])
        copies = copies.union(_in_multiples(rows.drop(copies), same, ["student", "order"]))
    return table.without(rows.index.isin(copies), COPY)


def _at_fine_times(rows: pd.DataFrame, same: list[str], cells: pd.DataFrame | None) -> pd.Index:
    """Rows of one student, question and moment, if they agree throughout or in every column."""
    again, agrees = rows.duplicated(same), rows.duplicated([*same, "correct"])
    if cells is None or (again.sum() >= FEW and agrees[again].mean() >= ALIKE):
        return rows.index[agrees]
    return rows.index[cells.loc[rows.index].duplicated()]


def _in_multiples(rows: pd.DataFrame, same: list[str], scope: list[str]) -> pd.Index:
    """Where all of a student's rows, or all of one day's, stand twice, half of them are copies.

    So an answer that was really given twice stands four times, and two stay. The file shows this
    if nearly every student or day that has no question just once is such a multiple.
    """
    part = rows.groupby(scope, sort=False).ngroup()
    alone = part[~rows.duplicated(same, keep=False)]
    rows = rows.assign(part=part)[~part.isin(alone)]
    rows = rows[rows.groupby("part")["question"].transform("nunique") > 1]
    alike = rows.groupby([*same, "correct"], sort=False)["correct"]
    count, part_of = alike.transform("size").to_numpy(), pd.factorize(rows["part"])[0]
    divisor = np.zeros(len(rows), np.int64)
    np.gcd.at(divisor, part_of, count)
    times, rate = divisor[part_of], rows["correct"].mean()
    by_chance = len(rows) * rate * (1 - rate)  # pairs that would differ, were they real
    if len(rows) < PROOF or by_chance < FEW or (times > 1).mean() < ALIKE:
        return rows.index[:0]
    usual = np.bincount(times).argmax()
    return rows.index[alike.cumcount() >= count // np.where(times % usual, times, usual)]
