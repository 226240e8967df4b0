"""The DataFrames that a fitted model is given: read as its own file was, in the order given.

A tutor sends one row at a time, so numbers are taken as they stand, and only text is parsed.
"""

from collections.abc import Callable, Collection
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from benchmark.data.defaults import TEST_ROW
from benchmark.data.parts import TEST
from benchmark.data.readers import identity, instants, values
from benchmark.data.readers.cells import as_text, text_of
from benchmark.data.readers.choices import against_key
from benchmark.data.readers.columns import NAMES, candidates, joined, plain
from benchmark.data.readers.copies import drop_copies
from benchmark.data.readers.options import Reading
from benchmark.data.readers.ordering import COUNTERS
from benchmark.data.readers.outcomes import UNREAD, credit, points
from benchmark.data.readers.skills import separator_of, split_skills
from benchmark.data.readers.table import Table
from benchmark.messages import UserError, note
from edugraph_core.data import Answers, Floats, Ids


class Observed(NamedTuple):
    students: list[str]
    questions: list[str]
    answers: Answers
    """Grouped by student, and numbered by those two lists."""
    links: Callable[[], pd.DataFrame | None]
    """Gives the questions' skills, which only new ones need."""


class Frame:
    """A role's column is named as in training, or after the role, or in a usual way."""

    def __init__(self, frame: Any, reading: Reading, skills: Collection[str] = ()) -> None:
        """`reading` is the saved model's, and `skills` are those that it knows."""
        if not isinstance(frame, pd.DataFrame):
            raise UserError(f"give a DataFrame, not a {type(frame).__name__}")
        self.frame, self.reading, self.skills = frame, reading, skills
        self.headers, self.shown = frame.columns.tolist(), reading.shown or {}
        self.roles = _roles((*self.headers,), (*reading.columns.items(),))

    def text(self, role: str) -> pd.Series:
        if role not in self.roles:
            raise UserError(f"there is no {role} column among: {', '.join(map(str, self.headers))}")
        names = self.roles[role]
        cells = pd.DataFrame({name: as_text(self.frame[name]) for name in names})
        return joined(cells, names, " " if role in ("timestamp", "order") else "+")

    def _cell(self, role: str) -> Any:
        """The only value of a frame of one row, which pandas gives far sooner than a column."""
        names = self.roles.get(role, [])
        is_one = len(self.frame) == len(names) == 1
        return self.frame.iat[0, self.headers.index(names[0])] if is_one else None

    def _numbers(self, role: str) -> Floats | None:
        """None where the column holds anything else."""
        if (cell := self._cell(role)) is not None:
            return np.array([cell], float) if isinstance(cell, Real | np.bool_) else None
        names = self.roles.get(role, [])
        if len(names) == 1 and (column := self.frame[names[0]]).dtype.kind in "biuf":
            return column.to_numpy(float, na_value=np.nan)
        return None

    def _parsed(self, role: str, parse: Callable[..., Any], *options: Any) -> Any:
        if isinstance(cell := self._cell(role), str):
            with suppress(UserError):  # it is refused below, with its row
                return _parsed_cell(parse, self.roles[role][0], cell, *options)
        return np.asarray(parse(self.text(role), *options), float)

    def ids(self, role: str) -> list[str]:
        cell = self._cell(role)
        ids = self.text(role).tolist() if cell is None else [text_of(cell)]
        if "" in ids:
            raise UserError(f"row {self.frame.index[ids.index('')]} has no {role}")
        return ids

    def timestamps(self) -> Floats:
        """Seconds since 1970; NaN where the frame has none."""
        if "timestamp" not in self.roles:
            return np.full(len(self.frame), np.nan)
        if isinstance(cell := self._cell("timestamp"), str) and not self.reading.date_format:
            with suppress(ValueError):
                cell = datetime.fromisoformat(cell) if "-" in cell else cell
        if isinstance(cell, datetime) and cell is not pd.NaT:
            return np.array([(cell if cell.tzinfo else cell.replace(tzinfo=UTC)).timestamp()])
        found = self._numbers("timestamp")
        if found is None:
            column = self.frame[self.roles["timestamp"][0]]
            if column.dtype.kind != "M" or self.roles["timestamp"][1:]:
                text = self.text("timestamp").reset_index(drop=True)
                column = instants.instants(text[~values.is_blank(text)], self.reading)
                column = column.reindex(text.index)
            if column.dtype.kind == "M":
                return np.asarray(instants.timestamps(column), float)
            found = column.to_numpy(float)
        seconds = instants.numbers_as_seconds(found)
        saved = self.reading.columns
        only_counts = "timestamp" not in saved and [saved.get("order")] == self.roles["timestamp"]
        return seconds if seconds is not None else found * (np.nan if only_counts else 1)

    def seconds(self) -> Floats:
        if "seconds" not in self.roles:
            return np.full(len(self.frame), np.nan)
        header = plain(str(self.roles["seconds"][0]))
        in_milliseconds = header in values.MILLISECONDS or header == self.shown.get("milliseconds")
        found = self._numbers("seconds")
        if found is None:
            return self._parsed("seconds", values.durations, in_milliseconds)
        return found / 1000 if in_milliseconds else found

    def credit(self, questions: list[str], *, partial: bool) -> Floats:
        """Points are out of their column of marks, or of the highest score seen in training."""
        mark, saved = self.reading.pass_mark, self.reading.columns.get("correct")
        score, marks, share = self._points(questions)
        is_score = self.roles.get("correct") == [saved]
        if "marks" in self.roles:
            stated = self._numbers("marks")
            stated = self._parsed("marks", values.numbers) if stated is None else stated
            marks = np.where(np.isnan(marks), stated, marks)
        elif is_score and (highest := self.shown.get("highest")):
            marks = np.where(np.isnan(marks), [highest.get(q, np.nan) for q in questions], marks)
        if mark is not None and score[~share].max(initial=0) == 1:
            if is_score and saved == "correct" and mark > 1:
                raise UserError(
                    f"the model's pass mark is {mark:g}, so a 1 in correct could be a low score "
                    "or a right answer; give True and False"
                )
            share = share | (not is_score and np.isin(score, (0, 1)).all())
        found = credit(score, marks, share, mark)
        self._refuse(np.isnan(found), "has no answer; drop it")
        if mark is None:
            beyond = np.isnan(marks) & ((score < 0) | (score > 1))
            self._refuse(beyond, "has an outcome that is not 0 or 1, or between; add max_score")
            why = "has an outcome that is not 0 or 1, and this model takes only right and wrong"
            self._refuse((found % 1 != 0) & (not partial), why)
        return found

    def _points(self, questions: list[str]) -> tuple[Floats, Floats, Any]:
        missing = (*self.reading.missing,)
        if "correct" not in self.roles and "option" in self.roles:
            keys = [self.shown.get("key", {}).get(question, "") for question in questions]
            key = (
                self.text("key") if "key" in self.roles else pd.Series(keys, self.frame.index, str)
            )
            self._refuse((key == "").to_numpy(), "has no key for its response; add correct")
            found = _points(against_key(self.text("option"), key, missing), missing)
        elif missing or (score := self._numbers("correct")) is None:
            found = self._parsed("correct", _points, missing)
        else:
            cell = self._cell("correct")
            first = self.frame[self.roles["correct"][0]] if cell is None else np.asarray(cell)
            return score, score * np.nan, np.full(len(score), first.dtype.kind == "b")
        return found[:, 0], found[:, 1], found[:, 2] == 1

    def _refuse(self, bad: Any, why: str) -> None:
        if bad.any():
            raise UserError(f"row {self.frame.index[bad.argmax()]} {why}")

    def links(self, questions: list[str]) -> pd.DataFrame | None:
        """A cell that is a known skill stays whole."""
        if "skill" not in self.roles:
            return None
        asked, cells = pd.Series(questions, dtype=str), self.text("skill").reset_index(drop=True)
        whole = cells.isin(self.skills)
        separator = self.reading.skill_separator or self.shown.get("skill_separator")
        with suppress(UserError):  # here there is no option to settle it with
            separator = separator or separator_of(cells[~whole].drop_duplicates(), self.skills)[0]
        parts = (whole, None), (~whole, separator or ";")
        return pd.concat(split_skills(asked[rows], cells[rows], by) for rows, by in parts)

    def answers(self, *, partial_credit: bool) -> Observed:
        """Without the rows marked as test rows, and with one row for each answer."""
        if "split" in self.roles and (test := self._parsed("split", values.parts) == TEST).any():
            note(f"{test.sum():,} rows left out: {TEST_ROW}")
            rest = Frame(self.frame[~test], self.reading, self.skills)
            return rest.answers(partial_credit=partial_credit)
        (students, student), asked = numbered(self.ids("student")), self.ids("question")
        questions, question = numbered(asked)
        correct = self.credit(asked, partial=partial_credit).astype(np.float32)
        seconds = self.seconds().astype(np.float32)
        rows = Answers(student, question, correct, seconds, self.timestamps())
        if len(rows) > 1:
            kept, asked = self._joined(rows, asked)
            questions, question = numbered(asked)
            rows = Answers(student, question, rows.correct, rows.seconds, rows.timestamp)
            rows = rows[kept[np.argsort(student[kept], kind="stable")]]
            used, question = np.unique(rows.question, return_inverse=True)
            questions = [questions[number] for number in used]
            rows = Answers(rows.student, question, rows.correct, rows.seconds, rows.timestamp)
        return Observed(students, questions, rows, lambda: self.links(asked))

    def _joined(self, answers: Answers, asked: list[str]) -> tuple[Ids, list[str]]:
        """The rows that stay when a log's are joined, and what each row then asks."""
        has_questions = self.roles["question"] != self.roles.get("skill")
        pair = answers.student * len(answers) + answers.question
        could_join = self.roles.keys() & {"skill", "order", "timestamp"}
        if not could_join or (has_questions and pd.Index(pair).is_unique):
            return np.arange(len(answers)), asked
        columns = {"student": answers.student, "question": asked, "correct": answers.correct}
        rows = pd.DataFrame(columns | {"seconds": answers.seconds, "skill": ""})
        for role in self.roles.keys() & {"skill", "attempt"}:
            rows[role] = self.text(role).array
        order = self.roles.get("order", [])
        if order and order != self.roles.get("timestamp"):
            found = self._numbers("order")
            rows["order"] = pd.factorize(self.text("order"))[0] if found is None else found
        elif order and np.isnan(answers.timestamp).all():
            rows["order"] = pd.factorize(self.text("order"))[0]
        elif not np.isnan(answers.timestamp).any():
            rows["order"] = answers.timestamp
        rows = rows.astype({"question": "category", "skill": "category"})
        rows = rows.sort_values("order", kind="stable") if "order" in rows else rows
        roles = {"order": [str(name) for name in order]}
        table = drop_copies(Table(rows, name="data", reading=self.reading, roles=roles))
        if not has_questions:
            table = identity.merge_skills_of_one_moment(table)
            asked = (
                table.rows["question"]
                .astype(str)
                .reindex(range(len(asked)))
                .fillna(pd.Series(asked))
                .tolist()
            )
        return np.sort(identity.merge_skill_rows(table).rows.index), asked


