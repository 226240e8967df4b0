"""Consoles, read-only installations, slow work, and an MLflow server that comes and goes."""

import os
import subprocess
import sys
import time

from mlflow import MlflowClient

from benchmark import progress
from benchmark.runs.tracking import local_uri

from support.files import PLUGIN, save


def python(*arguments, **environment):
    done = subprocess.run(
        [sys.executable, *arguments], env=os.environ | environment, capture_output=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_a_console_that_cannot_print_a_character():
    shown = python("-m", "benchmark", "table3", "--recorded", PYTHONIOENCODING="ascii")
    assert rb"\xb1" in shown


def test_compiled_loops_run_where_numba_has_nowhere_to_write():
    code = (
        "import numpy as np; from edugraph_core.graphs.compiled import row_starts; "
        "print(row_starts(np.array([0, 2, 5]), np.array([1])))"
    )
    assert b"[0 3]" in python("-c", code, NUMBA_CACHE_LOCATOR_CLASSES="IPythonCacheLocator")


def test_slow_work_says_what_it_is(monkeypatch, capsys):
    monkeypatch.setattr(progress, "FIRST_SECONDS", 0)
    said, deadline = "", time.monotonic() + 30
    with progress.working("outer"), progress.working("reading"):
        while not said and time.monotonic() < deadline:
            time.sleep(0.05)
            said = capsys.readouterr().err
    assert said.startswith("reading ... ")


def test_runs_that_mlflow_missed_are_logged_once_at_the_next_chance(cli, monkeypatch):
    def away(*_):
        raise ConnectionError("cannot reach http://me:secret@127.0.0.1")

    line = f"run mine simulated --plugin {save(PLUGIN, 'mine.py')} --seeds 0,1,2"
    with monkeypatch.context() as outage:
        outage.setattr(MlflowClient, "log_batch", away)
        said = cli(line).err
    assert "ConnectionError: cannot reach http://127.0.0.1" in said
    cli(line)  # trains nothing
    cli(line)
    client = MlflowClient(local_uri())
    runs = client.search_runs([client.get_experiment_by_name("edugraph-bench").experiment_id])
    children = [run for run in runs if "mlflow.parentRunId" in run.data.tags]
    assert sorted(run.data.params["seed"] for run in children) == ["0", "1", "2"]
    assert {run.info.status for run in runs} == {"FINISHED"}
