"""Folds, train fractions, new students and windows, from the split to the table."""

import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import benchmark
from benchmark.data.parts import SUPPORT, TEST, TRAIN, VALIDATION
from benchmark.data.simulated import simulate
from benchmark.data.splits import Split
from benchmark.runs.fitting import fit_and_predict
from benchmark.runs.spec import RunSpec
from benchmark.scoring.paired import Difference
from edugraph_core.data import positions
from edugraph_core.sequences.windows import scoring_pieces

from support.files import answer_table, save
from support.graphs import random_data, seeds

LOG = simulate(100, 40, 4, 30).log
PLACE = positions(LOG.answers.student)


@pytest.mark.parametrize(
    ("name", "unit"),
    [("random", None), ("cold-question", "question"), ("student", "student")],
)
def test_folds_test_each_row_once_in_the_splits_own_unit(name, unit):
    tested = np.array([Split(name, folds=3).parts(LOG, fold) == TEST for fold in range(3)])
    assert (tested.sum(0) == 1).all()
    fold = pd.Series(tested.argmax(0))
    per_unit = fold.groupby(getattr(LOG.answers, unit or "student")).nunique()
    assert set(per_unit) == {1 if unit else 3}


@pytest.mark.parametrize("name", ["random", "cold-question", "student", "future"])
def test_a_train_fraction_nests_and_leaves_the_other_parts(name):
    whole, half, fifth = (Split(name, train_fraction=x).parts(LOG, 1) for x in (None, 0.5, 0.2))
    assert (fifth == TRAIN).sum() / (whole == TRAIN).sum() == pytest.approx(0.2, abs=0.02)
    assert (half[fifth == TRAIN] == TRAIN).all()
    assert (fifth[whole > TRAIN] == whole[whole > TRAIN]).all()


def test_a_new_student_shows_their_first_answers_and_trains_nothing():
    part = Split("new-student", support=5).parts(LOG, 0)
    held = np.isin(LOG.answers.student, LOG.answers.student[part == TEST])
    assert held.mean() == 0.2
    assert (part[held] == np.where(PLACE[held] < 5, SUPPORT, TEST)).all()
    assert {*part[~held]} == {TRAIN, VALIDATION, SUPPORT}


def chances(model, split, flipped, **changes):
    log = replace(LOG, answers=replace(LOG.answers, correct=abs(LOG.answers.correct - flipped)))
    return fit_and_predict(RunSpec(model, log, split, 0, changes=changes).job()).chance


@pytest.mark.parametrize("model", ["rasch", "history-logistic"])
def test_a_new_student_is_predicted_from_their_support_alone(model):
    split = Split("new-student", support=5)
    part = split.parts(LOG, 0)
    plain = chances(model, split, 0)
    assert chances(model, split, part == TEST) == pytest.approx(plain)
    assert chances(model, split, part == SUPPORT) != pytest.approx(plain, abs=0.01)


