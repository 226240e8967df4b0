"""The promises of `diagnose`, on classes whose truth is known."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import benchmark

from support.classes import GENERATORS, calibration, diagnosed, simulate_class


@pytest.mark.parametrize("generator", GENERATORS)
def test_intervals_cover_and_flags_are_true(generator):
    found = calibration(generator, 300, [0])
    assert 0.85 <= found["coverage"] <= 0.95
    assert 0.85 <= found["coverage_one_ability"] <= 0.95
    assert found["true"] >= 0.9
    assert found["flagged"] >= 0.06
    assert found["flagged_one_ability"] <= 0.02


def test_classes_of_30_are_covered_too():
    found = pd.DataFrame(calibration(generator, 30, range(2)) for generator in GENERATORS)
    assert found[["coverage", "coverage_one_ability"]].stack().between(0.8, 0.98).all()
    assert 0.82 <= found["coverage_class"].mean() <= 0.97
    assert found["flagged_one_ability"].mean() <= 0.01


@settings(max_examples=4)
@given(st.sampled_from(["missing answers", "partial credit", "learning"]), st.integers(0, 99))
def test_renaming_and_reordering_change_nothing(generator, seed):
    own, rng = simulate_class(generator, 30, seed), np.random.default_rng(seed)
    students = own.gradebook.get("student", own.gradebook.index).unique()
    new = {}
    for letter, names in zip("PQK", (students, *own.q_matrix.axes), strict=True):
        new |= {
            name: f"{letter}{n}" for name, n in zip(names, rng.permutation(len(names)), strict=True)
        }

    def shuffled(table):
        table = table.sample(frac=1, random_state=seed).rename(index=new, columns=new)
        return (
            table.replace(new)
            if "order" in table
            else table.sample(frac=1, axis=1, random_state=seed)
        )

    first = diagnosed(own)
    second = diagnosed(
        own._replace(gradebook=shuffled(own.gradebook), q_matrix=shuffled(own.q_matrix))
    )
    for name, keys in {
        "mastery": ["student", "skill"],
        "students": ["student"],
        "skills": ["skill"],
        "questions": ["question"],
    }.items():
        tables = (getattr(each, name).astype(dict.fromkeys(keys, str)) for each in (first, second))
        one, other = (
            table.replace(names)
            .set_index(keys)
            .sort_index()
            .drop(columns="skills", errors="ignore")
            for table, names in zip(tables, (new, {}), strict=True)
        )
        pd.testing.assert_frame_equal(one, other, atol=1.01e-4)
    for key in ("headline", "held_out", "alpha", "reliability"):
        assert first.summary[key] == second.summary[key]


def test_a_hard_skill_is_nobodys_weakness_and_the_summary_says_so_first():
    own = simulate_class("plain", 400, 0, spread=0, paired=0)
    assert np.ptp(own.share.mean(0)) > 0.3
    found = diagnosed(own)
    assert found.skills["mastery"].argmin() == own.share.mean(0).argmin()
    assert set(found.mastery["standing"]) == set(found.questions["suggested_skill"]) == {""}
    assert str(found).startswith("This test cannot tell a student's skills apart")
    assert list(found.summary.values())[:2] == [str(found).splitlines()[0], False]


def test_a_standing_agrees_with_its_estimate_and_less_evidence_is_less_sure():
    own = simulate_class("plain", 200, 1, spread=1.5, paired=0)
    marks = own.gradebook
    marks.iloc[0], marks.iloc[1, ::5], marks.iloc[2, 10::5] = 1, np.nan, np.nan
    found = diagnosed(own)
    rows = found.mastery
    assert "below" not in set(rows["standing"][rows["right"] == rows["answers"]])
    assert set(rows["standing"][rows["answers"] == 0]) == {""}
    assert ((rows["low"] < rows["mastery"]) & (rows["mastery"] < rows["high"])).all()
    width = (rows["high"] - rows["low"]).groupby(rows["answers"]).mean()
    assert width[0] > width[2] > width[12]

    model, level = found.estimates.model, found.students["level"].to_numpy()
    at_level = model.shares.at(
        found.estimates.skill, np.outer(level, model.parameters.loading).ravel()
    )
    stands = rows["standing"] != ""
    assert ((rows["mastery"] > at_level) == (rows["standing"] == "above"))[stands].all()


@pytest.mark.parametrize("wrong", [1, 3])
def test_a_class_that_got_almost_everything_right_is_diagnosed(wrong):
    own = simulate_class("plain", 30, 0, each=4)
    own.gradebook.iloc[:] = 1
    own.gradebook.iloc[0, :wrong] = 0
    found = diagnosed(own)
    assert found.mastery["mastery"].min() > 0.8
    assert found.students["level"].argmin() == 0


def test_with_one_skill_the_level_is_as_reliable_as_the_score():
    found = diagnosed(simulate_class("plain", 500, 0, skills=1, each=30))
    assert found.summary["reliability"] == pytest.approx(found.summary["alpha"], abs=0.03)


def test_levels_and_reliabilities_are_what_the_truth_gives():
    own = simulate_class("plain", 1000, 0, paired=0)
    found, marks = diagnosed(own), own.gradebook
    scores = marks.to_numpy() @ own.q_matrix.to_numpy()
    truth = [np.corrcoef(*pair)[0, 1] ** 2 for pair in zip(scores.T, own.share.T, strict=True)]
    assert found.skills["reliability"].tolist() == pytest.approx(truth, abs=0.05)

    level = np.random.default_rng([0, 1000])
    level.integers(5, size=60), level.random(60)
    level, students = level.normal(size=1000), found.students
    assert found.summary["reliability"] == pytest.approx(
        students["level"].corr(pd.Series(level)) ** 2, abs=0.04
    )
    assert ((students["level"] - level) / students["level_se"]).std() == pytest.approx(1, abs=0.1)
    assert students["share"].tolist() == pytest.approx(marks.mean(axis=1).tolist(), abs=1e-4)
    covariance = marks.cov().to_numpy()
    alpha = 60 / 59 * (1 - covariance.trace() / covariance.sum())
    assert found.summary["alpha"] == pytest.approx(alpha, abs=1e-4)
    assert diagnosed(simulate_class("missing answers", 30, 0)).summary["alpha"] is None


@pytest.mark.parametrize("model", ["2pl-mml", "logistic"])
def test_another_model_shows_an_interval_only_if_it_is_its_own(model):
    own = simulate_class("plain", 300, 0, spread=0)
    found = diagnosed(own, model=model)
    rows = found.mastery.assign(true=own.share.ravel())
    assert set(rows["standing"]) == {""}
    if model == "logistic":
        assert rows[["low", "high"]].isna().all(axis=None)
        assert found.students["level"].isna().all()
    else:
        assert 0.8 < rows["true"].between(rows["low"], rows["high"]).mean() < 0.95
        assert found.students["level"].corr(found.students["share"]) > 0.95


def test_many_pairs_are_diagnosed_only_where_they_have_answers(monkeypatch):
    own = simulate_class("missing answers", 40, 0, skills=12, each=2)
    whole = diagnosed(own)
    assert len(whole.mastery) == 40 * 12
    monkeypatch.setattr("benchmark.serving.diagnose.estimates.ALL_PAIRS", 100)
    met = diagnosed(own)
    assert len(met.mastery) < len(whole.mastery)
    assert met.mastery.equals(whole.mastery.query("answers > 0").reset_index(drop=True))
    assert met.skills.equals(whole.skills)


def test_dina_trains_until_its_guesses_are_near_the_truth():
    own = simulate_class("yes-or-no skills", 200, 0, each=4, paired=0.5)
    guess = diagnosed(own, model="dina").questions["guess"]
    assert guess.median() < 0.2  # the truth is 0.05 to 0.3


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

    diagnosed(own, model="sage:epochs=1").write("out", overwrite=True)
    assert not {"parameters.csv", "model.json"} & {path.name for path in Path("out").iterdir()}
