import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from benchmark.data import audit_logs
from benchmark.data.cleaning import first_attempts, twin_pairs, without_twins
from benchmark.data.log import build_log
from benchmark.data.parts import TEST
from benchmark.data.simulated import simulate

from support.files import save


def exam(students, questions, ability, difficulty, answered=1.0, seed=0):
    rng = np.random.default_rng(seed)
    chance = expit(rng.normal(0, ability, (students, 1)) - rng.normal(0, difficulty, questions))
    student, question = np.nonzero(rng.random(chance.shape) < answered)
    correct = rng.random(len(student)) < chance[student, question]
    return pd.DataFrame({"student": student, "question": question, "correct": correct})


def as_log(rows):
    return build_log("exam", rows, pd.DataFrame({"question": [], "skill": []}), ordered=False)


@pytest.fixture(params=["every pair", "by runs"])
def search(request, monkeypatch):
    if request.param == "by runs":
        monkeypatch.setattr("benchmark.data.twins.EXHAUSTIVE", 0)


@pytest.mark.parametrize(("questions", "answered"), [(120, 1.0), (2500, 0.05)])
def test_planted_twins_are_found_and_the_smaller_is_dropped(questions, answered, search):
    rows = exam(150, questions, 0.7, 0.7, answered)
    whole = rows[rows["student"] == 3].assign(student=150)
    part = rows[rows["student"] == 8].iloc[:100].assign(student=-1).reset_index(drop=True)
    part.loc[0, "correct"] = not part.loc[0, "correct"]
    log = as_log(pd.concat([rows, whole, part]))
    found = {tuple(log.student_ids[s] for s in pair) for pair in twin_pairs(log)}
    assert found == {("3", "150"), ("8", "-1")}
    assert len(without_twins(log)) == len(rows)


@pytest.mark.parametrize("questions", [30, 60, 150])
@pytest.mark.parametrize(("ability", "difficulty"), [(1, 1), (4, 1), (4, 4), (0.5, 12)])
def test_no_honest_exam_is_accused(questions, ability, difficulty):
    assert len(twin_pairs(as_log(exam(400, questions, ability, difficulty)))) == 0


def test_a_short_test_is_said_to_be_too_short(cli):
    rows = exam(20, 25, 1, 1)
    path = save(pd.concat([rows, rows[rows["student"] == 0].assign(student=99)]))
    assert "21 students answered under 30 questions: too short" in cli("inspect", path).out
    assert json.loads(cli("inspect --json", path).out)["twin_pairs"] == 0


def test_first_attempts_are_the_earliest():
    rows = pd.DataFrame({"student": 1, "question": [5, 6, 5, 5], "correct": [0, 1, 1, 1]})
    log = first_attempts(
        build_log("", rows, pd.DataFrame({"question": [5], "skill": ["a"]}), ordered=True)
    )
    assert log.source_row.tolist() == [2, 3]
    assert log.account() == ["2 rows left out: not the student's first attempt at the question"]


def test_the_audits_pairs_of_logs_share_their_test_rows():
    log = simulate(30, 20, 2, 30).log
    leaked, sealed = audit_logs.repeats_leaked(log).frame(), audit_logs.repeats_sealed(log).frame()
    tests = [rows[rows["part"] == TEST] for rows in (leaked, sealed)]
    assert tests[0]["source_row"].tolist() == tests[1]["source_row"].tolist()
    overlap = [
        len(rows[rows["part"] != TEST].merge(tests[0], on=["student", "question"]))
        for rows in (leaked, sealed)
    ]
    assert overlap[0] > overlap[1] == 0


def profiles(students, questions, slips, seed):
    """Yes-or-no mastery of five skills. A question needs one of them, or two."""
    rng = np.random.default_rng(seed)
    has = rng.random((students, 5)) < 0.5
    first = np.arange(questions) % 5
    second = np.where(rng.random(questions) < seed / 4, rng.integers(5, size=questions), first)
    right = (has[:, first] & has[:, second]) ^ (rng.random((students, questions)) < slips)
    student, question = np.indices(right.shape).reshape(2, -1)
    return pd.DataFrame({"student": student, "question": question, "correct": right.ravel()})


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("students", "slips"), [(300, 0.04), (300, 0.01), (30, 0.04)])
def test_students_with_the_same_skills_are_not_twins(students, slips, seed, search):
    assert len(twin_pairs(as_log(profiles(students, 70, slips, seed)))) <= 1


def test_among_them_a_copy_is_known_by_its_slips(search):
    rows = profiles(300, 150, 0.04, 1)
    log = as_log(pd.concat([rows, rows[rows["student"] == 7].assign(student=300)]))
    assert twin_pairs(log).tolist() == [[7, 300]]
