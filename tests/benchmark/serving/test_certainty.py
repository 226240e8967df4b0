"""The promises of `diagnose`, on classes whose truth is known."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import benchmark

from support.classes import GENERATORS, calibration, diagnosed, simulate_class


@pytest.mark.parametrize("generator", GENERATORS)
def test_intervals_cover_and_flags_are_true(generator, monkeypatch):
    monkeypatch.setattr("benchmark.serving.training.FEW", 0)
    found = calibration(generator, 300, [0])
    assert 0.85 <= found["coverage"] <= 0.95
    assert 0.85 <= found["coverage_one_ability"] <= 0.95
    assert found["true"] >= 0.9
    assert found["flagged"] >= 0.08
    assert found["flagged_one_ability"] <= 0.02


@pytest.mark.parametrize("generator", GENERATORS)
def test_a_class_of_30_is_covered_too(generator):
    found = calibration(generator, 30, range(4), model="logistic")
    assert 0.8 <= found["coverage"] <= 0.98
    assert 0.8 <= found["coverage_one_ability"] <= 0.98
    assert found["flagged_one_ability"] <= 0.02


def test_a_hard_skill_is_nobodys_weakness_and_the_summary_says_so_first():
    own = simulate_class("plain", 400, 0, spread=0, paired=0)
    assert np.ptp(own.share.mean(0)) > 0.3
    found = diagnosed(own, model="logistic")
    assert found.skills["mastery"].argmin() == own.share.mean(0).argmin()
    assert set(found.mastery["standing"]) == {""}
    assert str(found).startswith("This test cannot tell a student's skills apart")
    assert list(found.summary.values())[:2] == [str(found).splitlines()[0], False]


def test_nobody_stands_below_with_everything_right_and_less_evidence_is_less_sure():
    own = simulate_class("plain", 200, 1, spread=1.5, paired=0)
    own.gradebook.iloc[0], own.gradebook.iloc[1, ::5], own.gradebook.iloc[2, 10::5] = (
        1,
        np.nan,
        np.nan,
    )
    rows = diagnosed(own, model="logistic").mastery
    assert "below" not in set(rows["standing"][rows["right"] == rows["answers"]])
    assert set(rows["standing"][rows["answers"] == 0]) == {""}
    assert rows["mastery"].between(rows["low"], rows["high"]).all()
    width = (rows["high"] - rows["low"]).groupby(rows["answers"]).mean()
    assert width[0] > width[2] > width[12]


def test_reliability_is_the_squared_correlation_of_a_skills_score_with_the_truth():
    own = simulate_class("plain", 1000, 0, paired=0)
    scores = own.gradebook.to_numpy() @ own.q_matrix.to_numpy()
    truth = [np.corrcoef(*pair)[0, 1] ** 2 for pair in zip(scores.T, own.share.T, strict=True)]
    assert diagnosed(own, model="rasch").skills["reliability"].tolist() == pytest.approx(
        truth, abs=0.05
    )


def test_questions_get_their_discrimination_and_flags():
    own = simulate_class("plain", 80, 0)
    marks = own.gradebook
    marks["Q001"], marks["Q002"], marks["Q003"] = 1, 0, 1 - marks["Q003"]
    found = diagnosed(own, model="rasch").questions.set_index("question")
    expected = [marks[q].corr(marks.sum(axis=1) - marks[q]) for q in marks.columns[2:]]
    assert found["discrimination"][2:].tolist() == pytest.approx(expected, abs=1e-4)
    flags = found["flag"][found["flag"] != ""].str.split().str[0].to_dict()
    assert flags == {"Q001": "everyone", "Q002": "no", "Q003": "strong"}


def test_dina_trains_until_its_guesses_are_near_the_truth():
    own = simulate_class("yes-or-no skills", 200, 0, each=4, paired=0.5)
    assert (
        diagnosed(own, model="dina").questions["guess"].median() < 0.2
    )  # the truth is 0.05 to 0.3


def test_a_marginal_model_writes_its_estimates_and_a_later_diagnosis_leaves_none_behind():
    own = simulate_class("yes-or-no skills", 200, 0, skills=3)
    diagnosed(own, model="dina-mml").write("out")
    summary = json.loads(Path("out/summary.json").read_text("utf-8"))
    assert summary["bic"] == pytest.approx(np.log(200) * (72 + 7) - 2 * summary["loglik"])
    assert pd.read_csv("out/questions.csv")["slip_se"].between(0.01, 0.1).all()
    rows = pd.read_csv("out/mastery.csv")
    assert ((rows["mastery"] > 0.5) == (own.share.ravel() > 0.6)).mean() > 0.97
    again = benchmark.diagnose(own.gradebook, load="out")
    assert again.mastery["mastery"].tolist() == rows["mastery"].tolist()

    diagnosed(own, model="sage:epochs=1").write("out")
    assert not {"parameters.csv", "model.json"} & {path.name for path in Path("out").iterdir()}
