"""What headers and the labels of rows say, beside the roles of a log."""

import re

import numpy as np

from benchmark.data.readers.columns import plain

TOTALS = "total", "totals", "grandtotal"
_POINTS = "points?|pts?|marks?|scores?|punt[a-z]*|punkt[a-z]*|pontos?|pkt|балл.{0,2}|得分|点数"
POINTS = re.compile(f"(?i){_POINTS}|earned|grade|credit|nota|pontua|calific")
"""Somewhere in the header of a question's points."""
MAXIMUM = re.compile(r"(?i)m[aá]x|poss?[ií][bv]|poss(?![a-oq-z])|out.?of|höchst|möglich|满分|配点")
KEY = re.compile(
    r"(?i)key|(correct|right).?(answer|option|response)|solution|clave|lösung|gabarito"
)
REMARK = re.compile(r"(?i)feedback|comment|remark")
DURATION = re.compile(r"(?i)time|duration|latency|zeit|dauer|temp[so]|tiempo|(\b|_)(rt|secs?|ms)\b")
MARKS_ROW = re.compile(
    f"(max|maxim(um|al.?)|possible|full|available|total|höchst|mögliche)({_POINTS})|maximum|outof|"
    f"({_POINTS})(possibles?|posibles|possíveis|possibili|available|each|perquestion|m[aá]x.*)|"
    "points|pts|marks|barème|满分|配点"
)
KEY_ROW = re.compile(
    r"(answer|scoring)?key|(correct|right)?answers|correctanswer|solutions?|clave|gabarito|corrigé|"
    r"lösung(en)?|schlüssel|soluzion[ei]|sleutel|klucz|ключ|答案|正解"
)
SUMMARY = re.compile(
    r"(class|overall|group|section|item|question|grand)?"
    r"(totals?|sum|mean|average|avg|median|mode|minimum|stdev|stddev|sd|standarddeviation|count|"
    r"(percent|percentage|number|n)correct|percent|percentage|difficulty|facility|pvalue)"
    r"(score|marks?|points|correct)?|(total|final|current|raw)?(score|grade)|correct"
)
SUM = re.compile(r"(grand)?totals?(score|marks?|points)?|(raw)?score|sum|summe|gesamt|suma|somme")
"""The header of a column that should add up all the questions."""
_ABOUT_STUDENTS = re.compile(
    r"(student|user|sis|sisuser|sislogin|class|school|teacher)?(id|no|number|name)|section|class|"
    r"group|period|cohort|school|year|age|sex|gender|female|male|ell|esl|eal|iep|sen|sped|frl|"
    r"pass|passed|fail|failed|absent|present|late|attendance|attempts?|rank|weight|treatment|"
    r"absences|version|form|booklet|klasse|classe|clase|turma|grup[op]e?|gruppe|alter|edad|âge|nr"
)
_NUMBER = r"(\d+(?:[.,]\d+)?)"
_MARKS = re.compile(
    rf"(?i)(?:\s/\s?|/(?=\d+[.,]\d\d$)|\bout of |"
    rf"[(\[]max\.?:? ?|[(\[](?=[\d.,]+ ?(?:{_POINTS}|p\b)))"
    rf"{_NUMBER} ?(?:{_POINTS}|p)?\.?[)\]]?$|\[[^\]:]*(?:{_POINTS}) ?: ?{_NUMBER}[^\]]*\].*"
)


def marks_in_header(header: str) -> float:
    """From `Q1 /5`, `Q1 (5 pts)`, `Q1 (out of 5)` or `Q1 [Pts: 5]`; NaN if it has none."""
    found = _MARKS.search(header)
    return float((found[1] or found[2]).replace(",", ".")) if found else np.nan


def bare(header: str) -> str:
    """Without its marks."""
    return _MARKS.sub("", header).strip()


def shape(header: str) -> str:
    """What `Q1` and `Q12b /5` have in common."""
    return re.sub(r"\d+\w?", "#", bare(header).casefold())


def is_summary(label: str) -> bool:
    return bool(SUMMARY.fullmatch(plain(bare(label))))


def is_about_students(header: str) -> bool:
    return bool(_ABOUT_STUDENTS.fullmatch(plain(header)))
