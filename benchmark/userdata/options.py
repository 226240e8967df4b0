"""What a user can say about their file, and how large it may be."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from benchmark.messages import UserError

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
