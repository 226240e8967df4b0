"""Tables, the record and `check`, on a record made from made-up data."""

from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

from baselines.psychometric.irt import IRT, IRTConfig
from benchmark import files
from benchmark.csv_files import csv_text
from benchmark.data.datasets import load_dataset
from benchmark.data.simulated import simulate
from benchmark.models import registry
from benchmark.reports.table import Table
from benchmark.studies.record import Record, summarise
from edugraph_core.diagnosis import Pairs

from support.files import save

CHOSEN = "--no-tracking --models irt --datasets assist0910"


@pytest.fixture
def record(cli, monkeypatch):
    """A project folder whose record holds two seeds of IRT."""
    log = simulate(80, 20, 2, 20).log
    monkeypatch.setattr(
        "benchmark.studies.selection.load_dataset",
        lambda name: replace(log, name=name, files="a.zip"),
    )
    monkeypatch.setattr(files, "RECORD", Path("project/results").absolute())
    monkeypatch.setattr(files, "IN_CHECKOUT", True)
    quick = replace(registry.MODELS["irt"], settings={"lr": 0.05, "epochs": 3, "init_std": 0.01})
    monkeypatch.setitem(registry.MODELS, "irt", quick)
    files.write(Path("project/README.md"), "IRT: <!--= auc irt assist0910 random -->?<!--/-->.\n")
    cli(f"table2 {CHOSEN} --seeds 0,1 --record")
    return files.RECORD


def check(cli, record, code, extra=""):
    return cli(f"check --results {record} {extra}", code=code).out


def test_a_table_is_a_pure_function_of_the_record(cli, record):
    runs, table = pd.read_csv(record / "runs.csv"), pd.read_csv(record / "table2.csv")
    assert list(table) == ["model", "dataset", "metric", "mean", "std", "seeds", "paper", "delta"]
    cell = table.query("model == 'irt' and dataset == 'assist0910' and metric == 'auc'").iloc[0]
    expected = runs["auc"].mean(), runs["auc"].std(), 2, 0.681, runs["auc"].mean() - 0.681
    assert tuple(cell.iloc[3:]) == pytest.approx(expected, abs=1e-5)
    shown = cli("table2 --recorded").out
    assert shown == (record / "table2.md").read_text("utf-8")
    assert "(2 of 5 seeds)" in shown
    assert f"-->{runs['auc'].mean():.3f}<!--" in Path("project/README.md").read_text("utf-8")


def test_only_record_changes_the_record_and_it_merges_run_by_run(cli, record):
    before = (record / "runs.csv").read_text("utf-8")
    result = cli(f"table2 {CHOSEN} --seeds 1,2")
    assert (
        "1 of 2 runs are in the record's runs.csv; the largest difference in AUC is 0.0000"
        in result.err
    )
    assert (record / "runs.csv").read_text("utf-8") == before
    cli(f"table2 {CHOSEN} --out {record}", code=2)
    cli(f"table2 {CHOSEN} --seeds 1,2 --record")
    assert (record / "runs.csv").read_text("utf-8").startswith(before)
    assert pd.read_csv(record / "runs.csv")["seed"].tolist() == [0, 1, 2]


def test_reproduce_does_not_replace_someones_readme(cli, record):
    assert "not ours" in cli("reproduce --recorded --out project", code=2).err


def test_check_retrains_and_passes(cli, record):
    assert "Retrained 1 recorded runs: 0 differences" in check(cli, record, 0)
    assert cli(f"check --all --results {record}").err.count("test AUC") == 2


def test_a_changed_record_trips_check(cli, record):
    runs = Record(record)["runs.csv"]
    was = runs.loc[0, "auc"]
    runs.loc[0, "auc"] += 0.004
    save(csv_text(runs), record / "runs.csv")
    cell = "irt on assist0910 (random, paper, seed 0)"
    expected = f"{cell}: auc was {was + 0.004:.4f} and is {was:.4f}; the tolerance is"
    assert expected in check(cli, record, 1)


@pytest.fixture
def long_record(record):
    """By the record, each of a run's three epochs took half a second."""
    save(csv_text(Record(record)["runs.csv"].assign(seconds=1.5)), record / "runs.csv")
    return record


def test_the_quick_check_trains_the_recorded_first_epochs(cli, long_record, monkeypatch):
    assert "irt on" in cli(f"check --quick --results {long_record}").err
    check(cli, long_record, 0, "--record")
    short = Record(long_record)["numbers/first-epochs.csv"]
    with monkeypatch.context() as patch:
        patch.setitem(registry.MODELS["irt"].settings, "epochs", 2)
        cli(f"table2 {CHOSEN} --seeds 0 --out two")
    plain = pd.read_csv("two/runs.csv")
    assert short[["first_epochs", "auc"]].to_numpy().tolist() == [[2, plain["auc"].item()]]
    assert "irt:epochs=2 on" in cli(f"check --quick --results {long_record}").err
    save(csv_text(short.assign(auc=short["auc"] + 0.004)), long_record / "numbers/first-epochs.csv")
    assert "FAIL irt:epochs=2 on assist0910" in check(cli, long_record, 1, "--quick")
    check(cli, long_record, 0)


