"""The column behind each role."""

import re
from collections.abc import Iterable

import pandas as pd

from benchmark.messages import UserError, choose
from benchmark.userdata.options import Reading

NAMES = {
    "student": "student_id user_id anon_student_id learner_id pupil_id student user learner pupil "
    "uid student_name username",
    "question": "question_id problem_id item_id exercise_id question problem item exercise qid "
    "problem_name question_name",
    "correct": "correct is_correct answered_correctly correctness outcome score result "
    "first_attempt",
    "skill": "skill_name skill_names skills skill skill_id skill_ids kc kc_name kc_id kc_default "
    "knowledge_code concept concepts concept_id topic topics tags tag",
    "order": "order_id order start_time timestamp datetime answered_at submitted_at created_at "
    "date time",
    "seconds": "seconds response_time response_seconds time_taken ms_first_response "
    "response_time_ms duration duration_sec elapsed_time time_spent",
    "split": "split partition subset",
}
"""The usual headers of each role, best first. Case, spaces and punctuation do not matter."""


def plain(header: str) -> str:
    return re.sub(r"[\W_]+", "", header).casefold()


def named(headers: Iterable[str], names: str) -> str | None:
    """The header that matches the earliest of `names`."""
    found = {plain(header): header for header in headers}
    return next((found[name] for name in map(plain, names.split()) if name in found), None)


def find_column(name: str, headers: list[str]) -> str:
    close = [header for header in headers if plain(header) == plain(name)]
    return close[0] if name not in headers and len(close) == 1 else choose(name, headers, "column")


def joined(rows: pd.DataFrame, names: list[str], glue: str = "+") -> pd.Series:
    """Some columns as one. A "+" in a cell is escaped, so that different cells stay different."""
    first, *others = (rows[name] for name in names)
    if not others:
        return first
    if glue == "+":
        first, *others = (
            c.str.replace("\\", "\\\\").str.replace("+", "\\+") for c in (first, *others)
        )
    return first.str.cat(others, sep=glue).rename("+".join(names))


def map_roles(headers: list[str], reading: Reading) -> dict[str, list[str]]:
    """The columns behind each role that the file has."""
    given = {
        role: text
        for role, text in reading.remembered.items()
        if text in headers or set(text.split("+")) <= {*headers, ""}
    } | {choose(role, NAMES, "role"): text for role, text in reading.columns.items()}
    roles = {
        role: [
            find_column(part.strip(), headers)
            for part in ([text] if text in headers else text.split("+"))
        ]
        for role, text in given.items()
        if text
    }
    free = [header for header in headers if not any(header in used for used in roles.values())]
    for role, names in NAMES.items():
        if role not in given and (header := named(free, names)):
            if len(alike := [other for other in free if plain(other) == plain(header)]) > 1:
                raise UserError(
                    f"{' and '.join(alike)} could each be the {role}; choose with --column "
                    f"{role}=NAME"
                )
            roles[role] = [header]
    if (
        "order" not in given
        and plain(roles.get("order", [""])[0]) == "date"
        and (clock := named(free, "time"))
    ):
        roles["order"].append(clock)
    return {role: roles[role] for role in NAMES if role in roles}
