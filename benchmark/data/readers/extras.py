"""What a gradebook holds beside its answers: marks, a key, summaries, and facts about students."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from benchmark.data.readers import values
from benchmark.data.readers.columns import plain

TOTALS = "total", "totals", "grandtotal"
MARKS_ROW = re.compile(
    r"(max|maximum|possible|full|available|total)(points?|pts|marks?|scores?)|maximum|outof|"
    r"(points|pts|marks)(possible|available|each|perquestion)?"
)
KEY_ROW = re.compile(r"(answer|scoring)?key|(correct|right)?answers|correctanswer|solutions?")
SUMMARY = re.compile(
    r"(class|overall|group|section|item|question|grand)?"
    r"(totals?|sum|mean|average|avg|median|mode|minimum|stdev|stddev|sd|standarddeviation|count|"
    r"(percent|percentage|number|n)correct|percent|percentage|difficulty|facility|pvalue)"
    r"(score|mark|correct)?|(total|final|current|raw)?(score|grade)|correct|studenttest|teststudent"
)
ABOUT_STUDENTS = re.compile(
    r"(student|user|sis|sisuser|sislogin|class|school|teacher)?(id|no|number|name)|section|class|"
    r"group|period|cohort|school|year|age|sex|gender|female|male|ell|esl|eal|iep|sen|sped|frl|"
    r"pass|passed|fail|failed|absent|present|late|attendance|attempts?|rank|weight|treatment"
)
MARKS_IN_HEADER = re.compile(
    r"(?i)(?:\s/\s?|\bout of |[(\[]max\.? ?|[(\[](?=[\d.,]+ ?(?:pts?|points?|marks?)))"
    r"(\d+(?:[.,]\d+)?) ?(?:pts?|points?|marks?)?[)\]]?$"
)


def marks_in_header(header: str) -> float:
    """From `Q1 /5`, `Q1 (5 pts)` or `Q1 (out of 5)`; NaN if it has none."""
    found = MARKS_IN_HEADER.search(header)
    return float(found[1].replace(",", ".")) if found else np.nan


def bare_maximum(rows: pd.DataFrame) -> pd.Series:
    """A row called Max holds the marks if most are above 1 and nobody has more. Else it is Max."""
    found = rows.iloc[:, 0].map(plain) == "max"
    if found.sum() != 1:
        return found & False
    points = pd.DataFrame({c: values.scores(rows[c]) for c in rows if values.is_numeric(rows[c])})
    own = points.reindex(rows.index)[found].max().dropna()
    return found & bool((own > 1).mean() > 0.5 and (own >= points.max()[own.index]).all())


def summary_rows(labels: pd.Series, cells: pd.DataFrame) -> pd.Series:
    """By name, or as the mean or sum of the rows above. Max and Min may be students, if alone."""
    words = labels.map(plain)
    summary = words.map(SUMMARY.fullmatch).notna()
    if {"max", "min"} <= set(words) and summary.any():
        summary |= words.isin(["max", "min"])
    last = cells[~summary].iloc[-1:]
    if len(cells) - summary.sum() > 3 and not values.is_binary(last.iloc[0]):
        found = cells[~summary].apply(lambda column: values.once_each(values.scores, column))
        above, row = found.iloc[:-1], found.iloc[-1]
        is_mean = (row - above.mean()).abs().max() < 0.006 and (row % 1 != 0).any()
        is_sum = (row == above.sum()).all() and (row > above.max()).any()
        summary[last.index] = is_mean or is_sum
    return summary


def shape(header: str) -> str:
    """What `Q1` and `Q12b` have in common."""
    return re.sub(r"\d+\w?", "#", header.casefold())


def is_named_as_no_question(column: pd.Series) -> bool:
    """A fact about students, or a summary. One that is all 0 and 1 may be a question on means."""
    name = plain(str(column.name))
    is_summary = bool(SUMMARY.fullmatch(name)) and not values.is_binary(column)
    return is_summary or name in TOTALS or bool(ABOUT_STUDENTS.fullmatch(name))


def beside_the_run(columns: list[str]) -> list[str]:
    """Those without a number that stand before or after a run of numbered questions."""
    shapes = [shape(column) for column in columns]
    usual, count = Counter(shapes).most_common(1)[0] if shapes else ("", 0)
    if "#" not in usual or count < 3:
        return []
    numbered = [place for place, each in enumerate(shapes) if each == usual]
    outside = (*range(numbered[0]), *range(numbered[-1], len(columns)))
    return [columns[place] for place in outside if not re.search("#|bonus|extra", shapes[place])]
