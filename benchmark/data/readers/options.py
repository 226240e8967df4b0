"""What a user can say about their file, and how large it may be."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from numbers import Real
from typing import Any

from benchmark.messages import UserError, choose

LIMITS = {
    "bytes": 2**30,
    "rows": 20_000_000,
    "columns": 20_000,
    "answers": 20_000_000,
    "skills": 2_000,
    "student-skill pairs": 200_000_000,
}


def within_limit(what: str, count: int, name: str) -> None:
    if count > LIMITS[what]:
        raise UserError(f"{name} is past the limit of {LIMITS[what]:,} {what}")


@dataclass(frozen=True, kw_only=True)
class Reading:
    format: str | None = None
    """The file's format, where its header or shape does not show it."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """The column behind a role. `A+B` joins two columns, and "" means none."""
    keep: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Only rows with one of these values in the column."""
    ignore: Sequence[str] = ()
    """Columns to pass over."""
    skills: Any = None
    """A Q-matrix: a path or a DataFrame."""
    skill_separator: str | None = None
    pass_mark: float | None = None
    date_format: str | None = None
    encoding: str = "utf-8"
    sheet: str | None = None
    remembered: Mapping[str, str] = field(default_factory=dict)
    """A saved model's columns, which apply where the file has them."""

    def __post_init__(self) -> None:
        def is_texts(values: Any) -> bool:
            return all(isinstance(value, str) for value in values)

        texts = self.format, self.skill_separator, self.date_format, self.sheet
        mark = self.pass_mark
        checks = {
            "columns maps roles to headers": isinstance(self.columns, Mapping)
            and is_texts(self.columns.values()),
            "keep maps headers to values": isinstance(self.keep, Mapping) and is_texts(self.keep),
            "ignore is a list of headers": isinstance(self.ignore, Iterable)
            and is_texts(self.ignore),
            "the pass mark is a number": mark is None
            or (isinstance(mark, Real) and math.isfinite(mark)),
            "format, skill_separator, date_format, encoding and sheet are text": is_texts(
                [self.encoding, *(text for text in texts if text is not None)]
            ),
        }
        for rule in (rule for rule, kept in checks.items() if not kept):
            raise UserError(f"bad option: {rule}")
        keep = {name: _several(wanted) for name, wanted in self.keep.items()}
        object.__setattr__(self, "keep", keep)
        object.__setattr__(self, "ignore", _several(self.ignore))

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "Reading":
        for name in options:
            choose(name, [f.name for f in fields(cls) if f.name != "remembered"], "option")
        return cls(**options)


def _several(values: Any) -> tuple[Any, ...]:
    is_one = isinstance(values, str) or not isinstance(values, Iterable)
    return (values,) if is_one else tuple(values)
