"""A user's file on its way to a log. Each step of reading takes a table and returns one."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from typing import Any, NamedTuple, Self

import pandas as pd

from benchmark.data.filters import Filters
from benchmark.data.readers.cells import Cells, text_of
from benchmark.data.readers.columns import find_column, given_roles, named
from benchmark.data.readers.header import Headed, with_header
from benchmark.data.readers.options import Reading
from benchmark.messages import UserError

Roles = Mapping[str, list[str]]


class Format(NamedTuple):
    """What is particular to one product's files. The steps that read them are general."""

    steps: tuple[Callable[["Table"], "Table"], ...] = ()
    headers: str = ""
    patterns: tuple[str, ...] = ()
    """A file has this format if it has all the headers, and one that matches each pattern."""
    shape: Callable[[Cells], bool] | None = None
    """How a format without a header is known."""
    headed: Callable[[Cells], Headed] = with_header
    roles: Mapping[str, str] = {}
    """The headers that fill a role, best first."""
    words: Mapping[str, str] = {}
    """Its own words for an outcome, in lower case, and what each means."""
    options: Mapping[str, Any] = {}
    """Options of `Reading` that hold unless the user gives another value."""
    milliseconds: bool = False
    attempts: bool = False
    """Whether a row of a gradebook is an attempt, of which a student may have several."""
    total: str = ""
    """The pattern of the total's header."""
    skipped: str = ""
    """What it writes for a skipped question, which is wrong in an attempt that has a total."""
    namesakes: str = ""
    """The header of the number that tells students of one name apart."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Table(Filters):
    """`rows` start as the file's cells, and end as the answers that `build_log` takes."""

    name: str
    reading: Reading
    format: Format = field(default_factory=Format)
    headers: Mapping[str, str] = field(default_factory=dict)
    """Each column's header as the file has it."""
    roles: Roles = field(default_factory=dict)
    """The columns behind each role."""
    links: pd.DataFrame = field(
        default_factory=lambda: pd.DataFrame({"question": [], "skill": []}, dtype=str)
    )
    ordered: bool = False
    has_questions: bool = True
    """False where each skill stands for a question."""
    question_columns: Mapping[str, str] = field(default_factory=dict)
    """A gradebook's questions from left to right, each with the column of its points."""
    shown: Mapping[str, Any] = field(default_factory=dict)
    """What only the file as a whole shows, and a saved model needs in order to read one row."""

    def with_columns(self, columns: Mapping[str, Any]) -> Self:
        rows = self.rows.copy(deep=False)
        for name, column in columns.items():
            rows[name] = column
        return replace(self, rows=rows)

    def with_roles(self, **roles: list[str]) -> Self:
        return replace(self, roles={**self.roles, **roles})

    def showing(self, **shown: Any) -> Self:
        return replace(self, shown={**self.shown, **shown})

    def in_usual_words(self, cells: pd.Series) -> pd.Series:
        """With the format's own words for outcomes replaced."""
        words = cells.str.lower().map(self.format.words).astype(str)
        return words.where(words.notna(), cells)

    @property
    def used(self) -> set[str]:
        return {column for columns in self.roles.values() for column in columns}

    def column(self, names: str) -> str:
        """The column with the earliest of `names`, which the format needs."""
        if found := named(self.rows, names):
            return found
        raise UserError(
            f"{self.name} has no column {names.split()[0]}, which this format needs; "
            "choose another with --format"
        )

    def require_single(self, columns: Iterable[str]) -> None:
        """Refuse columns whose header stands twice: either could be the one that is meant."""
        headers = pd.Series({c: h for c, h in self.headers.items() if c in self.rows})
        twice = headers[headers.duplicated(keep=False)]
        for column in (column for column in columns if column in twice):
            raise UserError(f"{self.name} has two columns named {twice[column]!r}; rename one")


def opened(name: str, headed: Headed, reading: Reading, format: Format) -> Table:
    """The rows under the header, less those that `--keep` and `--ignore` leave out.

    It has the roles that the user names, and then those of its format.
    """
    rows, headers, notes = headed
    own = {k: v for k, v in format.options.items() if getattr(reading, k) in (None, ())}
    reading = replace(reading, **own)
    table = Table(rows, (), (*notes,), name=name, reading=reading, format=format, headers=headers)
    columns = list(rows)
    again = rows.iloc[:, -1] == headers[columns[-1]]
    if again.any():
        again[again] = (rows[again].iloc[:, 1:] == list(headers.values())[1:]).all(axis=1)
    table = table.without(again, "a repeat of the header")
    for column, wanted in reading.keep.items():
        cells = table.rows[find_column(column, columns)]
        wanted = [text_of(value) for value in wanted]
        table = table.without(~cells.isin(wanted), f"{cells.name} is not {' or '.join(wanted)}")
        if table.rows.empty:
            raise UserError(
                f"no row has that {cells.name}; it has: {', '.join(cells.unique()[:10])}"
            )
    rows = table.rows.drop(columns=_ignored(columns, reading))
    if rows.empty:
        raise UserError(f"{name} holds no answers")
    roles = {role: [c] for role, names in format.roles.items() if (c := named(rows, names))}
    return replace(table, rows=rows, roles=roles | given_roles(list(rows), reading))


def _ignored(columns: list[str], reading: Reading) -> list[str]:
    """`*` stands for any text. A saved model's columns, or another file's, need not be here."""
    found = []
    for text in reading.ignore:
        like = [c for c in columns if fnmatchcase(c.lower(), text.lower().replace("[", "[[]"))]
        if text in columns or not (like or reading.remembered or reading.quiz):
            like = [find_column(text, columns)]
        found += like
    return found
