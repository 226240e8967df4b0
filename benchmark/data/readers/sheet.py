"""A user's file on its way to a log: what every format's reader works on."""

from collections.abc import Iterable
from functools import cached_property

import pandas as pd

from benchmark.data.filters import Filters
from benchmark.data.readers.cells import Cells, text_of
from benchmark.data.readers.columns import find_column, named
from benchmark.data.readers.header import Headed, with_header
from benchmark.data.readers.options import Reading
from benchmark.messages import UserError


class Sheet(Filters):
    """`rows` start as the file's cells, and end as the answers that `build_log` takes."""

    def __init__(self, cells: Cells, reading: Reading) -> None:
        super().__init__(pd.DataFrame())
        self.cells, self.name, self.reading = cells, cells.name, reading
        self.roles: dict[str, list[str]] = {}
        """The columns behind each role."""
        self.links = pd.DataFrame({"question": [], "skill": []}, dtype=str)
        self.ordered = False
        self.has_questions = True
        """False where each skill stands for a question."""
        self.asked: list[str] = []
        """A gradebook's questions, from left to right."""

    @cached_property
    def table(self) -> Headed:
        return with_header(self.cells.grid, self.name)

    def has(self, names: str) -> bool:
        """Whether the header has all of `names`."""
        return all(named(self.table.rows, name) for name in names.split())

    def column(self, names: str) -> str:
        """The column with the earliest of `names`, which the format needs."""
        if found := named(self.rows, names):
            return found
        raise UserError(
            f"{self.name} has no column {names.split()[0]}, which this format needs; "
            "choose another with --format"
        )

    def open(self, table: Headed | None = None) -> None:
        """Take the rows under the header, less those that `--keep` and `--ignore` leave out."""
        self.table = table or self.table
        self.rows, reading = self.table.rows, self.reading
        self.steps = [("read", len(self.rows))]
        self.notes += self.table.notes
        headers = list(self.rows)
        again = self.rows.iloc[:, -1] == self.table.headers[headers[-1]]
        if again.any():
            same = self.rows[again].iloc[:, 1:] == list(self.table.headers.values())[1:]
            again[again] = same.all(axis=1)
        self.drop(again, "a repeat of the header")
        for column, wanted in reading.keep.items():
            cells = self.rows[find_column(column, headers)]
            wanted = [text_of(value) for value in wanted]
            self.drop(~cells.isin(wanted), f"{cells.name} is not {' or '.join(wanted)}")
            if self.rows.empty:
                raise UserError(
                    f"no row has that {cells.name}; it has: {', '.join(cells.unique()[:10])}"
                )
        ignored = [c for c in reading.ignore if c in headers or not reading.remembered]
        self.rows = self.rows.drop(columns=[find_column(c, headers) for c in ignored])
        self.roles = {role: own for role, own in self.roles.items() if {*own} <= {*self.rows}}
        if self.rows.empty:
            raise UserError(f"{self.name} holds no answers")

    def require_single(self, columns: Iterable[str]) -> None:
        """Refuse columns whose header stands twice: either could be the one that is meant."""
        headers = pd.Series({c: h for c, h in self.table.headers.items() if c in self.rows})
        twice = headers[headers.duplicated(keep=False)]
        for column in (column for column in columns if column in twice):
            raise UserError(f"{self.name} has two columns named {twice[column]!r}; rename one")
