import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import benchmark
from benchmark.data.splits import Split
from benchmark.runs.spec import RunSpec
from benchmark.runs.store import Store

from support.files import FIXTURES, PLUGIN, answer_table, save

RUN = "run --no-tracking --json --seeds 0"
SPLIT = np.tile(["train"] * 14 + ["valid"] * 3 + ["test"] * 3, 40)


def rows(result):
    return [json.loads(line) for line in result.out.splitlines()]


@pytest.mark.parametrize(
    ("line", "listed"),
    [
        ("run irtt simulated", "mirt"),
        ("run irt assist", "assist0910"),
        ("run irt simulated --split cold", "cold-question"),
        ("run irt simulated --preset best", "tuned"),
        ("run irt simulated --set rate=1", "batch_size"),
        ("run irt simulated --set parameters=4", "1, 2, 3"),
        ("run irt simulated --set epochs=many", "whole number"),
        ("run irt simulated --set lr=-1", "0 or more"),
        ("run irt simulated --seeds a", "0,1,2"),
        ("run irt simulated --device gpu", "cuda"),
        ("run dkt simulated --split random", "student or future"),
        ("table2 --models dkt", "gcdm"),
        ("table2 --datasets cloze", "assist2017"),
        ("list gcd", "gcd-irt"),
    ],
)
def test_a_wrong_name_or_setting_gets_one_line_and_code_2(cli, line, listed):
    result = cli(line, code=2)
    assert (result.out, result.err.count("\n")) == ("", 1)
    assert listed in result.err


def test_listing_imports_neither_torch_nor_pandas():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "benchmark", "list"],
        capture_output=True,
        text=True,
    )
    assert "gckt-no-time" in done.stdout
    assert not {"torch", "pandas"} & {
        line.split("|")[-1].strip() for line in done.stderr.splitlines()
    }


def test_a_stored_run_is_served_until_anything_that_made_it_changes(cli):
    table = answer_table()
    data, plugin = save(table), save(PLUGIN, "mine.py")

    def trains(extra=""):
        return "[1/1]" in cli(f"{RUN} --plugin {plugin} mine {data} {extra}").err

    assert [trains(), trains()] == [True, False]
    assert all(
        map(trains, ["--fresh", "--set smoothing=9", "--seeds 1", "--split random", "--validation"])
    )
    save(PLUGIN + "# only a comment\n", plugin)
    assert not trains()
    for edited in ("LogRange(1, 5)}", "(1.0, 2.0), 'fault': ('',)}"):
        save(PLUGIN.replace("LogRange(0.1, 50)}", edited), plugin)
        assert not trains()
    save(PLUGIN.replace("smoothing / 2", "smoothing / 3"), plugin)
    assert trains()
    table.loc[0, "correct"] = 1 - table.loc[0, "correct"]
    save(table)
    assert trains()
    for stored in Path("home/runs").iterdir():
        stored.write_bytes(stored.read_bytes()[:-8])
    assert [trains(), trains()] == [True, False]


def test_validation_scores_no_test_row():
    table = answer_table().assign(split=SPLIT)
    flipped = table.assign(
        correct=table["correct"].mask(table["split"] == "test", 1 - table["correct"])
    )
    first, second = (
        benchmark.evaluate("rasch", t, seeds=[0], validation=True).iloc[0] for t in (table, flipped)
    )
    assert first["auc"] == second["auc"] == first["validation_auc"]
    assert first["scored"] == "validation"


def test_validation_answers_that_are_all_alike_have_no_auc(cli):
    table = answer_table().assign(split=SPLIT)
    data = save(table.assign(correct=table["correct"].mask(table["split"] == "valid", 1)))
    assert "all alike" in cli(f"tune --no-tracking --trials 2 rasch {data}").out
    (row,) = rows(cli(f"{RUN} rasch {data}"))
    assert (row["validation_auc"], row["trials"]) == (None, 2)


