"""The DataFrames that a fitted model is given. They are taken as they stand, row by row."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from benchmark.data.readers import values
from benchmark.data.readers.cells import LIST_SEPARATOR, as_text, text_of
from benchmark.data.readers.columns import NAMES, joined, named
from benchmark.data.readers.outcomes import outcomes
from benchmark.messages import UserError
from edugraph_core.data import Floats

FEW = 64


class Frame:
    """A role's column is named as in training, or after the role, or in a usual way."""

    def __init__(self, frame: Any, reading: Mapping[str, Any]) -> None:
        if not isinstance(frame, pd.DataFrame):
            raise UserError(f"give a DataFrame, not a {type(frame).__name__}")
        if not frame.columns.is_unique:
            raise UserError("two columns of the DataFrame have the same name; rename one")
        self.frame, self.reading = frame, reading

    def column(self, role: str) -> pd.Series | None:
        frame, saved = self.frame, self.reading.get("columns", {}).get(role, "")
        parts = saved.split("+")
        if len(parts) > 1 and saved not in frame and all(part in frame for part in parts):
            return joined(frame[parts].apply(as_text), parts)
        if name := next((name for name in (saved, role) if name in frame), None):
            return frame[name]
        usual = named((c for c in frame if isinstance(c, str)), NAMES.get(role, role))
        return frame[usual] if usual else None

    def needed(self, role: str) -> pd.Series:
        column = self.column(role)
        if column is None and role == "question" and not self.reading.get("columns", {}).get(role):
            column = self.column("skill")  # each skill stands for a question
        if column is None:
            raise UserError(f"there is no {role} column among: {', '.join(map(str, self.frame))}")
        return column

    def ids(self, role: str) -> list[str]:
        column = self.needed(role)
        ids = list(map(text_of, column)) if len(column) < FEW else as_text(column).tolist()
        if "" in ids:
            raise UserError(f"row {column.index[ids.index('')]} has no {role}")
        return ids

    def correct(self) -> Floats:
        column, mark = self.needed("correct"), self.reading.get("pass_mark")
        found = column.to_numpy()
        is_score = mark is not None and column.name == self.reading["columns"].get("correct")
        has_ones = found.dtype.kind in "if" and found.max(initial=0) == 1
        if is_score and has_ones and column.name == "correct" and (mark or 0) > 1:
            raise UserError(
                f"the model's pass mark is {mark:g}, so a 1 in {column.name} could be a low score "
                "or a right answer; give True and False"
            )
        if is_score or found.dtype.kind not in "bif" or not ((found == 0) | (found == 1)).all():
            marks = self.column("marks")
            marks = None if marks is None else values.numbers(as_text(marks))
            found = outcomes(as_text(column), mark, marks).to_numpy()
        if np.isnan(found := found.astype(np.float32)).any():
            raise UserError(f"row {column.index[np.isnan(found).argmax()]} has no answer; drop it")
        return found

    def seconds(self) -> Floats:
        if (column := self.column("seconds")) is None:
            return np.full(len(self.frame), np.nan, np.float32)
        is_plain = column.name == "seconds" and column.dtype.kind in "if"
        found = column if is_plain else values.durations(as_text(column))
        return found.to_numpy(np.float32, na_value=np.nan)

    def timestamps(self) -> Floats:
        column = self.frame.get("timestamp")
        if column is not None and column.dtype.kind == "M":
            return (column - pd.Timestamp(0, tz=column.dt.tz)).dt.total_seconds().to_numpy()
        if column is not None and column.dtype.kind in "if" and len(column):
            return values.epoch_seconds(column).to_numpy(float, na_value=np.nan)
        return np.full(len(self.frame), np.nan)

    def links(self, questions: list[str]) -> pd.DataFrame | None:
        if (column := self.column("skill")) is None:
            return None
        cells = as_text(column).str.replace(
            self.reading.get("skill_separator") or ";", LIST_SEPARATOR
        )
        links = pd.DataFrame(
            {"question": questions, "skill": cells.str.split(LIST_SEPARATOR).array}
        )
        links = links.explode("skill").astype(str).drop_duplicates()
        return links.assign(skill=links["skill"].str.strip()).query("skill != ''")
