"""MLflow: a parent run for a command and a child for each run that it trains.

MLflow is imported when the first run ends. It gets settings, metrics and the published tables and
figures, and never a student's row or id. Any trouble with it costs one warning.
"""

import logging
import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock

from benchmark import files
from benchmark.messages import note
from benchmark.runs.result import Result

EXPERIMENT = "edugraph-bench"
PARAMETERS = "model", "dataset", "split", "preset", "seed", "device", "scored", "fingerprint"


def local_uri() -> str:
    return f"sqlite:///{(files.home() / 'mlflow.db').as_posix()}"


class Tracker:
    def __init__(self, name: str, enabled: bool) -> None:
        self.name, self.enabled = name, enabled
        self.uri = os.environ.get("MLFLOW_TRACKING_URI") or local_uri()
        self.client: Any = None

    def log_run(self, result: Result) -> None:
        if self.enabled:
            with self._guarded():
                if self.client is None:
                    self._connect()
                self._log_child(result)

    def log_files(self, contents: files.Files) -> None:
        if self.enabled and self.client:
            with self._guarded(), tempfile.TemporaryDirectory() as folder:
                files.write_all(Path(folder), contents)
                self.client.log_artifacts(self.parent, folder)

    def close(self, status: str) -> None:
        if self.enabled and self.client:
            with self._guarded():
                self.client.set_terminated(self.parent, status)
                if self.uri == local_uri():
                    note(f'To see the runs: mlflow ui --backend-store-uri "{self.uri}"')

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self.enabled = False
            note(f"warning: MLflow failed ({type(error).__name__}); carrying on without tracking")

    def _connect(self) -> None:
        os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"  # it starts at import
        os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
        os.environ.setdefault("MLFLOW_HTTP_REQUEST_TIMEOUT", "5")
        os.environ.setdefault("MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT", "true")
        from mlflow import MlflowClient

        logging.getLogger("mlflow").setLevel(logging.ERROR)
        files.home().mkdir(parents=True, exist_ok=True)
        on_disk = self.uri.startswith("sqlite:")  # its artifacts would go to the current folder
        artifacts = (files.home() / "mlflow-artifacts").as_uri() if on_disk else None
        with FileLock(files.home() / "mlflow.lock"):  # two processes may not both create the store
            client = MlflowClient(self.uri)
            found = client.get_experiment_by_name(EXPERIMENT)
            self.experiment = (
                found.experiment_id if found else client.create_experiment(EXPERIMENT, artifacts)
            )
        self.parent = client.create_run(self.experiment, run_name=self.name).info.run_id
        self.client = client

    def _log_child(self, result: Result) -> None:
        from mlflow.entities import Metric, Param

        row, summary, now = result.row(), result.summary, int(time.time() * 1000)
        tags = {"mlflow.parentRunId": self.parent}
        run = self.client.create_run(self.experiment, tags=tags, run_name=str(result.spec))
        parameters = summary.get("settings", {}) | {name: row[name] for name in PARAMETERS}
        finals = {name: x for name, x in row.items() if isinstance(x, float) or name == "epochs"}
        curves = {"training_loss": summary.get("losses"), "validation_score": summary.get("scores")}
        metrics = [Metric(name, x, now, 0) for name, x in finals.items()] + [
            Metric(name, x, now, epoch)
            for name, curve in curves.items()
            for epoch, x in enumerate(curve or (), 1)
        ]
        params = [Param(name, str(value)) for name, value in parameters.items()]
        self.client.log_batch(run.info.run_id, metrics, params)
        self.client.set_terminated(run.info.run_id, "FAILED" if result.error else "FINISHED")
