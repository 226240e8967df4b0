"""Question-skill links from cells that name skills."""

from collections.abc import Collection
from dataclasses import replace
from unicodedata import normalize

import pandas as pd

from benchmark.data.readers.cells import LIST_SEPARATOR
from benchmark.data.readers.columns import plain
from benchmark.data.readers.table import Table
from benchmark.messages import UserError

PLURALS = "skills", "skillnames", "skillids", "concepts", "topics", "tags"
"""Columns whose cells are split at semicolons, unless the user names another separator."""
SEPARATORS = "~~", ";", "|", ","


def with_skills(table: Table, question: pd.Series, skill: pd.Series) -> Table:
    """With the links that these cells give, beside those that it has."""
    separator, notes = table.reading.skill_separator, list[str]()
    if not separator:
        separator, notes = separator_of(_unbracketed(skill.drop_duplicates()))
    if separator and not table.reading.skill_separator:
        table = table.showing(skill_separator=separator)
    links = pd.concat([table.links, split_skills(question, skill, separator)])
    return replace(table, links=links).noting(*notes)


def split_skills(question: pd.Series, skill: pd.Series, separator: str | None) -> pd.DataFrame:
    """A separator after a backslash is part of a name."""
    links = pd.DataFrame({"question": question.array, "skill": skill.array}).drop_duplicates()
    names = _unbracketed(links["skill"])
    if separator and separator != "none":
        names = names.str.replace(separator, LIST_SEPARATOR, regex=False)
        names = names.str.replace(f"\\{LIST_SEPARATOR}", separator, regex=False)
    links = links.assign(skill=names.str.split(LIST_SEPARATOR)).explode("skill")
    links["skill"] = links["skill"].astype(str).str.strip()
    return links[links["skill"] != ""]


def _unbracketed(names: pd.Series) -> pd.Series:
    """`[3, 14]` is a list."""
    bracketed = names.str.fullmatch(r"\[[\d, ]*\]")
    return names.mask(bracketed, names.str.strip("[]").str.replace(",", LIST_SEPARATOR))


def separator_of(cells: pd.Series, known: Collection[str] = ()) -> tuple[str | None, list[str]]:
    """A mark parts skills if what stands between such marks is a skill elsewhere. With notes."""
    header, notes = str(cells.name), []
    cells, plural = cells.reset_index(drop=True), plain(header) in PLURALS
    if plural and cells.str.contains(";", regex=False).any():
        return ";", []
    for mark in SEPARATORS:
        listed = cells.str.contains(mark, regex=False)
        if not listed.any():
            continue
        parts = cells.str.split(mark, regex=False).explode().astype(str).str.strip().str.lower()
        alone = parts.isin([name.lower() for name in (*cells[~listed], *known)])
        alone |= parts.str.isdigit()
        elsewhere = alone | parts.duplicated(keep=False)
        if mark == "," and not plural and not alone[listed.index[listed]].any():
            continue
        example = cells[listed].iloc[0]
        if elsewhere.groupby(level=0).all()[listed].all():
            return mark, [f"{header} holds lists, such as {example!r}, and is split at {mark!r}"]
        if plural or elsewhere.groupby(level=0).any()[listed].mean() >= 0.5:
            raise UserError(
                f"{example!r} in column {header} could be one skill or several; give "
                f"--skill-separator '{mark}' to split it, or --skill-separator none"
            )
        if mark != ",":
            notes.append(f"{example!r} is read as one skill; --skill-separator would split it")
    return None, notes


def one_spelling(names: pd.Series) -> tuple[pd.Series, list[str]]:
    """Skill names that differ in case, width or a last full stop take their commonest spelling."""
    spellings = names.value_counts().sort_index().sort_values(ascending=False, kind="stable").index
    folded = spellings.map(lambda name: normalize("NFKC", name).lower().removesuffix("."))
    if not len(others := spellings[folded.duplicated()]):
        return names, []
    note = f"{len(others):,} skill names joined others like them, such as {others[0]}"
    return names.map(pd.Series(spellings, spellings).groupby(folded).transform("first")), [note]
