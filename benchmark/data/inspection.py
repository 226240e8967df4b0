"""`inspect`: what a log holds, what was left out, and where it could leak."""

from typing import Any

import numpy as np

from benchmark.data.cleaning import met_before, repeats, twin_pairs
from benchmark.data.close_pairs import MIN_SHARED
from benchmark.data.loading import SHOWN
from benchmark.data.log import SAME_ANSWER, UNTAGGED, AnswerLog
from benchmark.data.student_groups import group_notes
from benchmark.messages import listed, printable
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
        "correct": int((answers.correct == 1).sum()),
        "credit": round(float(answers.correct.sum(dtype=np.float64)), 4),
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
        "question_columns": list(log.question_columns),
        "rows_after": [list(step) for step in log.steps],
        "notes": log.account() + group_notes(log),
    }


def describe(facts: dict[str, Any]) -> str:
    n = {name: f"{value:,}" for name, value in facts.items() if isinstance(value, int)}
    asked = facts["question_columns"]
    partial = facts["credit"] != facts["correct"]
    credit = f" in full, and the mean credit is {facts['credit'] / facts['answers']:.1%}"
    lines = [
        f"{facts['name']}: {n['answers']} answers, {n['students']} students, "
        f"{n['questions']} questions, {n['skills']} skills",
        f"{facts['correct'] / facts['answers']:.1%} are right{credit if partial else ''}; "
        f"{n['timed_answers']} have a response time; "
        f"they are {'in' if facts['ordered'] else 'in no'} order",
        *([f"Format: {facts['format']}"] if facts["format"] else []),
        *(f"Column for {role}: {name}" for role, name in facts["columns"].items() if name),
        *([f"Columns for questions: {listed(asked, SHOWN)}"] if asked else []),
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