def test_question_ids_shifted_by_one_trip_check(cli, long_record, monkeypatch):
    check(cli, long_record, 0, "--record")
    before = (long_record / "numbers/first-epochs.csv").read_bytes()
    forward = IRT.forward

    def shifted(model, pairs):
        return forward(model, Pairs(pairs.student, (pairs.question + (not model.training)) % 20))

    monkeypatch.setattr(IRT, "forward", shifted)
    for option in ("", "--record", "--quick"):
        assert "auc was" in check(cli, long_record, 1, option)
    check(cli, long_record, 2, "--record --quick")
    assert (long_record / "numbers/first-epochs.csv").read_bytes() == before


@pytest.mark.parametrize("page", ["results/table2.md", "results/table2.csv", "README.md"])
def test_an_edited_table_or_quote_trips_check(cli, record, page):
    path = record.parent / page
    save(path.read_text("utf-8").replace("0.", "1.", 1), path)
    assert f"{path.name} differs" in check(cli, record, 1)


def test_a_changed_preset_trips_check(cli, record, monkeypatch):
    monkeypatch.setattr(IRT, "Config", lambda **settings: IRTConfig(patience=6, **settings))
    assert "patience was 5 and is 6" in check(cli, record, 1)


def test_changed_or_missing_data_fails_check(cli, record, monkeypatch):
    other = simulate(80, 20, 2, 20, seed=1).log
    monkeypatch.setattr(
        "benchmark.studies.selection.load_dataset",
        lambda name: replace(other, name=name, files="a.zip"),
    )
    assert "the data was" in check(cli, record, 1)
    monkeypatch.setattr("benchmark.studies.selection.load_dataset", load_dataset)
    assert "assist0910 is missing" in cli(f"check --results {record}", code=2).err


def test_a_log_that_differs_by_its_source_alone_is_no_regression(cli, long_record, monkeypatch):
    record = long_record
    assert pd.read_csv(record / "sources.csv")["files"].tolist() == ["a.zip"]
    log = simulate(80, 20, 2, 20).log
    log.answers.correct[:8] = 1 - log.answers.correct[:8]
    monkeypatch.setattr(
        "benchmark.studies.selection.load_dataset",
        lambda name: replace(log, name=name, files="extract.csv"),
    )
    said = cli(f"check --results {record}").err
    assert "recorded from a.zip, and is now read from extract.csv" in said
    assert "another log than the record's" in cli(f"check --record --results {record}", code=2).err
    assert not (record / "numbers/first-epochs.csv").exists()


def test_a_cell_with_a_failed_run_has_no_mean():
    cell = {"model": "m", "dataset": "d", "split": "s", "preset": "p"}
    runs = pd.DataFrame([cell | {"auc": 0.7, "error": ""}, cell | {"auc": None, "error": "died"}])
    (row,) = summarise(runs, ["auc"]).itertuples()
    assert (pd.isna(row.mean), row.failed) == (True, 1)


def test_text_stays_text_in_every_format():
    table = Table(["name"], [["<script>"], ["a|b"], [r"\input{x} 5%"], ["two\nlines"]])
    assert [line.strip("| ") for line in table.markdown().splitlines()[2:]] == [
        r"\<script\>", r"a\|b", r"\\input{x} 5%", r"two\\nlines",
    ]  # fmt: skip
    assert r"\textbackslash{}input\{x\} 5\%" in table.latex("caption")
    names = pd.DataFrame({"name": ["=1+1", "@x", "-2+3", "'=1+1", "-7", "plain"], "value": -1.5})
    cells = [line.split(",")[0] for line in csv_text(names).splitlines()[1:]]
    assert cells == ["'=1+1", "'@x", "'-2+3", "''=1+1", "-7", "plain"]


def test_fast_tables_say_so_and_never_enter_the_record(cli, record):
    assert "the `fast` preset, whose" in cli(f"table2 {CHOSEN} --seeds 0 --preset fast --out a").out
    (run,) = pd.read_csv("a/runs.csv").itertuples()
    assert (run.preset, run.test_set, '"batch_size": 256' in run.settings) == (
        "fast",
        "redrawn",
        False,
    )
    assert "no runs of the fast" in cli(f"table2 {CHOSEN} --preset fast --record", code=2).err
    assert "no fast preset" in cli("audit --preset fast", code=2).err
