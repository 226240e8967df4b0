"""What a user can say about their file, and how large it may be."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Literal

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
    keep: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    """Only rows with one of these values in the column."""
    ignore: Sequence[str] = ()
    """Columns to pass over."""
    skills: Any = None
    """A Q-matrix: a path or a DataFrame, or a list with one for each file."""
    key: Any = None
    """Each question's right option, given in the same ways."""
    missing: Sequence[str | float] = ()
    """Values that mean no answer."""
    blank: Literal["unanswered", "wrong"] | None = None
    skill_separator: str | None = None
    pass_mark: float | None = None
    date_format: str | None = None
    encoding: str = "utf-8"
    sheet: str | None = None
    remembered: Mapping[str, str] = field(default_factory=dict)
    """A saved model's columns, which apply where the file has them."""
    shown: Mapping[str, Any] | None = None
    """What a saved model's own file showed: see `Table.shown`."""
    quiz: str = ""
    """What one of several files is called."""

    @property
    def files(self) -> list[Any]:
        """What is read beside the data."""
        return [*as_list(self.skills), *as_list(self.key)]

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "Reading":
        """From a user's or a saved model's options. One value may stand for a list of it."""
        if not options:
            return cls()
        from pydantic import TypeAdapter, ValidationError

        given = dict(options)
        for name in given.keys() - {"shown"}:
            choose(name, [each.name for each in fields(cls)[:-3]], "option")
        for name in given.keys() & {"ignore", "missing"}:
            given[name] = _several(given[name])
        if isinstance(keep := given.get("keep"), Mapping):
            given["keep"] = {column: _several(wanted) for column, wanted in keep.items()}
        try:
            reading = TypeAdapter(cls).validate_python(given)
        except ValidationError as error:
            first = error.errors()[0]
            raise UserError(f"bad option {first['loc'][0]}: {first['msg'].lower()}") from error
        if not math.isfinite(reading.pass_mark or 0):
            raise UserError("bad option pass_mark: input should be a finite number")
        return reading


def _several(values: Any) -> tuple[Any, ...]:
    is_one = isinstance(values, str) or not isinstance(values, Iterable)
    return (values,) if is_one else tuple(values)


def as_list(sources: Any) -> list[Any]:
    """One path or DataFrame, or several."""
    return list(sources) if isinstance(sources, list | tuple) else [sources]