def test_tuning_is_saved_by_model_data_and_split(cli):
    common = f"--plugin {save(PLUGIN, 'mine.py')} mine {save(answer_table())}"
    tuned = cli(f"tune --no-tracking --trials 6 {common}")
    assert "test AUC" not in tuned.err
    trials = [Store().outcome(path.stem) for path in Path("home/runs").glob("*.safetensors")]
    best = max(trials, key=lambda trial: trial.summary["scores"]).summary
    (row,) = rows(cli(f"{RUN} {common}"))
    assert (row["preset"], row["trials"], row["test_set"]) == ("tuned", 6, "fixed")
    assert (len(trials), json.loads(row["settings"])) == (6, best["settings"])
    assert rows(cli(f"{RUN} {common} --split random"))[0]["preset"] == "paper"


def test_a_preset_saved_by_the_first_release_is_still_found_and_used():
    saved = FIXTURES / "saved-format-1"
    (preset,) = Path(shutil.copytree(saved / "presets", "home/presets")).iterdir()
    row = benchmark.evaluate("irt", saved / "answers.csv", seeds=[0]).iloc[0]
    assert row["trials"] == 3
    assert (
        json.loads(preset.read_text("utf-8"))["settings"].items()
        <= json.loads(row["settings"]).items()
    )


def test_the_time_ablation_differs_from_tuned_gckt_in_time_alone():
    log = benchmark.load(answer_table())
    full, ablated = (
        RunSpec(model, log, Split("student"), 0).with_preset("tuned").settings
        for model in ("gckt", "gckt-no-time")
    )
    assert ablated == full | {"time": "none"} != full


def test_compare_ranks_the_kinds_apart_on_rows_that_do_not_leak(cli):
    table = answer_table()
    models = "mine,mine:smoothing=40,dkt:epochs=1 --against mine"
    line = f"compare --no-tracking --seeds 0,1 --out out --predictions p.csv --models {models}"
    # Windows allows no bar in a file's name.
    mark, in_latex = ("^", r"\textasciicircum{}") if os.name == "nt" else ("|", r"\textbar{}")
    result = cli(line, "--plugin", save(PLUGIN, "mine.py"), save(table, f"a{mark}b_c.csv"))
    assert "not the student's first attempt" in result.err
    assert "b_c.csv: diagnosis models, future split" in result.out
    assert (r"a\|b_c.csv: diagnosis models, future split" in result.out) == (mark == "|")
    assert "tracing models, student split, 152 test answers (too few to rank on)" in result.out
    assert rf"a{in_latex}b\_c.csv" in Path("out/compare.tex").read_text("utf-8")

    predictions, runs = (
        pd.read_csv("p.csv"),
        pd.read_csv("out/runs.csv").set_index(["model", "seed"]),
    )
    source = table.iloc[predictions["source_row"] - 2]
    assert (
        source[["student", "correct"]].to_numpy().tolist()
        == predictions[["student", "correct"]].to_numpy().tolist()
    )
    for cell, own in predictions.groupby(["model", "seed"]):
        assert roc_auc_score(own["correct"], own["prediction"]) == pytest.approx(
            runs["auc"][cell], abs=1e-3
        )
    diagnosed = predictions.query("model == 'rasch'")["source_row"] - 2
    assert not table.duplicated(["student", "question"])[diagnosed].any()

    differences, means = (
        pd.read_csv("out/differences.csv").set_index("model"),
        runs.groupby("model")["auc"].mean(),
    )
    assert set(differences.index) == {"mine:smoothing=40.0", "question-mean", "rasch", "logistic"}
    assert differences["difference"]["rasch"] == pytest.approx(
        means["rasch"] - means["mine"], abs=1e-5
    )


@pytest.mark.parametrize("command", ["run rasch", "compare"])
def test_one_class_or_too_few_answers_get_a_plain_message(cli, command):
    assert "every answer" in cli(command, save(answer_table().assign(correct=1)), code=2).err
    tiny = save("student,question,correct\na,q,1\nb,q,0\n")
    assert "too few answers" in cli(command, tiny, code=2).err


def test_a_model_refuses_data_past_its_limit_before_training(cli, monkeypatch):
    monkeypatch.setattr("baselines.graph.rcd.MAX_ENTRIES", 100)
    assert "past its limit" in cli("run rcd simulated", code=2).err
