"""The standard splits and tables, on made-up files in their layouts."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

import benchmark
from benchmark import files
from benchmark.data import standard_splits
from benchmark.data.parts import TEST, VALIDATION
from benchmark.data.simulated import simulate
from benchmark.data.splits import Split

from support.files import answer_table, save


def test_pykt_gives_one_step_for_an_answer_and_a_fold_for_each_seed():
    head = "fold,uid,questions,concepts,responses,is_repeat\n"
    train = save(
        head + '0,7,"5,5,6","1,2,1","1,1,0","0,1,0"\n1,3,"6,6","1,1","0,1","0,0"\n', "a.csv"
    )
    log = standard_splits.read_pykt(train, save(head + '-1,9,"6","1","1","0"\n', "b.csv"))
    assert log.frame()[["student", "question", "correct"]].to_numpy().tolist() == [
        ["3", "6", 0], ["3", "6", 1], ["7", "5", 1], ["7", "6", 0], ["9", "6", 1],
    ]  # fmt: skip
    assert log.links().to_numpy().tolist() == [["5", "1"], ["5", "2"], ["6", "1"]]
    parts = [Split("given").parts(log, seed).tolist() for seed in (0, 1)]
    assert parts == [[0, 0, 1, 1, 2], [1, 1, 0, 0, 2]]


def test_pykt_without_questions_takes_each_skill_for_one():
    head = "fold,uid,concepts,responses\n"
    both = save(head + '0,1,"4,4,2","0,1,1"\n', "a.csv"), save(head + '-1,2,"2,2","0,1"\n', "b.csv")
    log = standard_splits.read_pykt(*both)
    assert (log.has_questions, log.question_ids, log.answers.question.tolist()) == (
        False, ["2", "4"], [1, 1, 0, 0, 0],
    )  # fmt: skip


def test_statics_keeps_its_order_and_junyi_makes_each_question_a_skill():
    head = "user_id\titem_id\ttimestamp\tcorrect\tskill_id\n"
    train, test = (
        save(head + "0\t9\t0\t1\t1\n0\t2\t0\t0\t1\n", "a.csv"),
        save(head + "4\t2\t0\t1\t1\n", "b.csv"),
    )
    log = standard_splits.read_statics(train, test)
    assert (log.frame()["question"].tolist(), log.part.tolist()) == (["9", "2", "2"], [0, 0, 2])
    assert (log.skill_names, standard_splits.questions_as_skills(log).skill_names) == (
        ["1"],
        ["2", "9"],
    )
    head = "user_id,exer_id,score\n"
    log = standard_splits.read_junyi(
        save(head + "0,8,1\n", "a.csv"), save(head + "0,3,0\n", "b.csv")
    )
    assert (log.links().to_numpy().tolist(), log.part.tolist()) == (
        [["3", "3"], ["8", "8"]],
        [2, 0],
    )


def test_a_users_column_named_fold_is_no_ready_made_split():
    assert benchmark.load(answer_table().assign(fold=1)).fold is None


@pytest.fixture
def log(monkeypatch):
    """Students 0 and 99 are twins, on either side of the split. So are 97 and 98, on the same."""
    log = simulate(100, 200, 3, 200).log
    student, answers = log.answers.student, log.answers
    for column in (answers.question, answers.correct):
        for copy, first in ((99, 0), (98, 97)):
            column[student == copy] = column[student == first]
    log = replace(log, part=(student >= 80) * TEST, fold=np.where(student < 80, student % 5, -1))
    monkeypatch.setattr(
        "benchmark.studies.selection.load_dataset", lambda name: replace(log, name=name)
    )
    monkeypatch.setattr(files, "RECORD", Path("project/results").absolute())
    monkeypatch.setattr(files, "IN_CHECKOUT", True)
    return log


def test_the_table_stands_beside_the_published_figures_and_is_checked(cli, log):
    chosen = "--models dkt,pfa --datasets assist2009-pykt --no-tracking"
    shown = cli(f"standard {chosen} --seeds 0,1 --record").out
    assert "(2 of 5 seeds)" in shown
    assert "leaves out the 1 test students" in shown
    runs, table = (pd.read_csv(files.RECORD / f"standard{end}.csv") for end in ("-runs", ""))
    assert (set(runs["window"]), set(runs["split"])) == ({200}, {"given"})
    assert list(table) == [
        "model",
        "dataset",
        "metric",
        "mean",
        "std",
        "seeds",
        "published",
        "delta",
    ]
    area = runs["auc"][runs["model"] == "dkt"]
    cell = table.set_index(["model", "metric"]).loc["dkt", "auc"]
    expected = area.mean(), area.std(), 2, 0.7541, area.mean() - 0.7541
    assert tuple(cell.iloc[1:]) == pytest.approx(expected, abs=1e-5)
    assert cli(f"standard {chosen} --recorded").out == shown
    assert "Retrained 2 recorded runs: 0 differences" in cli(f"check --results {files.RECORD}").out


def test_twins_in_training_are_left_out_of_a_second_figure(cli, log):
    cli("standard --models pfa --datasets assist2009-pykt --seeds 3 --no-tracking --out out")
    assert set(log.answers.student[Split("given").parts(log, 3) == VALIDATION] % 5) == {3}
    found = benchmark.compare(log, models=["pfa"], seeds=[3], window=200, as_is=True).predictions()
    kept = found[(found["model"] == "pfa") & (found["student"] != log.student_ids[99])]
    area = pd.read_csv("out/numbers/without-twins.csv")["auc"].item()
    assert area == pytest.approx(roc_auc_score(kept["correct"], kept["prediction"]), abs=1e-4)


def test_a_new_model_trains_alone_and_is_ranked_among_the_recorded_rows(cli, log):
    common = "standard --datasets assist2009-pykt --no-tracking --out out --seeds"
    cli(f"{common} 0,1,2 --models pfa,bkt --record")
    plugin = "import benchmark\nfrom baselines.tracing.best_lr import BestLR\n"
    save(
        plugin + "class Mine(BestLR): ...\nbenchmark.register('mine', Mine, kind='tracing')", "m.py"
    )
    shown = cli(f"{common} 0,1,2 --models mine --plugin m.py").out
    new, recorded = (pd.read_csv(Path(x, "standard-runs.csv")) for x in ("out", files.RECORD))
    assert set(new["model"]) == {"mine"}
    areas = pd.concat([new, recorded]).pivot_table("auc", "seed", "model")
    rows = pd.read_csv("out/standard.csv").query("metric == 'auc'").set_index("model")
    assert rows["mean"].to_dict() == pytest.approx(areas.mean().to_dict(), abs=1e-5)
    assert rows["mean"].is_monotonic_decreasing
    assert rows.loc["mine", ["source", "preset", "trials"]].tolist() == ["trained", "paper", 0]
    assert re.search(r"\| mine .*\| 1 +\| trained", shown)
    assert "ours" not in shown.lower()
    paired = pd.read_csv("out/standard-differences.csv").set_index("model")
    for model in ("pfa", "bkt"):
        test = stats.ttest_rel(areas[model], areas["mine"])
        expected = *test.confidence_interval(1 - 0.05 / 2), 2 * test.pvalue
        assert tuple(paired.loc[model, ["low", "high", "p"]]) == pytest.approx(expected)

    cli(f"{common} 1 --models mine --plugin m.py")
    assert pd.read_csv("out/standard-differences.csv")["p"].isna().tolist() == [True, True]
    recorded.assign(fingerprint="other").to_csv(files.RECORD / "standard-runs.csv", index=False)
    again = cli(f"{common} 1 --models mine --plugin m.py")
    assert "of other data" in again.err
    assert "PFA" not in again.out
