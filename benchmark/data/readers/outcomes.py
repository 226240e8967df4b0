"""From points, words and chosen options to each answer's credit."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from benchmark.data.names import counting_order
from benchmark.data.readers import values
from benchmark.data.readers.cells import text_of
from benchmark.data.readers.table import Table
from benchmark.messages import UserError, listed
from edugraph_core.data import Floats, Mask

UNREAD = "is neither right nor wrong, nor points; if it means no answer, give it with --missing"


def points(cells: pd.Series, missing: Iterable[Any] = (), *, rough: bool = False) -> pd.DataFrame:
    """For each cell: its `score`, its `marks` if it reads like `1 / 2`, whether it is `blank`, and
    whether it is a `share` of the marks, as words and percentages are. `rough` refuses nothing.
    """
    out_of = r"/ ?[\d.,]+$"
    got = cells.str.replace(out_of, "", regex=True).str.strip()
    most = cells.where(got != cells, "").str.replace(r"(?s)^.*/", "", regex=True)
    words, codes = got.str.lower(), pd.Series([text_of(x).lower() for x in missing], dtype=str)
    score = values.numbers(got, whole=rough).astype(float)
    blank = words.isin([*values.BLANK, *codes]) | score.isin(values.numbers(codes).dropna())
    right, wrong = words.isin(values.RIGHT), words.isin(values.WRONG)
    return pd.DataFrame(
        {
            "score": score.mask(right, 1).mask(wrong, 0).mask(blank),
            "marks": values.numbers(most, whole=rough).astype(float),
            "share": right | wrong | words.str.endswith("%"),
            "blank": blank,
        }
    )


def credit(score: Floats, marks: Floats, share: Mask, pass_mark: float | None) -> Floats:
    """From 0 to 1, or NaN for no answer. Where `marks` is NaN, a pass mark is a score."""
    most = np.where(share | np.isnan(marks), 1, np.where(marks > 0, marks, np.nan))
    found = (score / most).round(9)
    if pass_mark is None:
        return found.clip(0, 1)
    if not 0 < pass_mark <= 1 and not np.isnan(marks[~share]).all():
        raise UserError(
            "the file gives its questions' marks, so --pass-mark is a share of them, such as 0.5; "
            "add --column marks= to compare it with the scores as they are"
        )
    passed = np.where(share & (score % 1 == 0), score > 0, found >= pass_mark)
    return np.where(np.isnan(found), np.nan, passed)


def marked(table: Table, text: pd.Series, marks: pd.Series | None = None) -> Table:
    """Give the rows, which have `student` and `question`, their credit as `correct`.

    `text` has each one's outcome, and `marks` the maximum that the file states for it.
    """
    rows, reading = table.rows, table.reading
    cell, distinct = pd.factorize(text)
    first = np.flatnonzero(np.diff(np.maximum.accumulate(cell), prepend=-1))
    cells = pd.Series(np.asarray(distinct), _places(table, text, first), str, text.name)
    found = points(table.in_usual_words(cells), reading.missing)
    score, share = found["score"].to_numpy()[cell], found["share"].to_numpy()[cell]
    stated = found["marks"].to_numpy()[cell]
    if marks is not None:
        stated = np.where(np.isnan(stated), marks, stated)
    if (unread := (found["score"].isna() & ~found["blank"]).to_numpy()).any():
        table = _without_marks_yet(table, cells[unread], np.isnan(stated[unread[cell]]).any())
    if reading.blank == "wrong":
        answered = pd.Series(~np.isnan(score)).groupby(rows["sitting"].to_numpy()).transform("any")
        score = np.where((cells == "").to_numpy()[cell] & answered, 0, score)
    if found["score"].dropna().isin([0, 1]).all() and np.isnan(stated).all():
        return table.with_columns({"correct": credit(score, stated, share, reading.pass_mark)})

    table, score = _without_codes(table, score, stated, share)
    if reading.pass_mark is not None:
        return table.with_columns({"correct": credit(score, stated, share, reading.pass_mark)})
    if over := ((score > stated) & (stated > 0) & ~share).sum():
        table = table.noting(f"{over:,} scores are above their question's marks, and count as full")
    table, most = _with_highest(table, np.where(share | ~np.isnan(stated), np.nan, score))
    most = np.where(np.isnan(stated), most, stated)
    return table.with_columns({"correct": credit(score, most, share, None), "marks": most})


def _places(table: Table, text: pd.Series, at: np.ndarray) -> Any:
    """Where cells stand, for a message."""
    if not table.question_columns:
        return text.index[at]
    rows = table.rows.iloc[at]
    return rows["source_row"].astype(str) + ", column " + rows["question"].astype(str)


def _without_marks_yet(table: Table, words: pd.Series, unstated: bool) -> Table:
    """Among points out of a stated maximum, a word such as `EX` stands where no mark was given."""
    if unstated or words.str.contains(r"\d|^.$").any():
        values.refuse(words, words.str.contains(r"\d|^.$") | unstated, UNREAD)
    return table.noting(f"words among the points are no answer: {listed(words)}")


def _without_codes(
    table: Table, score: Floats, stated: Floats, share: Mask
) -> tuple[Table, Floats]:
    """A usual code that lies far outside the scale of the questions that have it is no answer."""
    if "none" in table.reading.missing:
        return table, score
    question = table.rows["question"].cat.codes.to_numpy()
    pairs = pd.DataFrame({"question": question, "score": score, "marks": stated})[~share]
    pairs = pairs.dropna(subset="score").drop_duplicates()
    odd = pairs["score"].isin(values.CODES) | ((pairs["score"] <= -1) & (pairs["score"] % 1 == 0))
    plain, codes = pairs[~odd], []
    for code, own in pairs[odd].groupby("score"):
        marks, beside = own["marks"].max(), plain[plain["question"].isin(own["question"])]
        scale = (plain if len(own) == 1 and beside["score"].max() > 0 else beside)["score"].max()
        if marks > 0:
            is_code, is_clear = abs(code) > 5 * marks, True
        elif code < 0:
            is_clear = code <= -9 or (scale <= 1 and (plain["score"] == 0).any())
            is_code = is_clear or table.reading.pass_mark is None
        else:
            is_code = code > 2 * scale > 0
            is_clear = (scale <= 1 and (code == 9 or len(own) > 1)) or code > max(9, 5 * scale)
        if is_code and not is_clear:
            raise UserError(
                f"{code:g} in {table.name} could be a score or a code for no answer; give "
                f"--missing={code:g} if it is a code, or else --missing none"
            )
        codes += [code] if is_code else []
    if not codes:
        return table, score
    note = f"{listed(f'{code:g}' for code in codes)} lies outside the scale, and means no answer"
    return table.noting(note), np.where(np.isin(score, codes), np.nan, score)


def _with_highest(table: Table, score: Floats) -> tuple[Table, Floats]:
    """Where the file states no maximum, the highest score. A log's 0 to 1 are credit as it is."""
    question = table.rows["question"].cat
    highest = pd.Series(np.zeros(len(question.categories)), question.categories)
    np.fmax.at(found := highest.to_numpy(copy=True), question.codes, score)
    before = highest.index.map((table.reading.shown or {}).get("highest", {})).to_numpy(float)
    highest[:] = np.fmax(found, before)
    highest = highest.where(highest > (0 if table.question_columns or found.max() > 1 else 1), 1)
    if len(other := highest[highest != 1]):
        other = other.iloc[counting_order(other.index)]
        table = table.showing(highest=other.to_dict()).noting(
            "the file states no maximum, so it is each question's highest score: "
            + listed(f"{most:g} for {name}" for name, most in other.items())
        )
        if np.nanmin(score, initial=np.inf) > 0:
            table = table.noting("no score is 0; if the numbers are chosen options, give --key")
    return table, highest.to_numpy()[question.codes]
