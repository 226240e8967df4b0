"""`inspect`: what a log holds, what was left out, and where it could leak."""

from typing import Any

import numpy as np
import pandas as pd

from benchmark.data.cleaning import met_before, repeats, twin_pairs
from benchmark.data.close_pairs import MIN_SHARED
from benchmark.data.log import SAME_ANSWER, UNTAGGED, AnswerLog
from benchmark.data.parts import SUPPORT, TRAIN
from benchmark.data.splits import Split
from benchmark.messages import printable
from benchmark.progress import working


@working("counting")
def inspect_log(log: AnswerLog) -> dict[str, Any]:
    answers, repeated, pairs = log.answers, repeats(log), twin_pairs(log)
    steps = zip(log.steps, log.steps[1:], strict=False)
    return {
        "name": log.name,
        "format": log.format,
        "students": log.domain.students,
        "questions": log.domain.questions,
        "skills": sum(name != UNTAGGED for name in log.skill_names),
        "answers": len(log),
        "correct": int(answers.correct.sum(dtype=np.float64)),
        "ordered": log.domain.ordered,
        "timed_answers": int((answers.seconds > 0).sum()),
        "repeated_answers": int(repeated.sum()),
        "extra_skill_rows": sum(a - b for (_, a), (why, b) in steps if why == SAME_ANSWER),
        "twin_pairs": len(pairs),
        "twin_answers": int(np.isin(answers.student, pairs).sum()),
        "twins": [[log.student_ids[student] for student in pair] for pair in pairs],
        "too_short_for_twins": int(
            (np.bincount(answers.student[~met_before(log.answers)]) < MIN_SHARED).sum()
        ),
        "columns": log.reading.get("columns", {}),
        "rows_after": [list(step) for step in log.steps],
        "notes": log.account(),
    }


def describe(facts: dict[str, Any]) -> str:
    n = {name: f"{value:,}" for name, value in facts.items() if isinstance(value, int)}
    lines = [
        f"{facts['name']}: {n['answers']} answers, {n['students']} students, "
        f"{n['questions']} questions, {n['skills']} skills",
        f"{facts['correct'] / facts['answers']:.1%} are right; {n['timed_answers']} have a "
        f"response time; they are {'in' if facts['ordered'] else 'in no'} order",
        *([f"Format: {facts['format']}"] if facts["format"] else []),
        *(f"Column for {role}: {name}" for role, name in facts["columns"].items() if name),
        f"Rows read: {facts['rows_after'][0][1]:,}",
        *(f"  {line}" for line in facts["notes"]),
        "Leaks:",
        f"  {n['repeated_answers']} answers repeat a student's earlier attempt at the question",
        f"  {n['extra_skill_rows']} rows held a further skill of an answer, and were merged",
    ]
    if facts["too_short_for_twins"] < facts["students"]:
        lines.append(f"  {n['twin_pairs']} pairs of twin students hold {n['twin_answers']} answers")
    if facts["too_short_for_twins"]:
        lines.append(
            f"  {n['too_short_for_twins']} students answered under {MIN_SHARED} questions: "
            "too short to tell whether they have a twin"
        )
    return "\n".join(map(printable, lines))


@working("splitting")
def export_frame(log: AnswerLog, split: Split, seed: int) -> pd.DataFrame:
    """The log with its split, in a form that reads back unaided."""
    links = log.links().astype(str)
    links = links[links["skill"] != UNTAGGED]
    skills = links.groupby("question")["skill"].agg(";".join)
    skills += np.where(skills.str.contains(r"[,|]|~~") & ~skills.str.contains(";"), ";", "")
    rows = log.frame().drop(columns=["part", "timestamp"], errors="ignore")
    rows.insert(3, "skills", rows["question"].astype(str).map(skills))
    if log.domain.ordered:
        rows["order"] = np.arange(len(rows))
    part = split.parts(log, seed, fixed_test=True)
    part = np.where(part == SUPPORT, TRAIN, part)
    rows["split"] = np.array(["train", "validation", "test"])[part]
    return rows.drop(columns=[] if log.has_questions else "question").dropna(axis=1, how="all")
