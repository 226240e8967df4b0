"""Files with a whole history in a line or a cell: those of DKT, AKT and pyKT."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import chain

import numpy as np
import pandas as pd

from benchmark.data.log import SAME_ANSWER
from benchmark.data.readers import values
from benchmark.data.readers.cells import LIST_SEPARATOR, Line
from benchmark.data.readers.columns import named
from benchmark.data.readers.header import Headed
from benchmark.data.readers.identity import skill_sets
from benchmark.data.readers.options import within_limit
from benchmark.data.readers.outcomes import outcomes
from benchmark.data.readers.sheet import Sheet
from benchmark.data.readers.skills import split_skills
from benchmark.messages import UserError

PADDING = "-1"
LINES = {3: ("skill", "correct"), 4: ("question", "skill", "correct")}
"""What follows a student's first line."""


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
        Line(row, [_whole(cell) or cell for cell in cells])
        for row, cells in lines
        if _whole(cells[0]) or (len(cells) > 1 and all(map(_whole, cells[1:])))
    ]


def _is_block(block: Sequence[Line]) -> bool:
    first, *others = (line.cells for line in block)
    return len(first) <= 2 and len({len(cells) for cells in others}) == 1


def has_blocks(sheet: Sheet, size: int) -> bool:
    """Whether the file starts with blocks of a short line, ids, and as many answers."""
    lines = _numeric(sheet.cells.top)
    lines = lines[:-1] if len(lines) > size else lines  # the sample may end within its last line
    blocks = [lines[i : i + size] for i in range(0, len(lines) - size + 1, size)]
    return (
        2 * len(lines) >= len(sheet.cells.top)
        and any(len(block[0].cells) == 1 or len(block[1].cells) != 2 for block in blocks)
        and all(map(_is_block, blocks))
        and all(c in ("0", "1") for block in blocks for c in block[-1].cells)
    )


def read_blocks(sheet: Sheet, size: int) -> None:
    """A student's first line has the count of their answers, their id, or a number and their id."""
    lines = _numeric(sheet.cells.lines())
    blocks = [lines[i : i + size] for i in range(0, len(lines), size)]
    for block in blocks:
        if len(block) < size or not _is_block(block):
            raise UserError(
                f"the student at row {block[0].row} of {sheet.name} does not have {size} lines, "
                "with as many answers as ids; mend the file there"
            )
    if not blocks:
        raise UserError(f"{sheet.name} holds no lines of numbers; choose another --format")
    lengths = [len(block[-1].cells) for block in blocks]
    within_limit("answers", sum(lengths), sheet.name)
    heads = [block[0].cells for block in blocks]
    counted = np.array([head[-1] for head in heads]) == np.array(lengths, str)
    if counted.mean() > 0.5:
        if not counted.all():
            raise UserError(
                f"row {blocks[counted.argmin()][0].row} of {sheet.name} is not the count of the "
                "answers under it; mend the file there"
            )
        heads = [head[:-1] or [str(place)] for place, head in enumerate(heads, 1)]
    columns = {"student": np.repeat([head[-1] for head in heads], lengths)} | {
        role: list(chain.from_iterable(block[i].cells for block in blocks))
        for i, role in enumerate(LINES[size], 1)
    }
    rows = pd.DataFrame(columns, np.repeat([b[-1].row for b in blocks], lengths), dtype=str)
    sheet.open(Headed(rows, {name: name for name in rows}, []))
    _finish(sheet)


def read_pykt(sheet: Sheet) -> None:
    """A row for each student, or for each piece of a history, with a list in each cell."""
    sheet.open()
    table = sheet.rows
    sheet.roles = {
        role: [column]
        for role, name in {
            "question": "questions", "skill": "concepts", "seconds": "usetimes",
            "timestamp": "timestamps", "repeat": "is_repeat", "selected": "selectmasks",
        }.items()
        if (column := named(table, name))
    } | {"correct": [sheet.column("responses")]}  # fmt: skip
    lists = {role: table[column].str.split(",") for role, (column,) in sheet.roles.items()}
    lengths = lists["correct"].str.len()
    within_limit("answers", lengths.sum(), sheet.name)
    for cells in lists.values():
        if (uneven := cells.str.len() != lengths).any():
            raise UserError(
                f"row {uneven.idxmax()} has not as many {cells.name} as responses; mend it"
            )
    rows = pd.DataFrame({role: c.explode().astype(str).str.strip() for role, c in lists.items()})
    sheet.roles = {"student": [sheet.column("uid")]} | sheet.roles
    rows["student"] = table[sheet.roles["student"][0]]
    if column := named(table, "fold"):
        fold = values.numbers(table[column])
        if 0 < (fold == -1).sum() < len(fold):
            rows["part"] = fold.map({-1: 2, 0: 1}).fillna(0).astype(int)
            sheet.roles["split"] = [column]
            sheet.notes.append("fold -1 holds the test students, and fold 0 the validation ones")
        else:
            sheet.notes.append("the folds do not part test students from others, and are not used")
    if "seconds" in rows:
        rows["seconds"] = values.once_each(values.numbers, rows["seconds"]) / 1000
    if sheet.roles.pop("timestamp", None):
        rows["timestamp"] = values.epoch_seconds(values.numbers(rows["timestamp"]))
    sheet.rows, sheet.steps = rows, [*sheet.steps, ("one row for each step", len(rows))]
    sheet.drop(rows["correct"] == PADDING, "padding")
    if sheet.roles.pop("selected", None):
        sheet.drop(sheet.rows["selected"] == PADDING, "an earlier piece of the history has it")
    sheet.roles.pop("repeat", None)
    _finish(sheet)


def _finish(sheet: Sheet) -> None:
    """From a row of text for each step, in order."""
    rows = sheet.rows
    if "correct" not in rows or "student" not in rows or not {"question", "skill"} & {*rows}:
        raise UserError(f"{sheet.name} needs students, answers, and questions or skills")
    further = (rows["repeat"] == "1").to_numpy() if "repeat" in rows else np.zeros(len(rows), bool)
    sheet.ordered, sheet.has_questions = True, "question" in rows
    if not sheet.has_questions:
        rows["question"] = skill_sets(rows["skill"], np.cumsum(~further)).astype(str).array
    if "skill" in rows:
        skill = rows["skill"].str.replace("_", LIST_SEPARATOR)
        sheet.links = split_skills(rows["question"], skill, sheet)
    correct = outcomes(rows["correct"], sheet.reading.pass_mark)
    sheet.rows = rows.assign(correct=correct.array, source_row=rows.index)
    sheet.drop(further, SAME_ANSWER)
    sheet.drop(sheet.rows["correct"].isna(), "no answer")
