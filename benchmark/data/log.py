"""The answer log: the one form that all data takes."""

import hashlib
import json
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from safetensors import safe_open
from safetensors.numpy import save

from edugraph_core.data import Answers, Domain, Floats, Ids, Mask

UNTAGGED = "(untagged)"
"""The stand-in skill of questions that have none, so that they still count toward ability."""
SAME_ANSWER = "another row of the same answer"
"""Why a row that holds a further skill of an answer is left out."""


@dataclass(frozen=True, eq=False)
class AnswerLog:
    """Answers as arrays, with the source's own ids and an account of every row left out."""

    name: str
    answers: Answers = field(repr=False)
    domain: Domain = field(repr=False)
    student_ids: list[str] = field(repr=False)
    question_ids: list[str] = field(repr=False)
    skill_names: list[str] = field(repr=False)
    source_row: Ids = field(repr=False)
    """Each answer's row in its source, counted as a spreadsheet shows it."""
    marks: Floats = field(repr=False)
    """[questions]: the most points that each gives. `answers.correct` is a share of them."""
    key: Ids = field(repr=False)
    """[questions]: the right one of `option_names`, or -1 where it is unknown."""
    option_names: list[str] = field(repr=False)
    option: Ids | None = field(default=None, repr=False)
    """[answers]: the chosen one of `option_names`, or -1. None if the source has no options."""
    part: Ids | None = field(default=None, repr=False)
    """A ready-made split: 0 for training, 1 for validation and 2 for test."""
    fold: Ids | None = field(default=None, repr=False)
    """Ready-made validation sets among the training rows, from 0. Test rows have -1."""
    steps: tuple[tuple[str, int], ...] = ()
    """Each filter, with the rows that remained after it. The first is the rows read."""
    notes: tuple[str, ...] = ()
    """How values were interpreted, where there was a choice."""
    reading: dict[str, Any] = field(default_factory=dict)
    """For a user's file: the options that read it, its roles' columns, and what it showed."""
    question_columns: tuple[str, ...] = ()
    """For a file with a row for each student: the columns that were taken as questions."""
    quiz: list[str] = field(default_factory=list, repr=False)
    """[questions]: the first of several files that has each, by its stem. Empty for one file."""
    format: str = ""
    """For a user's file: the format that it was read as."""
    files: str = ""
    """For a named data set: the files that it was read from."""
    has_questions: bool = True
    """False where each skill stands for a question, so that a repeat is no second attempt."""

    def __len__(self) -> int:
        return len(self.answers)

    @cached_property
    def partial_credit(self) -> bool:
        return bool((self.answers.correct % 1).any())

    @property
    def has_timestamps(self) -> bool:
        return not np.isnan(self.answers.timestamp).all()

    @cached_property
    def fingerprint(self) -> str:
        """Changes with anything that a model or a split can see, timestamps aside."""
        sha = hashlib.sha256(str((self.domain.nodes, self.domain.ordered)).encode())
        for name, array in self._arrays().items():
            if name not in ("source_row", "timestamp", "marks", "key", "option"):
                sha.update(np.nan_to_num(array, nan=-np.inf).tobytes())
        return sha.hexdigest()[:16]

    @cached_property
    def timestamps_digest(self) -> str:
        return hashlib.sha256(self.answers.timestamp.tobytes()).hexdigest()

    def account(self) -> list[str]:
        """One line for each filter that left rows out, and one for each note."""
        pairs = zip(self.steps, self.steps[1:], strict=False)
        dropped = [f"{a - b:,} rows left out: {why}" for (_, a), (why, b) in pairs if a > b]
        return [*dropped, *self.notes]

    def frame(self) -> pd.DataFrame:
        """One row per answer, with the source's ids."""
        question = self.answers.question
        columns = {
            "student": pd.Categorical.from_codes(self.answers.student, self.student_ids),
            "question": pd.Categorical.from_codes(question, self.question_ids),
            "correct": self.answers.correct.astype(np.float32 if self.partial_credit else int),
            "seconds": self.answers.seconds,
            "source_row": self.source_row,
        }
        if self.has_timestamps:
            columns["timestamp"] = self.answers.timestamp
        if (self.marks != 1).any():
            columns["marks"] = self.marks[question]
        if self.option is not None:
            columns["option"] = pd.Categorical.from_codes(self.option, self.option_names)
            columns["key"] = pd.Categorical.from_codes(self.key[question], self.option_names)
        if self.quiz:
            columns["quiz"] = pd.Categorical(self.quiz).take(question)
        return pd.DataFrame(columns | self._ready_made())

    def _ready_made(self) -> dict[str, Ids]:
        return {name: x for name in ("part", "fold") if (x := getattr(self, name)) is not None}

    def links(self) -> pd.DataFrame:
        """One row for each skill of each question."""
        question = pd.Categorical.from_codes(self.domain.link_question, self.question_ids)
        skill = pd.Categorical.from_codes(self.domain.link_skill, self.skill_names)
        return pd.DataFrame({"question": question, "skill": skill})

    def keep(self, rows: Mask, why: str) -> "AnswerLog":
        """The log of some rows only. `why` describes the others."""
        if rows.all():
            return self
        kept = build_log(self.name, self.frame()[rows], self.links(), ordered=self.domain.ordered)
        names = "notes", "reading", "question_columns", "format", "has_questions"
        about = {name: getattr(self, name) for name in names}
        return replace(kept, steps=(*self.steps, (why, len(kept))), **about)

    def _arrays(self) -> dict[str, np.ndarray]:
        links = {"link_question": self.domain.link_question, "link_skill": self.domain.link_skill}
        own = {name: getattr(self, name) for name in ("source_row", "marks", "key", "option")}
        own = {name: array for name, array in own.items() if array is not None}
        return vars(self.answers) | links | own | self._ready_made()

    def to_bytes(self) -> bytes:
        arrays = {name: np.ascontiguousarray(x) for name, x in self._arrays().items()}
        plain = {f.name: getattr(self, f.name) for f in fields(self) if f.name not in arrays}
        del plain["answers"], plain["domain"]
        return save(arrays, {"log": json.dumps(plain | {"ordered": self.domain.ordered})})

    @classmethod
    def from_file(cls, path: Path) -> "AnswerLog":
        with safe_open(path, "numpy") as file:
            plain = json.loads(file.metadata()["log"])
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        answers = Answers(*(arrays.pop(f.name) for f in fields(Answers)))
        sizes = (len(plain[ids]) for ids in ("student_ids", "question_ids", "skill_names"))
        links = arrays.pop("link_question"), arrays.pop("link_skill")
        domain = Domain(*sizes, *links, plain.pop("ordered"))  # type: ignore[call-arg, arg-type]
        plain |= {name: tuple(plain[name]) for name in ("notes", "question_columns")}
        plain["steps"] = tuple(map(tuple, plain["steps"]))
        return cls(answers=answers, domain=domain, **plain, **arrays)


