"""What a user keeps is what the benchmark measured."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import benchmark
from baselines.psychometric.irt import IRT
from benchmark.data.parts import TRAIN
from benchmark.data.splits import Split
from benchmark.models import registry
from benchmark.models.settings import full_settings
from benchmark.runs.fitting import train
from benchmark.runs.spec import RunSpec

from support.files import PLUGIN, answer_table, save

TABLE = answer_table()


@pytest.mark.parametrize("label", ["rasch", "irt:epochs=6", "dkt:epochs=6", "pfa"])
def test_fit_measures_the_run_that_compare_ranks(label):
    runs = benchmark.compare(TABLE, models=[label], seeds=[0]).runs.set_index("model")
    measured = benchmark.fit(label, TABLE).saved.about.accuracy.model
    assert [measured.auc, measured.log_loss] == pytest.approx(
        runs.loc[label, ["auc", "log_loss"]].tolist(), abs=1e-4
    )


@pytest.mark.parametrize("model", ["logistic", "pfa"])
@pytest.mark.parametrize("shape", ["ordered", "unordered", "marked"])
def test_fit_takes_the_preset_that_tune_found(cli, model, shape):
    assert TABLE.duplicated(["student", "question"]).any()
    table = {
        "ordered": TABLE,
        "unordered": TABLE.drop(columns="timestamp") if model == "logistic" else TABLE[::2],
        "marked": TABLE.assign(split=np.where(TABLE["student"] < "s2", "test", "train")),
    }[shape]
    cli(f"tune --no-tracking --trials 2 {model}", save(table))
    (preset,) = Path("home/presets").iterdir()
    tuned = json.loads(preset.read_text("utf-8"))["settings"]
    assert tuned.items() <= benchmark.fit(model, "answers.csv").saved.about.settings.items()


def test_a_run_says_where_its_preset_was_chosen(cli):
    def origins():
        line = "compare answers.csv --no-tracking --seeds 0 --models mine --plugin mine.py --out o"
        cli(line)
        runs = pd.read_csv("o/runs.csv", keep_default_na=False).set_index("model")
        return runs.loc[["rasch", "mine"], ["preset", "trials", "tuned_on"]].to_numpy().tolist()

    save(TABLE), save(PLUGIN, "mine.py")
    assert origins() == [["tuned", 0, "assist0910-clean"], ["paper", 0, ""]]
    cli("tune mine answers.csv --no-tracking --trials 2 --plugin mine.py")
    assert origins()[1] == ["tuned", 2, "answers.csv"]


@pytest.mark.parametrize("window", [7, 400])
def test_the_splits_window_is_every_models_window(window):
    log = benchmark.load(TABLE)
    windowed = [name for name in registry.MODELS if "window" in full_settings(name, {})]
    assert len(windowed) > 5
    for name in windowed:
        spec = RunSpec(name, log, Split("student", window=window), 0).with_preset("tuned")
        assert spec.job().config.window == spec.job().window == window


def test_the_prior_of_new_students_is_over_those_who_were_trained():
    spec = RunSpec("irt", benchmark.load(TABLE), Split("new-student"), 0, changes={"epochs": 3})
    job = spec.job()
    model, _ = train(job)
    trained = np.unique(job.answers.student[job.part == TRAIN])
    assert isinstance(model, IRT)
    assert len(trained) < job.domain.students
    ability, state = model.weights()["ability"][trained], model.state()
    assert state["prior/ability/mean"].item() == pytest.approx(ability.mean(), abs=1e-6)
    assert state["prior/ability/factor"].item() == pytest.approx(ability.std(), abs=1e-6)


def test_no_command_sees_the_rows_that_a_file_marks_as_test_rows(cli):
    is_test = np.tile(np.arange(20) >= 15, 40)
    marked = TABLE.assign(split=np.where(is_test, "test", "train"))
    save(marked[is_test][["student", "question"]], "asked.csv")
    lines = (
        "fit logistic answers.csv --out kept",
        "predict kept answers.csv --queries asked.csv",
        "trajectory kept answers.csv s7",
        "diagnose answers.csv --out first",
        "diagnose answers.csv --load first --out second",
    )

    def everything(table):
        save(table)
        results = [cli(line) for line in lines]
        assert all("200 rows left out: the file marks it as a test" in r.err for r in results)
        written = "kept/model.safetensors", "first/model.safetensors", "second/mastery.csv"
        return [r.out for r in results], [Path(name).read_bytes() for name in written]

    flipped = marked.assign(correct=marked["correct"].mask(is_test, 1 - marked["correct"]))
    assert everything(marked) == everything(flipped)


@pytest.mark.parametrize("model", ["2pl-mml", "dina-mml", "bkt"])
def test_a_fit_that_runs_out_of_rounds_says_so(cli, model):
    save(TABLE)
    for label, converged in ((f"{model}:iterations=2", False), (model, True)):
        said = cli(f"fit {label} answers.csv --out kept").err
        ran = cli(f"run {label} answers.csv --seeds 0 --json --no-tracking")
        assert benchmark.restore("kept").saved.about.converged is converged
        assert json.loads(ran.out)["converged"] is converged
        assert ("ran out of" in said) == ("ran out of" in ran.err) == (not converged)


@pytest.mark.parametrize("name", ["bkt", "pfa", "dkt:epochs=1", "logistic", "irt:epochs=1"])
def test_new_skills_are_taken_when_questions_skills_and_students_are_equally_many(name):
    number = np.random.default_rng(0).integers(6, size=120)
    table = TABLE[:120].assign(question=number, skills=number)
    model = benchmark.fit(name, table)
    asked = table[["student", "question"]].query("student == 's1'")
    before = model.predict(asked)
    model.observe(table[:1].assign(student="new", question="new", skills="x;y"))
    assert model.unseen_skills == ["x", "y"]
    assert model.predict(asked) == pytest.approx(before, abs=2e-3)


@pytest.mark.parametrize("name", ["logistic", "bkt", "gcdm-plus:epochs=1"])
def test_eight_threads_get_what_one_gets(name):
    benchmark.fit(name, TABLE).save("kept")

    def serve(model, number):
        rows = TABLE[TABLE["student"] == f"s{number}"][:6].copy()
        rows.iloc[::2, rows.columns.get_loc("question")] = [f"new {number} {n}" for n in range(3)]
        found = []
        for step in range(len(rows)):
            model.observe(rows.iloc[[step]])
            found += model.predict(rows[["student", "question", "skills"]]).tolist()
        return found

    alone, shared = benchmark.restore("kept"), benchmark.restore("kept")
    expected = [serve(alone, number) for number in range(8)]
    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(serve, [shared] * 8, range(8)))
    assert np.array(found) == pytest.approx(np.array(expected), abs=1e-5)
