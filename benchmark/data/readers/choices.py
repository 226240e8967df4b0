"""Chosen options, and the key that marks them."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import pandas as pd

from benchmark.data.readers import values
from benchmark.data.readers.cells import as_text, read_cells, text_of
from benchmark.data.readers.columns import NAMES, candidates, named
from benchmark.data.readers.header import with_header
from benchmark.data.readers.q_matrix import by_position, matched
from benchmark.data.readers.table import Table
from benchmark.messages import UserError

MOST_OPTIONS = 10
"""Without a key, a question with more different responses was answered in free text."""


def against_key(given: pd.Series, key: pd.Series, missing: Iterable[Any] = ()) -> pd.Series:
    """Chosen options as words for right and wrong. No choice stays as it is."""
    right = (_folded(given) == _folded(key)) & (key != "")
    words = right.map({True: "true", False: "false"}).astype(str)
    return words.mask(~right & _no_choice(given, missing), given).rename(given.name)


def _no_choice(options: pd.Series, missing: Iterable[Any]) -> pd.Series:
    return _folded(options).isin([*values.BLANK, *(_fold(text_of(code)) for code in missing)])


def _fold(option: str) -> str:
    return option.casefold().removesuffix(".0")


def _folded(options: pd.Series) -> pd.Series:
    return values.once_each(lambda cells: cells.map(_fold).astype(str), options)


def given_key(table: Table, questions: list[str]) -> pd.Series:
    """The right option of each of `questions` that `--key`, or else a saved model, has one for.

    The file has a row for each question, or a column for each, or just the options in order.
    """
    source, index = table.reading.key, pd.Index(questions, dtype=str)
    if source is None:
        saved = pd.Series((table.reading.shown or {}).get("key", {}), dtype=str)
        return saved[saved.index.isin(index)]
    if isinstance(source, dict):
        source = pd.DataFrame(source.items(), columns=["question", "key"])
    cells = read_cells(source, replace(table.reading, sheet=None))
    if len(lines := cells.top) == 1 or all(len(line.cells) == 1 for line in lines):
        keys = pd.Series([cell for line in cells.lines() for cell in line.cells], dtype=str)
        keys = keys[~keys.isin([named(keys[:1], NAMES["key"])])]
        return keys.set_axis(by_position(table, "the key", index, len(keys)))
    rows = with_header(cells).rows
    if matched(table, rows.columns.to_series(), index).notna().sum() > 1:
        ids, keys = rows.columns.to_series(), rows.iloc[0]
    else:
        column = named(rows, f"{NAMES['key']} {NAMES['option']}")
        if column is None and rows.shape[1] == 2:
            column, rows = "key", cells.grid.set_axis(["question", "key"], axis=1)
        if column is None:
            raise UserError(f"{cells.name} needs a column named key, beside one of questions")
        ids, keys = rows[[*candidates(rows, "question"), rows.columns[0]][0]], rows[column]
    found = pd.Series(keys.array, matched(table, ids, index).array, str)
    found = found[found.index.notna() & ~values.is_blank(found)]
    if found.empty:
        raise UserError(f"no question of the key {cells.name} is in {table.name}")
    if (twice := _folded(found).groupby(level=0).nunique() > 1).any():
        raise UserError(f"{cells.name} has two keys for question {twice.idxmax()}; leave one")
    return found[~found.index.duplicated()]


def with_options(table: Table) -> Table:
    """Keep the rows' `option` where their question has one key, stated or shown by the marks."""
    rows = table.rows
    if "option" not in rows:
        return table
    option, question = as_text(rows["option"]), rows["question"]
    key = as_text(rows["key"]) if "key" in rows else pd.Series("", rows.index, str)
    code, names = pd.factorize(pd.concat([key, option]))
    names = pd.Series(names, dtype=str)
    names = names.groupby(_folded(names)).transform("first")
    names = names.mask(
        _no_choice(names, table.reading.missing) & ~names.isin(key.unique()) | (names == "")
    )
    both = pd.Categorical(names).take(code)
    found = pd.DataFrame({"key": both[: len(rows)], "option": both[len(rows) :]}, rows.index)

    pairs = found.assign(question=question, full=rows["correct"] == 1).drop_duplicates()
    stated, chosen = pairs.dropna(subset="key"), pairs.dropna(subset="option")
    few = chosen.groupby("question")["option"].transform("size") <= MOST_OPTIONS
    marked_alike = ~chosen.duplicated(["question", "option"]).groupby(chosen["question"]).transform(
        "any"
    )
    right = chosen[
        few & marked_alike & chosen["full"] & ~chosen["question"].isin(stated["question"])
    ]
    keys = pd.concat([stated, right.assign(key=right["option"])])[["question", "key"]]
    keys = keys.drop_duplicates().drop_duplicates("question", keep=False)
    if len(stated):
        table = table.showing(key=dict(keys.astype(str).to_numpy()))
    place = pd.Index(keys["question"]).get_indexer(question)
    key = pd.Series(keys["key"].array.take(place, allow_fill=True), rows.index)
    return table.with_columns({"option": found["option"].where(key.notna()), "key": key})
