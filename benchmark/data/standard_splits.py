"""Readers of the data sets that come with the field's standard splits."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from benchmark.data.filters import Filters
from benchmark.data.log import SAME_ANSWER, AnswerLog
from benchmark.data.parts import TEST, TRAIN
from benchmark.data.readers.sequences import LISTS, pykt_steps


def _both(train_file: Path, test_file: Path, separator: str = ",") -> pd.DataFrame:
    files = {TRAIN: train_file, TEST: test_file}
    return pd.concat(
        pd.read_csv(file, sep=separator, dtype=dict.fromkeys(LISTS.values(), str)).assign(
            part=part, source_row=lambda rows: rows.index + 2
        )
        for part, file in files.items()
    )


def read_pykt(train_file: Path, test_file: Path) -> AnswerLog:
    """A row for each student, with a list in each cell and a step for each skill of an answer."""
    students = _both(train_file, test_file).rename(columns={"uid": "student"})
    students = students.reset_index(drop=True)
    steps = pykt_steps(students).filter(["question", "skill", "correct", "repeat"])
    rows = steps.astype("int64[pyarrow]").astype(np.int64)
    rows = rows.join(students[["student", "fold", "part", "source_row"]]).reset_index(drop=True)
    has_questions = "question" in rows
    kept = Filters(rows if has_questions else rows.assign(question=rows["skill"], repeat=0))
    links = kept.rows[["question", "skill"]].drop_duplicates()
    kept = kept.without(kept.rows["repeat"] == 1, SAME_ANSWER)
    return replace(kept.finish("", links, ordered=True), has_questions=has_questions)


def read_statics(train_file: Path, test_file: Path) -> AnswerLog:
    names = {"user_id": "student", "item_id": "question", "skill_id": "skill"}
    rows = _both(train_file, test_file, "\t").rename(columns=names).drop(columns="timestamp")
    return Filters(rows).finish("", rows, ordered=True)


def read_algebra(answer_file: Path, q_matrix_file: Path) -> AnswerLog:
    """Gervet et al.'s test students alone, so it has no split. Times count from the log's start."""
    from scipy.sparse import load_npz

    rows = pd.read_csv(answer_file, sep="\t").assign(source_row=lambda rows: rows.index + 2)
    rows = rows.rename(columns={"user_id": "student", "item_id": "question"})
    question, skill = load_npz(q_matrix_file).nonzero()
    links = pd.DataFrame({"question": question, "skill": skill})
    return Filters(rows).finish("", links, ordered=True)


def read_junyi(train_file: Path, test_file: Path) -> AnswerLog:
    """Each question is its own skill."""
    names = {"user_id": "student", "exer_id": "question", "score": "correct"}
    rows = _both(train_file, test_file).rename(columns=names)
    return Filters(rows).finish("", rows.assign(skill=rows["question"]), ordered=False)


def questions_as_skills(log: AnswerLog) -> AnswerLog:
    """For a model that embeds skills alone, and is to be given the questions' ids."""
    each = np.arange(log.domain.questions)
    domain = replace(log.domain, skills=len(each), link_question=each, link_skill=each)
    return replace(log, domain=domain, skill_names=log.question_ids)
