"""Question-skill links, from a log's skill column or from a Q-matrix."""

from dataclasses import replace

import pandas as pd

from benchmark.messages import UserError
from benchmark.userdata import values
from benchmark.userdata.cells import LIST_SEPARATOR, read_cells
from benchmark.userdata.columns import NAMES, named, plain
from benchmark.userdata.header import with_header
from benchmark.userdata.options import Reading

PLURALS = "skills", "skillnames", "skillids", "concepts", "topics", "tags"
"""Columns whose cells are split at semicolons, unless the user names another separator."""


def split_skills(
    question: pd.Series, skill: pd.Series, reading: Reading, notes: list[str]
) -> pd.DataFrame:
    separator = reading.skill_separator or (";" if plain(str(skill.name)) in PLURALS else None)
    links = pd.DataFrame({"question": question, "skill": skill}).drop_duplicates()
    names = links["skill"]
    bracketed = names.str.fullmatch(r"\[[\d, ]*\]")  # [3, 14], as EduData writes them
    names = names.mask(bracketed, names.str.strip("[]").str.replace(",", LIST_SEPARATOR))
    if separator:
        names = names.str.replace(separator, LIST_SEPARATOR, regex=False)
    elif len(joined := names[names.str.contains(r"[;|]|~~")]):
        notes.append(f"{joined.iloc[0]!r} is read as one skill; --skill-separator would split it")
    links = links.assign(skill=names.str.split(LIST_SEPARATOR)).explode("skill")
    links["skill"] = links["skill"].astype(str).str.strip()
    return links[links["skill"] != ""]


def read_q_matrix(reading: Reading, questions: pd.Index, notes: list[str]) -> pd.DataFrame:
    """Pairs of question and skill, or a row for each question with a 0/1 column for each skill."""
    name = "the Q-matrix"
    rows, above = with_header(read_cells(reading.skills, replace(reading, sheet=None)), name)
    notes += above
    ids = named(rows, NAMES["question"]) or rows.columns[0]
    others = rows.drop(columns=ids)
    marks = [c for c in others if others[c].str.lower().isin(_MARKS).all()]
    column = named(others, NAMES["skill"]) or (
        others.columns[0] if others.shape[1] == 1 and not marks else None
    )
    if column is not None:
        links = split_skills(rows[ids], rows[column], reading, notes)
    else:
        remarks = [
            c for c in others if c not in marks and not values.looks_like_outcomes(others[c])
        ]
        notes += [f"column {c} of {name} holds no 0/1 marks and is passed over" for c in remarks]
        others = others.drop(columns=remarks)
        if others.empty:
            raise UserError(f"{name} needs a skill column, or a 0/1 column for each skill")
        flags = others.apply(lambda c: values.outcomes(c.replace(["x", "X"], "1"), None))
        pairs = flags.set_axis(rows[ids]).stack()
        links = pairs[pairs == 1].index.to_frame(index=False, name=["question", "skill"])
    return _matched(links, questions, notes)


_MARKS = (*values.RIGHT, *values.WRONG, *values.BLANK, "0", "1", "x", "0.0", "1.0")


def _matched(links: pd.DataFrame, questions: pd.Index, notes: list[str]) -> pd.DataFrame:
    """Questions match exactly or, where that is unambiguous, in another letter case."""
    folded = pd.Series(questions, questions.str.lower())
    folded = folded[~folded.index.duplicated(keep=False)]
    given = links["question"]
    found = given.where(given.isin(questions), given.str.lower().map(folded))
    if found.isna().all():
        raise UserError(
            "no question of the Q-matrix is in the data: it has "
            f"{', '.join(given.unique()[:3]) or 'no links'}, "
            f"and the data has {', '.join(questions[:3])}"
        )
    if unknown := given[found.isna()].unique().tolist():
        notes.append(
            f"{len(unknown):,} questions of the Q-matrix have no answers, such as {unknown[0]}"
        )
    return links.assign(question=found).dropna()


def one_spelling(links: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Skill names that differ in letter case alone are one skill, under its commonest spelling."""
    spellings = (
        links["skill"].value_counts().sort_index().sort_values(ascending=False, kind="stable").index
    )
    usual = pd.Series(spellings, spellings.str.lower())
    if len(others := usual[usual.index.duplicated()]):
        notes.append(
            f"{len(others):,} skill names joined others in another case, such as {others.iloc[0]}"
        )
    return links.assign(skill=links["skill"].str.lower().map(usual[~usual.index.duplicated()]))