@given(seed=seeds, window=st.integers(1, 6))
def test_a_window_holds_the_latest_answers_and_no_more(seed, window):
    _, answers = random_data(seed)
    answers = replace(answers, question=np.arange(len(answers)))
    shown, row = scoring_pieces(answers, window)
    seen, place = positions(shown.student)[row], positions(answers.student)
    assert (shown.question[row] == answers.question).all()
    assert (shown.question[row - seen] == answers.question - seen).all()
    assert (np.minimum(place, window // 2 + 1) <= seen).all()
    assert (seen <= np.minimum(place, window)).all()


def test_an_answer_outside_the_window_moves_no_prediction():
    split = Split("student", window=6)
    test = split.parts(LOG, 0) == TEST
    moved = chances("dkt", split, 0, epochs=1) != chances(
        "dkt", split, test * (PLACE == 0), epochs=1
    )
    assert set(PLACE[test & (PLACE > 0)][moved]) == {1, 2, 3, 4, 5, 6}


def test_folds_get_nadeau_and_bengios_interval():
    gains = np.array([0.01, 0.03, 0.0, 0.02, 0.015])
    difference = Difference.of(np.repeat(gains[:, None], 3, axis=1), folds=5)
    half = stats.t.ppf(0.975, 4) * np.sqrt((1 / 5 + 1 / 4) * gains.var(ddof=1))
    assert difference.interval(1) == pytest.approx((0.015 - half, 0.015 + half))


def test_each_fold_is_tuned_on_its_own_rows(cli):
    common = f"rasch {save(answer_table())} --no-tracking --folds 2"
    tuned = re.findall(r"\{.*\}", cli(f"tune {common} --trials 5").out)
    rows = [json.loads(line) for line in cli(f"run {common} --json").out.splitlines()]
    assert [(row["seed"], row["folds"], row["trials"]) for row in rows] == [(0, 2, 5), (1, 2, 5)]
    assert [json.loads(row["settings"]) for row in rows] == list(map(json.loads, tuned))
    assert len(list(Path("home/presets").iterdir())) == 2


def test_a_list_gives_a_curve_as_a_table_and_a_figure(cli):
    shown = cli(
        "run rasch simulated --no-tracking --seeds 0,1 --train-fraction 0.1,1 --out out"
    ).out
    points = pd.read_csv("out/curve.csv").set_index("train_fraction")["mean"]
    assert points[0.1] < points[1]
    assert f"{points[1]:.4f}" in shown
    assert Path("out/curve.png").read_bytes()[1:4] == b"PNG"

    found = benchmark.compare(LOG, models=["rasch"], against="logistic", support=[0, 10], seeds=[0])
    curve = found.curve.set_index(["model", "support"])["mean"]
    assert curve["rasch", 0] < curve["rasch", 10]
    assert len(found.differences) == 4
    found.write("both")
    assert Path("both/compare.tex").read_text("utf-8").count(r"\begin{table}") == 5


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("irt --folds 1", "from 2"),
        ("irt --folds 3 --seeds 3", "under 3"),
        ("irt --folds 3 --split future", "one test set"),
        ("irt --train-fraction 0", "above 0"),
        ("irt --train-fraction half", "numbers"),
        ("irt --train-fraction 0.5,1 --support 1,2", "curve"),
        ("irt --support 3 --split random", "new-student"),
        ("irt --window 5", "tracing"),
        ("sage --support 5", "cannot meet new students"),
    ],
)
def test_options_that_do_not_fit_are_refused_before_training(cli, options, cause):
    assert cause in cli(f"run {options} simulated", code=2).err


def test_every_table_is_also_latex_whose_text_is_escaped(cli):
    cli("reproduce --recorded --out out")
    cli("audit --recorded --out out")
    pages = [page for page in Path("out").glob("*.md") if page.name != "README.md"]
    assert len(pages) == 7
    for page in pages:
        latex = page.with_suffix(".tex").read_text("utf-8")
        assert latex.count(r"\begin{tabular}") == page.read_text("utf-8").count("\n|---") > 0
        text = re.sub(r"\\(providecommand|resizebox).*", "", latex)
        assert not re.search(r"(?<!\\)[%#_^~]|[^\x00-\x7f]", text)
    assert r"\begin{tabular}" in cli("run rasch simulated --no-tracking --seeds 0 --latex").out


def test_a_large_logs_batch_grows_under_tuned_alone(monkeypatch):
    monkeypatch.setattr("benchmark.models.presets.LARGE", len(LOG))
    monkeypatch.setattr("benchmark.models.presets.BATCH_SHARE", 2)

    def batch(model, preset, **changes):
        spec = RunSpec(model, LOG, Split("student"), 0, changes=changes).with_preset(preset)
        return spec.job().config.batch_size

    assert [batch("irt", "tuned"), batch("irt", "paper"), batch("dkt", "tuned")] == [6000, 256, 64]
    assert batch("irt", "tuned", batch_size=9) == 9