def build_log(name: str, rows: pd.DataFrame, links: pd.DataFrame, *, ordered: bool) -> AnswerLog:
    """Number the ids and group the rows by student.

    `rows` has `student`, `question` and `correct`, and may have `seconds`, `timestamp`,
    `source_row`, `part`, `fold`, `marks`, `quiz`, and `option` with `key`.
    If `ordered`, its rows are in time order. `links` has `question` and `skill`.
    """
    student, students = pd.factorize(rows["student"], sort=True)
    question, questions = pd.factorize(rows["question"], sort=True)
    order = np.argsort(student if ordered else student * len(questions) + question, kind="stable")

    linked = pd.Index(np.asarray(questions)).get_indexer(np.asarray(links["question"]))
    skill, skills = pd.factorize(links["skill"][linked >= 0], sort=True)
    linked, names = linked[linked >= 0], [str(label) for label in skills]
    untagged = np.setdiff1d(np.arange(len(questions)), linked)
    if len(untagged):
        names += [] if UNTAGGED in names else [UNTAGGED]
        linked = np.concatenate([linked, untagged])
        skill = np.concatenate([skill, np.full(len(untagged), names.index(UNTAGGED))])
    link_question, link_skill = np.divmod(np.unique(linked * len(names) + skill), len(names))

    def column(label: str, dtype: type, default: object) -> np.ndarray:
        values = rows[label] if label in rows else np.broadcast_to(np.asarray(default), len(rows))
        return np.asarray(values, dtype)[order]

    outcomes = [column("correct", np.float32, None), column("seconds", np.float32, np.nan)]
    outcomes += [column("timestamp", np.float64, None)] if "timestamp" in rows else []
    marks, key = np.ones(len(questions)), np.full(len(questions), -1)
    option, option_names = None, []
    if "marks" in rows:
        marks = rows["marks"].groupby(question).max().fillna(1).to_numpy(float)
    if "option" in rows and rows["option"].notna().any():
        both, labels = pd.factorize(pd.concat([rows["option"], rows["key"]]).astype(str), sort=True)
        option, key[question] = both[: len(rows)][order], both[len(rows) :]
        option_names = [str(label) for label in labels]
    return AnswerLog(
        name,
        Answers(student[order], question[order], *outcomes),
        Domain(len(students), len(questions), len(names), link_question, link_skill, ordered),
        [str(label) for label in students],
        [str(label) for label in questions],
        names,
        column("source_row", np.int64, np.arange(len(rows)) + 2),
        marks,
        key,
        option_names,
        option,
        column("part", np.int64, None) if "part" in rows else None,
        column("fold", np.int64, None) if "fold" in rows else None,
        steps=(("read", len(rows)),),
        quiz=list(map(str, rows["quiz"].groupby(question).first())) if "quiz" in rows else [],
    )
