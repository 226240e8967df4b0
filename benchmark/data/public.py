"""Readers of the public data sets' files."""

import json
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from benchmark.data.filters import Filters
from benchmark.data.log import SAME_ANSWER, AnswerLog
from benchmark.data.readers.cells import read_cells
from benchmark.data.readers.options import Reading
from benchmark.data.readers.sequences import as_blocks

COHORT_SKILLS = 92
COHORT_ROWS = 10, 60
"""The GCKT paper keeps 92 skills, and then the students with 10 to 60 rows."""


def read_assist0910(item_file: Path, *answer_files: Path) -> AnswerLog:
    """EduData's three answer files, joined so that they can be split afresh."""
    rows = pd.concat(map(pd.read_csv, answer_files), ignore_index=True)
    rows = rows.rename(columns={"user_id": "student", "item_id": "question", "score": "correct"})
    items = pd.read_csv(item_file)
    links = pd.DataFrame(
        {"question": items["item_id"], "skill": items["knowledge_code"].map(json.loads)}
    ).explode("skill")
    log = Filters(rows).finish("assist0910", links, ordered=False)
    names = json.loads(Path(__file__).with_name("assist0910_skills.json").read_text("utf-8"))
    return replace(log, skill_names=[names.get(code, f"Skill {code}") for code in log.skill_names])


def read_assist2017(skill_file: Path, *fold_files: Path) -> AnswerLog:
    """Four lines each: ids, questions, skills, answers. A question gets its commonest skill."""
    folds = (as_blocks(read_cells(file, Reading()), 4).rows for file in fold_files)
    rows = pd.concat(folds, ignore_index=True).astype("int64[pyarrow]").astype(np.int64)
    counts = rows.groupby(["question", "skill"], as_index=False).size()
    links = counts.sort_values("size", ascending=False, kind="stable").drop_duplicates("question")
    log = Filters(rows).finish("assist2017", links, ordered=True)
    names = {str(code): name for name, code in json.loads(skill_file.read_text("utf-8")).items()}
    return replace(log, skill_names=[names[code] for code in log.skill_names])


def read_assist2009(file: Path) -> AnswerLog:
    """The GCKT paper's cohort, from the official skill-builder file."""
    columns = {
        "order_id": "order",
        "user_id": "student",
        "problem_id": "question",
        "correct": "correct",
        "ms_first_response": "milliseconds",
        "skill_name": "skill",
    }
    rows = pd.read_csv(file, usecols=list(columns), encoding="latin-1", dtype={"skill_name": str})
    rows = rows.rename(columns=columns).assign(
        skill=lambda r: r["skill"].str.strip(),
        seconds=lambda r: r["milliseconds"] / 1000,
        source_row=lambda r: r.index + 2,
    )
    kept = Filters(rows.sort_values("order", kind="stable"))
    kept = kept.without(kept.rows["skill"].isna(), "no skill name")
    commonest = kept.rows.groupby("skill").size().nlargest(COHORT_SKILLS).index
    kept = kept.without(
        ~kept.rows["skill"].isin(commonest), f"not among the {COHORT_SKILLS} commonest skills"
    )
    fewest, most = COHORT_ROWS
    sizes = kept.rows["student"].value_counts()
    kept = kept.without(
        kept.rows["student"].map(sizes) < fewest, f"student has under {fewest} rows"
    )
    kept = kept.without(kept.rows["student"].map(sizes) > most, f"student has over {most} rows")
    links = kept.rows[["question", "skill"]]
    kept = kept.without(kept.rows.duplicated("order"), SAME_ANSWER)
    return kept.finish("assist2009", links, ordered=True)


def read_cloze(file: Path) -> AnswerLog:
    import rdata

    with warnings.catch_warnings():  # about R classes that have no Python counterpart
        warnings.simplefilter("ignore", UserWarning)
        (table,) = rdata.read_rda(file).values()
    table = table.reset_index(drop=True)
    rows = pd.DataFrame(
        {
            "student": table["Anon.Student.Id"].astype(str),
            "question": table["KC..Default."].astype(str),
            "skill": table["KC..Cluster."].astype(str),
            "outcome": table["Outcome"].astype(str),
            "seconds": table["CF..Start.Latency."].astype(float) / 1000,
            "time": pd.to_datetime(table["Time"]),
            "source_row": table.index + 2,
        }
    )
    rows["correct"] = rows["outcome"] == "CORRECT"
    rows["timestamp"] = (rows["time"] - pd.Timestamp(0)).dt.total_seconds()
    kept = Filters(rows.sort_values("time", kind="stable"))
    kept = kept.without(
        ~kept.rows["outcome"].isin(["CORRECT", "INCORRECT"]), "a study trial, with no answer"
    )
    return kept.finish("cloze", kept.rows, ordered=True)