@lru_cache(maxsize=256)
def _roles(headers: tuple[Any, ...], saved: tuple[tuple[str, str], ...]) -> dict[str, list[Any]]:
    if len({*headers}) < len(headers):
        raise UserError("two columns of the DataFrame have the same name; rename one")
    before, roles = dict(saved), dict[str, list[Any]]()
    for role in NAMES:
        name = before.get(role)
        if name == "" and role != "marks":
            continue
        taken = {c for other, own in roles.items() if other != "order" for c in own}
        free = [c for c in headers if isinstance(c, str) and c not in taken]
        usual = [role] if role in free else candidates(free, role)[:1]
        if name and (name in headers or {*name.split("+")} <= {*headers}):
            roles[role] = [name] if name in headers else name.split("+")
        elif usual and name != "" and not (role == "correct" and usual == [before.get("key")]):
            roles[role] = usual
    order = before.get("order", "")
    is_time = plain(order) not in (*COUNTERS, *identity.ANSWER_IDS) and "timestamp" not in before
    if "timestamp" not in roles and is_time and "+".join(roles.get("order", "?")) == order:
        roles["timestamp"] = roles["order"]
    if "question" not in roles and "skill" in roles and not before.get("question"):
        roles["question"] = roles["skill"]
    return roles


@lru_cache(maxsize=4096)
def _parsed_cell(parse: Callable[..., Any], header: str, cell: str, *options: Any) -> Floats:
    return np.asarray(parse(pd.Series([text_of(cell)], dtype=str, name=header), *options), float)


def _points(column: pd.Series, missing: tuple[Any, ...]) -> Floats:
    """[rows, 3]: the score, the marks, and whether it is a share."""
    found = values.once_each(lambda cells: points(cells, missing), column)
    if (unread := found["score"].isna() & ~found["blank"]).any():
        values.refuse(column, unread, UNREAD.partition(";")[0])
    return found[["score", "marks", "share"]].to_numpy(float)


def numbered(ids: list[str]) -> tuple[list[str], Ids]:
    numbers: dict[str, int] = {}
    found = [numbers.setdefault(name, len(numbers)) for name in ids]
    return list(numbers), np.array(found, np.int64)
