"""Question-skill links from cells that name skills."""

from unicodedata import normalize

import pandas as pd

from benchmark.data.readers.cells import LIST_SEPARATOR
from benchmark.data.readers.columns import plain
from benchmark.data.readers.sheet import Sheet
from benchmark.messages import UserError

PLURALS = "skills", "skillnames", "skillids", "concepts", "topics", "tags"
"""Columns whose cells are split at semicolons, unless the user names another separator."""
SEPARATORS = "~~", ";", "|", ","


def split_skills(
    question: pd.Series, skill: pd.Series, sheet: Sheet, separator: str | None = None
) -> pd.DataFrame:
    links = pd.DataFrame({"question": question.array, "skill": skill.array}).drop_duplicates()
    names = links["skill"]
    bracketed = names.str.fullmatch(r"\[[\d, ]*\]")  # [3, 14], as EduData writes them
    names = names.mask(bracketed, names.str.strip("[]").str.replace(",", LIST_SEPARATOR))
    separator = sheet.reading.skill_separator or separator
    separator = separator or _separator(names.drop_duplicates(), str(skill.name), sheet.notes)
    if separator not in (None, "none"):
        names = names.str.replace(separator, LIST_SEPARATOR, regex=False)
    links = links.assign(skill=names.str.split(LIST_SEPARATOR)).explode("skill")
    links["skill"] = links["skill"].astype(str).str.strip()
    return links[links["skill"] != ""]


def _separator(cells: pd.Series, header: str, notes: list[str]) -> str | None:
    """A mark parts skills if what stands between such marks also stands in other cells."""
    plural = plain(header) in PLURALS
    if plural and cells.str.contains(";", regex=False).any():
        return ";"
    for mark in SEPARATORS:
        listed = cells.str.contains(mark, regex=False)
        if not listed.any():
            continue
        parts = cells.str.split(mark, regex=False).explode().astype(str).str.strip().str.lower()
        elsewhere = (parts.duplicated(keep=False) | parts.str.isdigit()).groupby(level=0)
        example = cells[listed].iloc[0]
        if elsewhere.all()[listed].all():
            notes.append(f"{header} holds lists, such as {example!r}, and is split at {mark!r}")
            return mark
        if plural or elsewhere.any()[listed].mean() >= 0.5:
            raise UserError(
                f"{example!r} in column {header} could be one skill or several; give "
                f"--skill-separator '{mark}' to split it, or --skill-separator none"
            )
        if mark != ",":
            notes.append(f"{example!r} is read as one skill; --skill-separator would split it")
    return None


def one_spelling(names: pd.Series, notes: list[str]) -> pd.Series:
    """Skill names that differ in case, width or a last full stop take their commonest spelling."""
    spellings = names.value_counts().sort_index().sort_values(ascending=False, kind="stable").index
    folded = spellings.map(lambda name: normalize("NFKC", name).lower().removesuffix("."))
    if len(others := spellings[folded.duplicated()]):
        notes.append(f"{len(others):,} skill names joined others like them, such as {others[0]}")
        return names.map(pd.Series(spellings, spellings).groupby(folded).transform("first"))
    return names
