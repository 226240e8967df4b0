"""Hypothesis strategies for files and options that nobody should have written."""

import re
from contextlib import suppress
from pathlib import Path

from hypothesis import strategies as st

import benchmark
from benchmark.data.inspection import describe, inspect_log
from benchmark.data.readers.columns import NAMES
from benchmark.data.readers.formats import FORMATS

from support.files import EXPORTS

ALL = sorted(path for path in EXPORTS.rglob("*.*") if path.name != "expected.csv")
CELLS = [
    "", " ", ".", "-", "NA", "0", "1", "-1", "2", "0.5", "1,5", "1e999", "9" * 30, "1/0", "50%",
    '"', "'", "\n", ",", "\t", "x", "\u0663", "KEY", "Total", "Max points", "2026-13-45", "9:99",
    "null", "[]", "{}", "a~~b", "correct", "time", "order", "attempt", "skill", "max_score",
]  # fmt: skip


@st.composite
def damaged(draw, paths):
    """A name, and that export with some cells, rows or columns changed."""
    path = draw(st.sampled_from(paths))
    rows = [re.split(r"([,\t])", line) for line in path.read_text("utf-8").splitlines()]
    for _ in range(draw(st.integers(0, 3))):
        row = draw(st.integers(0, len(rows) - 1))
        column, cell = 2 * draw(st.integers(0, len(rows[row]) // 2)), draw(st.sampled_from(CELLS))
        match draw(st.sampled_from(["cell", "cell", "column", "no column", "cut", "again"])):
            case "cell":
                rows[row][column : column + 1] = [cell]
            case "column":
                for cells in rows[1:]:
                    cells[column : column + 1] = [cell]
            case "no column":
                rows = [cells[:column] + cells[column + 2 :] for cells in rows]
            case "cut":
                rows = rows[: row + 1]
            case "again":
                rows.insert(row, list(rows[row]))
    return path.name, "\n".join(map("".join, rows))


HEADERS = st.sampled_from(["", "student", "question", "time", "Q1", "Student", "order+time", "id"])
OPTIONS = st.one_of(
    st.just({}),
    st.fixed_dictionaries({"format": st.sampled_from(list(FORMATS))}),
    st.fixed_dictionaries(
        {"columns": st.dictionaries(st.sampled_from(list(NAMES)), HEADERS, max_size=2)}
    ),
    st.fixed_dictionaries({"missing": st.lists(st.sampled_from(CELLS), max_size=2)}),
    st.fixed_dictionaries({"blank": st.sampled_from(["wrong", "unanswered", ""])}),
    st.fixed_dictionaries({"key": st.sampled_from(ALL)}),
    st.fixed_dictionaries({"ignore": st.lists(HEADERS, max_size=2)}),
    st.dictionaries(
        st.sampled_from(["pass_mark", "date_format", "encoding", "skill_separator", "keep"]),
        st.sampled_from([0.5, -1, 7, float("nan"), "", "%Q", "%d%d", "hex", "(", None, {"id": 1}]),
        max_size=1,
    ),
)
CASES = st.tuples(
    damaged([path for path in ALL if not path.name.startswith("q-")]),
    st.none() | st.none() | damaged([path for path in ALL if path.name.startswith("q-")]),
    OPTIONS,
)


def read_or_refuse(case, folder):
    """Raises nothing if the case gives a sound log, or a `UserError`."""
    data, skills, options = case
    paths = [Path(folder, file[0]) for file in (data, skills) if file]
    for path, (_, text) in zip(paths, (data, skills), strict=False):
        path.write_text(text, "utf-8")
    with suppress(benchmark.UserError):
        log = benchmark.load(paths[0], skills=paths[1] if skills else None, **options)
        assert ((log.answers.correct >= 0) & (log.answers.correct <= 1)).all()
        assert describe(inspect_log(log))
