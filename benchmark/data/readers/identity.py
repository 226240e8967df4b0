"""Which rows of a log are one answer, and which ids are one question."""

import numpy as np
import pandas as pd

from benchmark.data.log import SAME_ANSWER
from benchmark.data.readers.columns import NAMES, all_named, plain
from benchmark.data.readers.table import Table
from benchmark.messages import UserError

ALIKE = 0.98
"""Rows of one answer have one outcome. Separate answers agree far less often than this."""
PROOF = 20
"""So many rows that agree show a file's shape, wherever they stand."""
ANSWER_IDS = "orderid", "logid"
QUIZZES = (
    "quiz|test|exam|assessment|assignment|homework|worksheet|activity|unit|lesson|module|chapter|"
    "form|booklet|paper|set|problemset"
)


def order_is_an_id(table: Table) -> bool:
    return plain("+".join(table.roles.get("order", ()))) in ANSWER_IDS


def merge_skill_rows(table: Table) -> Table:
    """Leave the first row of each answer that is written as a row for each skill."""
    rows = table.rows
    if order_is_an_id(table) and not rows["order"].is_unique:
        moment = ["student", "question", "order", *(["attempt"] if "attempt" in rows else [])]
        extra = rows.duplicated(moment)
        if (clash := extra & ~rows.duplicated([*moment, "correct"])).any():
            raise UserError(
                f"row {clash.idxmax()} shares its {table.roles['order'][0]} with a row that has "
                "another outcome; if it is no answer's id, rename the column to order"
            )
        table = table.without(extra, SAME_ANSWER)
        rows = table.rows
    tags = rows[["question", "skill"]].drop_duplicates()["question"]
    rows = rows[rows["question"].isin(tags[tags.duplicated()])]
    if rows.empty:
        return table
    further = rows.index[_further_skills(table, rows)]
    return table.without(table.rows.index.isin(further), SAME_ANSWER)


def _further_skills(table: Table, rows: pd.DataFrame) -> pd.Series:
    """A student's n-th rows on each skill of a question are one answer, if the outcomes show it.

    Failing that, so are neighbouring rows; and failing that, rows alike in all but the skill.
    """
    pair = [name for name in ("student", "question", "attempt") if name in rows]

    def further(frame: pd.DataFrame, same: list[str]) -> tuple[pd.Series, pd.Series]:
        turn = frame.groupby([*same, "skill"], dropna=False, sort=False).cumcount()
        answers = frame.assign(turn=turn).groupby([*same, "turn"], dropna=False, sort=False)
        return answers.cumcount() > 0, frame["correct"] == answers["correct"].transform("first")

    by_student = table.rows[pair].sort_values("student", kind="stable")
    run = (by_student != by_student.shift()).any(axis=1).cumsum()
    for same, enough in ((pair, PROOF), (["run"], 1)):
        extra, agrees = further(rows.assign(run=run), same)
        if extra.sum() >= enough and agrees[extra].mean() >= ALIKE:
            return extra & agrees
    return further(rows, [*pair, *(c for c in ("order", "correct", "seconds") if c in rows)])[0]


def merge_skills_of_one_moment(table: Table) -> Table:
    """Without questions, skills that share a moment and an outcome stand for one together."""
    rows = table.rows
    if "order" in rows and not rows["order"].is_unique:
        answers = rows.groupby(["student", "order"], sort=False)
        extra = answers.cumcount() > 0
        agrees = rows["correct"] == answers["correct"].transform("first")
        distinct = ~rows.duplicated(["student", "order", "skill"])
        if extra.any() and (order_is_an_id(table) or (agrees & distinct)[extra].mean() >= ALIKE):
            answer = rows.groupby(["student", "order", "correct"], sort=False).ngroup()
            return table.with_columns({"question": skill_sets(rows["skill"], answer.to_numpy())})
    return table


def skill_sets(skill: pd.Series, answer: np.ndarray) -> pd.Series:
    """For each row, all the skills of its answer as one name."""
    names, several = skill.astype(str).to_numpy(copy=True), np.bincount(answer)[answer] > 1
    sets = pd.Series(names[several]).groupby(answer[several]).agg(lambda s: "+".join(sorted({*s})))
    names[several] = sets.loc[answer[several]]
    return pd.Series(pd.Categorical(names), skill.index)


def refuse_restarted_numbers(table: Table, cells: pd.DataFrame) -> None:
    """Stop where questions are numbered within something, such as a quiz, that is not used."""
    rows, (column, *more) = table.rows, table.roles["question"]
    ids = rows["question"].cat.categories
    place = pd.Series(ids).str.extract(r"^\D{0,12}(\d{1,3})\w?$")[0].astype(float).to_numpy()
    if more or "question" in table.reading.columns or np.isnan(place).any() or place.min() > 1:
        return
    used = {c for role, columns in table.roles.items() if role != "skill" for c in columns}
    used |= {*all_named(cells, NAMES["order"])}
    pair = rows.groupby([c for c in ("student", "question", "attempt") if c in rows]).ngroup()
    for name in (name for name in cells if name not in used):
        part = pd.factorize(cells[name].loc[rows.index])[0]
        frame = rows.assign(part=part, pair=pair, place=place[rows["question"].cat.codes])
        parts = frame.groupby("part")
        if (parts["place"].min() == place.min()).sum() < max(2, parts.ngroups / 2):
            continue
        is_skill = name in table.roles.get("skill", ()) or plain(name).startswith("skill")
        is_quiz = pd.Series([plain(name)]).str.fullmatch(f"({QUIZZES})(id|name|title|n\\w*)?")[0]
        if (is_quiz and not is_skill) or _sat_one_after_another(frame):
            raise UserError(
                f"question numbers start again with each {name}. If they are different questions, "
                f"give --column 'question={name}+{column}'; if the same ones, --column "
                f"'question={column}'. If the students differ, join {name} to their column"
            )


def _sat_one_after_another(frame: pd.DataFrame) -> bool:
    """Whether students meet a question once in each part, sit whole parts, and fare differently."""
    again = frame["pair"].duplicated()
    if not again.any() or frame.duplicated(["pair", "part"]).any():
        return False
    sittings = frame.groupby(["student", "part"])["question"].transform("size")
    asked = frame.groupby("part")["question"].transform("nunique")
    agrees = frame["correct"] == frame.groupby("pair")["correct"].transform("first")
    return bool(
        (sittings / asked).mean() > 0.8 and asked.mean() >= 2 and agrees[again].mean() < ALIKE
    )
