"""Files with a whole history in a line or a cell: those of DKT, AKT and pyKT."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import chain

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from benchmark.data.log import SAME_ANSWER
from benchmark.data.readers import values
from benchmark.data.readers.cells import LIST_SEPARATOR, Cells, Line
from benchmark.data.readers.columns import named
from benchmark.data.readers.header import Headed
from benchmark.data.readers.identity import skill_sets
from benchmark.data.readers.instants import epoch_seconds
from benchmark.data.readers.options import within_limit
from benchmark.data.readers.outcomes import marked
from benchmark.data.readers.skills import with_skills
from benchmark.data.readers.table import Table
from benchmark.messages import UserError

PADDING = "-1"
LINES = {3: ("skill", "correct"), 4: ("question", "skill", "correct")}
"""What follows a student's first line."""
LISTS = {
    "correct": "responses", "question": "questions", "skill": "concepts", "seconds": "usetimes",
    "timestamp": "timestamps", "repeat": "is_repeat", "selected": "selectmasks",
}  # fmt: skip
"""The columns that hold a list in each cell."""


@lru_cache(maxsize=2**16)
def _whole(cell: str) -> str | None:
    """`1` for `1.0` and `1E+00`; None for what is no whole number."""
    if cell.isascii() and cell.isdecimal():
        return cell
    with suppress(ValueError, OverflowError):
        return str(int(number)) if (number := float(cell)) == int(number) else None
    return None


def _numeric(lines: Iterable[Line]) -> list[Line]:
    """Without titles and remarks."""
    return [
        Line(row, cells if "".join(cells).isdecimal() else [_whole(c) or c for c in cells])
        for row, cells in lines
        if _whole(cells[0]) or (len(cells) > 1 and all(map(_whole, cells[1:])))
    ]


def _is_block(block: Sequence[Line]) -> bool:
    first, *others = (line.cells for line in block)
    return len(first) <= 2 and len({len(cells) for cells in others}) == 1


def has_blocks(file: Cells, size: int) -> bool:
    """Whether the file starts with blocks of a short line, ids, and as many answers."""
    lines = _numeric(file.top)
    lines = lines[:-1] if len(lines) > size else lines  # the sample may end within its last line
    blocks = [lines[i : i + size] for i in range(0, len(lines) - size + 1, size)]
    return (
        2 * len(lines) >= len(file.top)
        and any(len(block[0].cells) == 1 or len(block[1].cells) != 2 for block in blocks)
        and all(map(_is_block, blocks))
        and all(c in ("0", "1") for block in blocks for c in block[-1].cells)
    )


def as_blocks(file: Cells, size: int) -> Headed:
    """A student's first line has the count of their answers, their id, or a number and their id."""
    lines = _numeric(file.lines())
    blocks = [lines[i : i + size] for i in range(0, len(lines), size)]
    for block in blocks:
        if len(block) < size or not _is_block(block):
            raise UserError(
                f"the student at row {block[0].row} of {file.name} does not have {size} lines, "
                "with as many answers as ids; fix the file there"
            )
    if not blocks:
        raise UserError(f"{file.name} holds no lines of numbers; choose another --format")
    lengths = [len(block[-1].cells) for block in blocks]
    within_limit("answers", sum(lengths), file.name)
    heads = [block[0].cells for block in blocks]
    counted = np.array([head[-1] for head in heads]) == np.array(lengths, str)
    if counted.mean() > 0.5:
        if not counted.all():
            raise UserError(
                f"row {blocks[counted.argmin()][0].row} of {file.name} is not the count of the "
                "answers under it; fix the file there"
            )
        heads = [head[:-1] or [str(place)] for place, head in enumerate(heads, 1)]
    columns = {"student": np.repeat([head[-1] for head in heads], lengths)} | {
        role: list(chain.from_iterable(block[i].cells for block in blocks))
        for i, role in enumerate(LINES[size], 1)
    }
    rows = pd.DataFrame(columns, np.repeat([b[-1].row for b in blocks], lengths), dtype=str)
    return Headed(rows, {name: name for name in rows}, [])


def pykt_steps(students: pd.DataFrame) -> pd.DataFrame:
    """From a row of lists for each student, a row of text for each step, under the same label."""
    lists = {
        role: pc.split_pattern(pa.array(students[column], pa.large_string()), ",")
        for role, name in LISTS.items()
        if (column := named(students, name))
    }
    lengths = pc.list_value_length(lists["correct"]).to_numpy()
    within_limit("answers", lengths.sum(), "the data")
    for role, cells in lists.items():
        if (uneven := pc.list_value_length(cells).to_numpy() != lengths).any():
            row = students.index[uneven.argmax()]
            raise UserError(f"row {row} has not as many {LISTS[role]} as responses; fix it")
    steps = {role: pc.utf8_trim_whitespace(pc.list_flatten(x)) for role, x in lists.items()}
    return pa.table(steps).to_pandas().set_axis(students.index.repeat(lengths))


def from_pykt(table: Table) -> Table:
    """A row for each student, or for each piece of a history, with a list in each cell."""
    students, uid = table.rows, table.column("uid")
    table.column("responses")
    rows = pykt_steps(students).assign(student=students[uid])
    roles = {role: [table.column(LISTS[role])] for role in list(LISTS)[:5] if role in rows}
    table = replace(table, roles={"student": [uid]} | roles)
    if column := named(students, "fold"):
        fold = values.numbers(students[column])
        if 0 < (fold == -1).sum() < len(fold):
            rows["part"] = fold.map({-1: 2, 0: 1}).fillna(0).astype(int)
            note = "fold -1 holds the test students, and fold 0 the validation ones"
            table = table.with_roles(split=[column]).noting(note)
        else:
            table = table.noting(
                "the folds do not part test students from others, and are not used"
            )
    if "seconds" in rows:
        rows["seconds"] = values.once_each(values.numbers, rows["seconds"]) / 1000
    if "timestamp" in rows:
        rows["timestamp"] = epoch_seconds(values.once_each(values.numbers, rows["timestamp"]))
    table = table.becoming(rows, "one row for each step")
    table = table.without(rows["correct"] == PADDING, "padding")
    if "selected" in rows:
        earlier = table.rows["selected"] == PADDING
        table = table.without(earlier, "an earlier piece of the history has it")
    return table


def read_steps(table: Table) -> Table:
    """From a row of text for each step, in order."""
    rows = table.rows
    if "correct" not in rows or "student" not in rows or not {"question", "skill"} & {*rows}:
        raise UserError(f"{table.name} needs students, answers, and questions or skills")
    if rows.empty:
        return table
    further = (rows["repeat"] == "1").to_numpy() if "repeat" in rows else np.zeros(len(rows), bool)
    table = replace(table, ordered=True, has_questions="question" in rows)
    question = rows.get("question")
    if question is None:
        question = skill_sets(rows["skill"], np.cumsum(~further)).astype(str)
    question = values.categories(question)
    if "skill" in rows:
        skill = rows["skill"].str.replace("_", LIST_SEPARATOR)
        table = with_skills(table, question.astype(str), skill)
    own = {"question": question.array, "sitting": rows["student"].array, "source_row": rows.index}
    table = marked(table.with_columns(own), rows["correct"]).without(further, SAME_ANSWER)
    return table.without(table.rows["correct"].isna(), "no answer")
