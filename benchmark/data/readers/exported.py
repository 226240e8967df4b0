"""The file that `inspect --export` writes, and how it is read back as the same log."""

from dataclasses import replace

import numpy as np
import pandas as pd

from benchmark.csv_files import unguarded
from benchmark.data.log import UNTAGGED, AnswerLog
from benchmark.data.names import counting_order
from benchmark.data.readers import values
from benchmark.data.readers.long_log import read_long, with_values
from benchmark.data.readers.outcomes import marked
from benchmark.data.readers.skills import split_skills
from benchmark.data.readers.table import Table
from edugraph_core.data import Ids

SKILL_SET = "skill_set"
"""What stands for the question in a log that has none."""
TEXTS = "student", "question", SKILL_SET, "skills", "option", "key", "quiz"
NUMBERS = "marks", "timestamp", "order"


def export_frame(log: AnswerLog, part: Ids) -> pd.DataFrame:
    """`part` has 0, 1 or 2 for each answer."""
    links = log.links().astype(str)
    links = links[links["skill"] != UNTAGGED]
    names = links["skill"].str.replace(";", r"\;").str.replace(r"\\$", r"\\ ", regex=True)
    rows = log.frame().drop(columns="part", errors="ignore")
    skills = names.groupby(links["question"]).agg(";".join)
    rows.insert(3, "skills", rows["question"].astype(str).map(skills))
    rows["split"] = np.array(["train", "validation", "test"])[part]
    if log.domain.ordered:
        rows.insert(rows.shape[1] - 1, "order", np.arange(len(rows)))
    else:
        place = np.argsort(counting_order(log.question_ids))[log.answers.question]
        rows = rows.iloc[np.lexsort([place, log.answers.student])]
    rows = rows.rename(columns={} if log.has_questions else {"question": SKILL_SET})
    return rows.dropna(axis=1, how="all")


def read_export(table: Table) -> Table:
    """Its rows are answers already, so none is joined. With other columns it is just a log."""
    texts = {c: values.once_each(unguarded, table.rows[c]) for c in TEXTS if c in table.rows}
    table = table.with_columns(texts)
    cells, asked = table.rows, "question" if "question" in texts else SKILL_SET
    own = {"correct", "seconds", "source_row", "split", "fold", *TEXTS, *NUMBERS}
    given = {role: columns for role, columns in table.roles.items() if role != "split"}
    roles = {"student": "student", "question": asked, "skill": "skills"}
    roles |= {role: role for role in ("correct", "order", "timestamp", "seconds", "split")}
    usual = {role: [column] for role, column in roles.items() if column in cells}
    found = {c: values.once_each(values.numbers, cells[c]) for c in NUMBERS if c in cells}
    if (
        not {"student", "correct", asked} <= {*cells} <= own
        or any(usual.get(role) != columns for role, columns in given.items())
        or (cells[["student", asked]] == "").any(axis=None)
        or any(found[c].isna().any() for c in found.keys() - {"timestamp"})
    ):
        return read_long(table)
    rows = pd.DataFrame(found | {c: cells[c].mask(cells[c] == "") for c in texts})
    rows = rows.assign(question=pd.Categorical(cells[asked]), sitting=0, source_row=cells.index)
    table = replace(table, rows=rows, roles=usual | dict(table.roles), ordered="order" in found)
    table = with_values(marked(table, cells["correct"]), cells)
    if "marks" in found and table.reading.pass_mark is None:
        table = table.with_columns({"marks": found["marks"]})
    if "skills" in cells:
        table = replace(table, links=split_skills(cells[asked], cells["skills"], ";"))
    table = table.without(table.rows["correct"].isna(), "no answer")
    rows = table.rows.sort_values("order", kind="stable") if table.ordered else table.rows
    return replace(table, rows=rows, has_questions=asked == "question")
