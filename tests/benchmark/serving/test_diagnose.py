import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import benchmark
from benchmark.messages import UserError

from support.files import FIXTURES, answer_table, save

NAMES = {"s0": "<script>alert(1)</script>", "s1": "=1+1", "s2": "a|b", "s3": "007"}
SKILL = "</script><img src=x onerror=alert(2)>"
TABLE = answer_table(students=50, answers=15).replace({"student": NAMES})
TABLE["skills"] = TABLE["skills"].str.replace("skill 3", SKILL)
TABLE = TABLE.rename(columns={"student": "who"})
FORMAT_1 = FIXTURES / "saved-format-1"


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("diagnosis")
    benchmark.diagnose(TABLE, columns={"student": "who"}).write(folder)
    return folder


def mastery(table, saved):
    found = benchmark.diagnose(table, load=saved).mastery
    return found.astype({"student": str, "skill": str}).set_index(["student", "skill"])["mastery"]


def test_outputs_carry_the_users_ids_and_count_every_answer(saved):
    rows = pd.read_csv(saved / "mastery.csv", dtype={"student": str}).set_index(
        ["student", "skill"]
    )
    links = TABLE.assign(skill=TABLE["skills"].str.split(";")).explode("skill")
    expected = links.replace({"who": {"=1+1": "'=1+1"}}).groupby(["who", "skill"]).size()
    assert rows["answers"][rows["answers"] > 0].to_dict() == expected.to_dict()
    assert (rows["thin"] == (rows["answers"] < 3)).all()
    questions = pd.read_csv(saved / "questions.csv")
    assert questions["difficulty"].corr(questions["share_correct"]) < -0.8
    assert json.loads((saved / "summary.json").read_text("utf-8"))["held_out"]["rasch"]["auc"] > 0.5
    assert "a|b" not in (saved / "model.json").read_text("utf-8")


def test_unchanged_answers_give_unchanged_mastery(cli, saved):
    cli(f"diagnose --load {saved} --out again", save(TABLE))
    assert Path("again/mastery.csv").read_text("utf-8") == (saved / "mastery.csv").read_text(
        "utf-8"
    )

    newcomer = TABLE[:4].assign(
        who="new", question=["q1", "q2", "x", "y"], skills=["", "", "skill 1", "novel"]
    )
    result = benchmark.diagnose(pd.concat([TABLE[TABLE["who"] == "007"], newcomer]), load=saved)
    assert (result.summary["unseen_questions"], result.summary["unseen_skills"]) == (
        ["x", "y"],
        ["novel"],
    )
    again = result.mastery.query("student == '007' and skill != 'novel'")["mastery"]
    assert again.tolist() == pytest.approx(mastery(TABLE, saved)["007"].tolist(), abs=1e-4)


def test_ten_wrong_then_ten_right_rate_above_the_reverse(saved):
    history = TABLE[:20].assign(question="q0", skills="")
    improving, fading = (
        history.assign(who=name, correct=np.repeat(order, 10))
        for name, order in (("up", [0, 1]), ("down", [1, 0]))
    )
    found = mastery(pd.concat([improving, fading]), saved)
    assert found["up", "skill 1"] > found["down", "skill 1"] + 0.1


def test_a_damaged_or_unsuited_model_is_refused(saved):
    with pytest.raises(UserError, match="order or time column"):
        benchmark.diagnose(TABLE.drop(columns="timestamp"), load=saved)
    weights = Path(shutil.copytree(saved, "copy"), "model.safetensors")
    weights.write_bytes(weights.read_bytes()[:-4])
    with pytest.raises(UserError, match="damaged"):
        benchmark.diagnose(TABLE, load="copy")


def test_a_model_saved_in_format_1_still_gives_its_mastery():
    found = benchmark.diagnose(FORMAT_1 / "answers.csv", load=FORMAT_1).mastery["mastery"]
    assert found.tolist() == pytest.approx(
        pd.read_csv(FORMAT_1 / "mastery.csv")["mastery"].tolist(), abs=2e-4
    )


def test_another_model_gives_chances_too_and_can_be_loaded(cli):
    cli("diagnose --model logistic --column student=who --out out", save(TABLE))
    rows = pd.read_csv("out/mastery.csv")
    assert rows["mastery"].mean() == pytest.approx(TABLE["correct"].mean(), abs=0.05)
    cli("diagnose answers.csv --load out --out again")
    pd.testing.assert_frame_equal(pd.read_csv("again/mastery.csv"), rows)


def test_skills_that_contradict_the_saved_model_stop_it(cli, saved):
    links = TABLE[["question", "skills"]].drop_duplicates()
    line = f"diagnose {save(TABLE.drop(columns='skills'))} --load {saved} --skills"
    cli(line, save(links, "same.csv"))
    links.loc[links["question"] == "q0", "skills"] = "skill 2"
    assert "gives q0 the skills skill 2" in cli(line, save(links, "other.csv"), code=2).err


def test_models_saved_in_format_2_still_give_what_they_gave():
    answers, folder = FORMAT_1 / "answers.csv", FIXTURES / "saved-format-2"
    expected = pd.read_csv(folder / "mastery.csv")
    found = benchmark.diagnose(answers, load=folder / "gcdm-plus").mastery
    assert found["mastery"].tolist() == pytest.approx(expected["mastery"].tolist(), abs=2e-4)
    assert found[["low", "high"]].isna().all(axis=None)

    stored = benchmark.diagnose(answers, load=folder / "gcdm-plus", model="bifactor")
    stretched = expected[["low", "high"]].eq(expected["mastery"], axis=0)
    gaps = (stored.mastery[["low", "high"]] - expected[["low", "high"]]).mask(stretched).abs()
    assert gaps.max(axis=None) < 2e-3
    stored.write("out")
    assert benchmark.diagnose(answers, load="out").mastery.equals(stored.mastery)
    for name, expected in pd.read_csv(folder / "chances.csv").items():
        model = benchmark.restore(folder / name)
        model.observe(benchmark.load(answers))
        found = model.predict(pd.read_csv(answers, dtype=str))
        assert found.tolist() == pytest.approx(expected.tolist(), abs=2e-4)
