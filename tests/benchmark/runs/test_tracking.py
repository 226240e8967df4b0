from pathlib import Path

import pytest
from mlflow import MlflowClient

from benchmark.runs.tracking import EXPERIMENT, local_uri


@pytest.mark.parametrize(("failures", "waits"), [(1, False), (99, True)])
def test_missed_runs_are_logged_once_by_this_command_or_the_next(cli, monkeypatch, failures, waits):
    real, calls = MlflowClient.log_batch, iter(range(99))

    def down_at_first(*arguments):
        if next(calls) < failures:
            raise ConnectionError("http://user:secret@127.0.0.1 is down")
        real(*arguments)

    with monkeypatch.context() as outage:
        outage.setattr(MlflowClient, "log_batch", down_at_first)
        said = cli("run rasch simulated --seeds 0,1").err
    assert (said.count("warning"), "secret" in said, "2 runs wait" in said) == (1, False, waits)
    cli("run question-mean simulated --seeds 0")

    client = MlflowClient(local_uri())
    runs = client.search_runs([client.get_experiment_by_name(EXPERIMENT).experiment_id])
    children = [run.data.params for run in runs if "mlflow.parentRunId" in run.data.tags]
    assert sorted((child["model"], child["seed"]) for child in children) == [
        ("question-mean", "0"),
        ("rasch", "0"),
        ("rasch", "1"),
    ]
    assert not list(Path("home/mlflow-missed").glob("*/*"))
