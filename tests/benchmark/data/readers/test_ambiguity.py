"""Files that could be read in two ways: the values decide, or the command stops."""

import numpy as np
import pandas as pd
import pytest

import benchmark
from benchmark.data.cleaning import first_attempts
from benchmark.messages import UserError

from support.files import EXPORTS, save

HEAD = "student,question,correct"


def coin_flips(students, answers):
    """A row for each of an answer's one to three skills, each with an order number of its own."""
    rng = np.random.default_rng(0)
    question = rng.integers(60, size=students * answers)
    rows = pd.DataFrame(
        {
            "student": np.repeat(np.arange(students), answers),
            "question": question,
            "skill": [[f"k{(q + i) % 7}" for i in range(1 + q % 3)] for q in question],
            "correct": rng.integers(2, size=len(question)),
        }
    ).explode("skill", ignore_index=True)
    return rows.assign(order=rows.index)


@pytest.mark.parametrize("order", ["order", "order_id", "timestamp"])
@pytest.mark.parametrize("by", [["order"], ["student", "skill", "order"]])
def test_a_row_for_each_skill_is_one_answer_wherever_the_rows_stand(order, by):
    rows = coin_flips(20, 30).sort_values(by).assign(order=range(len(coin_flips(20, 30))))
    rows = rows.assign(opportunity=rows["order"], seconds=rows["order"] % 9)
    assert len(benchmark.load(rows.rename(columns={"order": order}))) == 600


def test_no_model_learns_coin_flips_with_a_row_for_each_skill():
    models = ["dkt:epochs=3", "gckt-plus:epochs=3", "gcdm-plus:epochs=2"]
    runs = benchmark.compare(coin_flips(1500, 40), models=models, seeds=[0]).runs
    assert runs["auc"].tolist() == pytest.approx([0.5] * 7, abs=0.03)


def test_skills_of_one_moment_are_one_answer_without_questions_too():
    text = "user_id,order_id,skill,correct\ns,1,a,1\ns,1,b,1\ns,2,a,0\ns,3,a,0\n"
    log = benchmark.load(save(text))
    assert first_attempts(log).frame()["question"].tolist() == ["a+b", "a", "a"]
    assert log.links().to_numpy().tolist() == [["a", "a"], ["a+b", "a"], ["a+b", "b"]]


def test_attempts_with_other_tags_and_other_outcomes_stay_apart():
    text = f"{HEAD},skill,order\ns,q,0,a,1\ns,q,1,b,2\nt,q,1,a,3\nt,q,1,b,4\n"
    assert len(benchmark.load(save(text))) == 4


def test_rows_that_differ_in_an_unused_column_are_not_copies():
    text = f"{HEAD},timestamp,part\ns,q,1,1700000000,a\ns,q,1,1700000000,b\n"
    assert len(benchmark.load(save(text))) == 2
    assert len(benchmark.load(save(text.replace(",b", ",a")))) == 1


@pytest.mark.parametrize("name", ["quiz", "Test name", "Klausur", "topic"])
def test_question_numbers_that_start_again_stop_with_the_column(name):
    rows = pd.read_csv(EXPORTS / "two-quizzes-from-1.csv").rename(columns={"quiz": name})
    with pytest.raises(UserError, match=f"each {name}"):
        benchmark.load(rows)
    assert benchmark.load(rows, columns={"question": f"{name}+question"}).domain.questions == 4
    assert benchmark.load(rows, columns={"question": "question"}).domain.questions == 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"{HEAD},is_correct\ns,q,1,1\nt,q,0,1\nu,q,1,0\nv,q,0,0\n", "correct and is_correct"),
        (f"{HEAD},user\ns,q,1,a\ns,r,1,a\ns,q,0,b\n", "student and user"),
        (f"{HEAD},order,timestamp\ns,q,1,1,1700000009\ns,r,1,2,1700000001\n", "order and timest"),
        (f"{HEAD},seconds,duration\ns,q,1,5,50\n", "seconds and duration"),
        (f"{HEAD},order\ns,a,1,1\ns,b,1,2\ns,c,1,1\ns,d,1,2\n", "order starts again"),
        (f"{HEAD},time\ns,a,1,31000\ns,b,0,95000\ns,c,1,33000\n", "how long it took"),
        (f"{HEAD},time\ns,a,1,0:31\ns,b,0,1:35\ns,c,1,0:12\n", "how long it took"),
        (f"{HEAD},time\ns,a,1,7\ns,b,1,9\ns,c,0,30\ns,d,0,41\n", "how long it took"),
        (f'{HEAD},skills\ns,q,1,"Add, Carry"\n', "--skill-separator"),
    ],
)
def test_what_the_values_cannot_settle_stops(text, cause):
    with pytest.raises(UserError, match=cause):
        benchmark.load(save(text))


def test_a_quiz_sat_again_on_another_day_keeps_its_questions():
    rows = pd.read_csv(EXPORTS / "two-quizzes-from-1.csv")
    rows["date"] = rows.pop("quiz").map({"Quiz 1": "2026-01-01", "Quiz 2": "2026-01-09"})
    assert benchmark.load(rows).domain.questions == 2


def test_a_duration_beside_a_date_does_not_order_the_day():
    log = benchmark.load(save(f"{HEAD},date,time\ns,a,0,2025-01-01,20\ns,b,1,2025-01-01,8\n"))
    assert log.frame()["question"].tolist() == ["a", "b"]


def test_a_counter_that_starts_again_settles_ties_within_a_day():
    rows = ["b,1,2,2025-01-01", "d,1,2,2025-01-02", "a,1,1,2025-01-01", "c,1,1,2025-01-02"]
    log = benchmark.load(save(f"{HEAD},order,date\n" + "".join(f"s,{row}\n" for row in rows)))
    assert log.frame()["question"].tolist() == ["a", "b", "c", "d"]


def test_a_key_beside_the_responses_is_never_taken_for_the_outcome():
    rows = pd.read_csv(EXPORTS / "correct-is-the-key.csv")
    log = benchmark.load(rows.drop(columns="is_correct"))
    assert log.answers.correct.tolist() == rows["is_correct"].tolist()


@pytest.mark.parametrize("order", [{}, {"order": range(48)}, {"date": "2025-01-01"}])
def test_the_attempt_number_says_which_is_first(order):
    log = benchmark.load(pd.read_csv(EXPORTS / "attempt-numbers.csv").assign(**order))
    assert first_attempts(log).answers.correct.sum() == 16


def test_a_skill_with_a_comma_survives_an_export(cli):
    rows = coin_flips(9, 9).drop_duplicates(["student", "question"]).assign(skill="Mean, mode")
    cli("inspect --export clean.csv", save(rows))
    assert benchmark.load("clean.csv").skill_names == ["Mean, mode"]
