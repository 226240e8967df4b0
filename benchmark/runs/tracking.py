"""MLflow: a parent run for a command and a child for each run that it trains.

MLflow is imported when the first run ends. It gets settings, metrics and the published tables and
figures, and never a student's row or id. A run that it misses waits on disk for a command's end.
"""

import json
import logging
import os
import re
import tempfile
import time
import uuid
from collections.abc import Callable
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock

from benchmark import files
from benchmark.digests import digest
from benchmark.messages import note
from benchmark.runs.result import Result

EXPERIMENT = "edugraph-bench"
PARAMETERS = "model", "dataset", "split", "preset", "seed", "device", "scored", "fingerprint"
DEFAULTS = {
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "2",
    "MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR": "1",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "15",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
}
"""MLflow's own retries, which by default go on for minutes. Once they fail, it is left alone
until the command ends."""

Entry = dict[str, Any]


def local_uri() -> str:
    return f"sqlite:///{(files.home() / 'mlflow.db').as_posix()}"


class Tracker:
    def __init__(self, name: str, enabled: bool) -> None:
        self.name, self.enabled = name, enabled
        self.uri = os.environ.get("MLFLOW_TRACKING_URI") or local_uri()
        self.missed = files.home() / "mlflow-missed" / digest(self.uri)
        self.client: Any = None
        self.parent = ""
        self.contents: dict[str, str | bytes] = {}
        self.failed = False

    def log_run(self, result: Result) -> None:
        if not self.enabled:
            return
        entry = _entry(result)
        if self.failed or not self._tried(lambda: self._send(entry)):
            with suppress(OSError):
                entry["parent"] = self.parent
                files.write(self.missed / f"{uuid.uuid4().hex}.json", json.dumps(entry))

    def log_files(self, contents: files.Files) -> None:
        self.contents |= contents

    def close(self, status: str) -> None:
        if not self.enabled or not (self.client or self._waiting()):
            return
        if self._tried(lambda: self._finish(status)) and self.uri == local_uri():
            note(f'To see the runs: mlflow ui --backend-store-uri "{self.uri}"')
        if waiting := len(self._waiting()):
            note(f"{waiting} runs wait in {self.missed}; the next command gives them to MLflow")

    def _tried(self, action: Callable[[], None]) -> bool:
        try:
            action()
        except Exception as error:
            if not self.failed:
                cause = re.sub(r"//[^/\s]*@", "//", " ".join(str(error).split()))  # no password
                note(
                    f"warning: MLflow failed ({type(error).__name__}: {cause[:600]}); training "
                    "goes on, and its runs are logged when MLflow is back"
                )
            self.failed = True
            return False
        return True

    def _finish(self, status: str) -> None:
        self._connect()
        with tempfile.TemporaryDirectory() as folder:
            files.write_all(Path(folder), self.contents)
            if self.contents:
                self.client.log_artifacts(self.parent, folder)
        self.client.set_terminated(self.parent, status)
        if self._waiting():
            self._send_missed()

    def _waiting(self) -> list[Path]:
        return sorted(self.missed.glob("*.json"))

    def _send_missed(self) -> None:
        with FileLock(files.home() / "mlflow.lock"):  # or two commands would each send them
            for path in self._waiting():
                entry = json.loads(path.read_text("utf-8"))
                try:
                    self._send(entry)
                except Exception:
                    files.write(path, json.dumps(entry))  # it may have its run's id by now
                    raise
                path.unlink()

    def _connect(self) -> None:
        if self.client:
            return
        os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"  # it starts at import
        for name, value in DEFAULTS.items():
            os.environ.setdefault(name, value)
        from mlflow import MlflowClient

        logging.getLogger("mlflow").setLevel(logging.ERROR)
        logging.getLogger("urllib3").setLevel(logging.ERROR)
        on_disk = self.uri.startswith("sqlite:")  # its artifacts would go to the current folder
        artifacts = (files.home() / "mlflow-artifacts").as_uri() if on_disk else None
        # Two processes may not both create the store.
        with FileLock(files.home() / "mlflow.lock") if on_disk else nullcontext():
            client = MlflowClient(self.uri)
            found = client.get_experiment_by_name(EXPERIMENT)
            self.experiment = (
                found.experiment_id if found else client.create_experiment(EXPERIMENT, artifacts)
            )
        self.parent = client.create_run(self.experiment, run_name=self.name).info.run_id
        self.client = client

    def _send(self, entry: Entry) -> None:
        """Sent again after a failure, an entry completes the run that it began."""
        self._connect()
        from mlflow.entities import Metric, Param

        if "id" not in entry:
            tags = {"mlflow.parentRunId": entry.get("parent") or self.parent}
            run = self.client.create_run(self.experiment, tags=tags, run_name=entry["name"])
            entry["id"] = run.info.run_id
        metrics = [Metric(name, x, entry["time"], step) for name, x, step in entry["metrics"]]
        params = [Param(name, value) for name, value in entry["parameters"].items()]
        self.client.log_batch(entry["id"], metrics, params)
        self.client.set_terminated(entry["id"], entry["status"])


def _entry(result: Result) -> Entry:
    row, summary = result.row(), result.summary
    parameters = summary.get("settings", {}) | {name: row[name] for name in PARAMETERS}
    parameters |= {f"split_{k}": v for k, v in result.spec.split.options.items() if v is not None}
    finals = [(name, x, 0) for name, x in row.items() if isinstance(x, float) or name == "epochs"]
    curves = {"training_loss": summary.get("losses"), "validation_score": summary.get("scores")}
    return {
        "name": str(result.spec),
        "status": "FAILED" if result.error else "FINISHED",
        "time": int(time.time() * 1000),
        "parameters": {name: str(value) for name, value in parameters.items()},
        "metrics": finals
        + [(name, x, n) for name, curve in curves.items() for n, x in enumerate(curve or (), 1)],
    }
