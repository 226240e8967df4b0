"""From scores, words and chosen options to right and wrong."""

import numpy as np
import pandas as pd

from benchmark.data.readers.values import (
    BLANK,
    RIGHT,
    WRONG,
    is_blank,
    numbers,
    once_each,
    refuse,
    scores,
)
from benchmark.messages import UserError


def against_key(given: pd.Series, key: pd.Series | str) -> pd.Series:
    """Chosen options as "1" and "0". No choice stays blank."""
    right = given.str.casefold() == (key.casefold() if isinstance(key, str) else key.str.casefold())
    return right.astype(int).astype(str).mask(~right & is_blank(given), "").rename(given.name)


def outcomes(
    column: pd.Series, pass_mark: float | None, marks: pd.Series | None = None
) -> pd.Series:
    """1, 0, or NaN for no answer. `marks`, or a cell such as `1 / 2`, says what full marks are."""
    most = np.full(len(column), np.nan) if marks is None else marks.to_numpy(float)

    def parse(cells: pd.Series) -> pd.Series:
        got, out_of = (_side(cells, side) for side in ("(.*?)(?:/ ?[\\d.,]+)?", ".*/ ?([\\d.,]+)"))
        found, words = scores(got), got.str.lower()
        if (bad := found.isna() & ~words.isin(BLANK)).any():
            refuse(
                cells,
                bad,
                "is neither right nor wrong; use 1 and 0, or leave such rows out with --keep",
            )
        is_share = words.isin(RIGHT + WRONG) | words.str.endswith("%")
        return pd.DataFrame({"score": found, "marks": numbers(out_of), "is_share": is_share})

    cells = once_each(parse, column)
    most = np.where(cells["marks"].isna(), most, cells["marks"])
    marked = ~np.isnan(most)
    score = cells["score"].to_numpy(float)
    if marked.any():
        most = np.where(cells["is_share"] | ~marked, 1, np.where(most > 0, most, np.nan))
        score = np.where(marked, (score / most).round(9).clip(0, 1), score)
    if pass_mark is None:
        partial = pd.Series((score != 0) & (score != 1) & ~np.isnan(score))
        if (partial & marked).any():
            refuse(
                column,
                partial & marked,
                "is partial credit; give the lowest share of a question's marks that is right, "
                "as in --pass-mark 0.5",
            )
        if partial.any():
            refuse(
                column,
                partial,
                "is not 0 or 1; for partial credit, give the lowest right score with --pass-mark",
            )
    elif marked.any() and not 0 < pass_mark <= 1:
        raise UserError(
            "the file gives its questions' marks, so --pass-mark is a share of them, such as 0.5; "
            "add --column marks= to compare it with the scores as they are"
        )
    passed = score >= (1 if pass_mark is None else pass_mark)
    if pass_mark is not None:  # a word needs no pass mark
        passed = np.where(column.str.lower().isin(RIGHT + WRONG), score == 1, passed)
    return pd.Series(np.where(np.isnan(score), np.nan, passed), column.index)


def _side(cells: pd.Series, pattern: str) -> pd.Series:
    return cells.str.extract(f"(?s)^{pattern}$")[0].fillna("").str.strip().rename(cells.name)


def outcome_matrix(cells: pd.DataFrame, pass_mark: float | None, marks: np.ndarray) -> np.ndarray:
    """[rows, questions]. The usual column, of 0, 1 and blanks, needs no parsing."""
    found = np.empty(cells.shape)
    for place, (name, most) in enumerate(zip(cells, marks, strict=True)):
        column = cells[name]
        if pass_mark is None and np.isnan(most) and column.isin(["0", "1", ""]).all():
            found[:, place] = np.where(column == "", np.nan, column == "1")
        else:
            found[:, place] = outcomes(column, pass_mark, pd.Series(most, column.index))
    return found
