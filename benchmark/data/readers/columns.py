"""The headers that can fill each role."""

import re
from collections.abc import Iterable
from functools import lru_cache

import pandas as pd

from benchmark.data.readers.cells import one_form
from benchmark.data.readers.options import Reading
from benchmark.messages import choose

NAMES = {
    "student": "student_id user_id anon_student_id learner_id pupil_id stu_id student user learner "
    "pupil uid student_name username",
    "question": "question_id problem_id item_id exercise_id exer_id content_id question problem "
    "item exercise qid problem_name question_name question_number question_no",
    "correct": "correct is_correct answered_correctly correctness outcome score result "
    "first_attempt",
    "marks": "max_score maximum_score max_points max_marks max_mark points_possible out_of",
    "skill": "skill_name skill_names skills skill skill_id skill_ids kc kc_name kc_id kc_default "
    "knowledge_code concept concepts concept_id topic topics tags tag",
    "order": "order_id order start_time timestamp datetime answered_at submitted_at created_at "
    "date time",
    "attempt": "attempt attempt_number attempt_no attempt_num attempt_nr attempt_index try "
    "try_number try_no",
    "seconds": "seconds response_time response_seconds time_taken ms_first_response "
    "response_time_ms duration duration_sec elapsed_time time_spent",
    "split": "split partition subset",
    "option": "response answer student_answer user_answer given_answer answer_value chosen choice "
    "option chosen_option selected_option selected_answer",
    "key": "key answer_key correct_answer correct_answers correct_option correct_response "
    "correct_choice right_answer correct",
    "timestamp": "",
}
"""The usual headers of each role, best first. Case, spaces and punctuation do not matter."""
OTHER_NAMES = {
    "student": "subject_id person_id participant_id examinee_id candidate_id respondent_id sid "
    "student_number email email_address person participant examinee candidate respondent player id "
    "name full_name alumno estudiante aluno élève étudiant schüler studente leerling uczeń elev "
    "öğrenci ученик студент 学生 学号 生徒 학생",
    "question": "task_id item_name item_number task pregunta questão pergunta frage aufgabe "
    "exercice domanda vraag pytanie fråga soru вопрос задание 题目 题号 問題 문항",
    "correct": "resp label points points_earned earned_points mark marks grade credit success "
    "right correcto correcta acierto correto acerto réussi juste richtig korrekt corretto goed "
    "poprawna rätt doğru верно puntos pontos punkte punti punten note nota балл 正确 "
    "得分 正誤 정답",
    "skill": "cpt_seq habilidad habilidade competencia compétence kompetenz thema tema 知识点",
}
"""Headers that fill a role only where no usual one does."""


@lru_cache(maxsize=2**16)
def plain(header: str) -> str:
    """Without a type after it either, as in `label:float`."""
    return re.sub(r":(token|float)(_seq)?$|[\W_]", "", header.casefold())


def all_named(headers: Iterable[str], names: str) -> list[str]:
    """The headers that match any of `names`, in the order of those."""
    rank = {plain(name): place for place, name in enumerate(names.split())}
    return sorted((h for h in headers if plain(h) in rank), key=lambda h: rank[plain(h)])


def named(headers: Iterable[str], names: str) -> str | None:
    """The header that matches the earliest of `names`."""
    return next(iter(all_named(headers, names)), None)


def candidates(headers: Iterable[str], role: str) -> list[str]:
    headers = list(headers)
    return all_named(headers, NAMES[role]) or all_named(headers, OTHER_NAMES.get(role, ""))[:1]


def matching(headers: Iterable[str], pattern: str) -> list[str]:
    return [header for header in headers if re.fullmatch(pattern, header, re.IGNORECASE)]


def find_column(name: str, headers: list[str]) -> str:
    name = one_form(name)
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
    for other in others:
        first = first + glue + other
    return first.rename("+".join(names))


def given_roles(headers: list[str], reading: Reading) -> dict[str, list[str]]:
    """The columns that the user, or a saved model, names for each role. None is an empty list."""
    given = {
        role: text
        for role, text in reading.remembered.items()
        if text in headers or set(text.split("+")) <= {*headers, ""}
    } | {choose(role, NAMES, "role"): text for role, text in reading.columns.items()}
    return {
        role: [
            find_column(part.strip(), headers)
            for part in ([text] if text in headers else text.split("+"))
            if text
        ]
        for role, text in given.items()
    }
