"""`diagnose --load` on a second quiz."""

import pytest

import benchmark
from benchmark.messages import UserError

from support.classes import two_quizzes
from support.files import save


def weeks(students=30, seed=0, model=None, **difference):
    """The first week's diagnosis, saved, and the second's answers and Q-matrix."""
    first, second, q_matrix = two_quizzes(students, seed, **difference)
    found = benchmark.diagnose(first, skills=q_matrix, model=model)
    found.write("week1", overwrite=True)
    return found, second, q_matrix


def renamed(second, q_matrix, shared=0):
    names = {name: f"New {name}" for name in second.columns[shared:]}
    return {"data": second.rename(columns=names), "skills": q_matrix.rename(names)}


def change(before, after):
    return after.skills["mastery"].mean() - before.skills["mastery"].mean()


@pytest.mark.parametrize("harder", [-1.5, 1.5])
def test_a_harder_or_easier_quiz_is_no_change_in_the_class(harder):
    before, second, q_matrix = weeks(harder=harder)
    after = benchmark.diagnose(**renamed(second, q_matrix), load="week1")
    assert abs(second.mean(axis=None) - before.skills["mastery"].mean()) > 0.1
    assert abs(change(before, after)) < 0.02
    assert after.students["level"].corr(before.students["level"]) > 0.5
    assert "cannot show progress" in str(after)
    assert after.summary["progress"]["change"] is None


@pytest.mark.parametrize(("gain", "said"), [(0, "no clear change"), (1, "class is up by")])
def test_shared_questions_show_progress_through_harder_new_ones(gain, said):
    before, second, q_matrix = weeks(200, harder=1.5, gain=gain, shared=8)
    after = benchmark.diagnose(**renamed(second, q_matrix, 8), load="week1")
    assert change(before, after) == pytest.approx(0.11 * gain, abs=0.03)
    assert said in str(after)
    assert after.summary["progress"]["shared_questions"] == 8


def test_other_questions_under_the_same_names_stop_it(cli):
    before, second, q_matrix = weeks(harder=1)
    save(second.reset_index(), "quiz2.csv"), save(q_matrix.reset_index(), "skills.csv")
    line = "diagnose quiz2.csv --load week1 --skills skills.csv --out week2"
    assert "--new-questions" in cli(line, code=2).err
    assert "cannot show progress" in cli(f"{line} --new-questions").out
    after = benchmark.diagnose("quiz2.csv", skills="skills.csv", load="week1", new_questions=True)
    assert after.summary["unseen_questions"][0] == "quiz2: Q1"
    assert abs(change(before, after)) < 0.02


@pytest.mark.parametrize(("students", "gain"), [(8, 0), (30, 0), (30, 1.5), (500, -1)])
def test_the_same_questions_never_stop_it_however_the_class_moves(students, gain):
    before, second, _ = weeks(students, gain=gain, shared=20)
    assert change(before, benchmark.diagnose(second, load="week1")) * gain >= 0


def test_a_model_that_cannot_estimate_new_questions_does_not_show_a_decline():
    _, second, q_matrix = weeks(model="logistic", harder=1.5)
    with pytest.raises(UserError, match=r"harder.*--model bifactor"):
        benchmark.diagnose(**renamed(second, q_matrix), load="week1")
    with pytest.raises(UserError, match="holds logistic, and not bifactor"):
        benchmark.diagnose(second, load="week1", model="bifactor")
