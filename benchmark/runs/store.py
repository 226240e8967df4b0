"""The run store: a cache with one safetensors file for each finished run."""

import errno
import json
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file, save

from benchmark import files
from benchmark.messages import note
from benchmark.runs.fitting import Outcome

RETRY_SECONDS = 2
Metrics = dict[str, float]


class Store:
    def __init__(self) -> None:
        self.folder = files.home() / "runs"
        self.unsaved: dict[str, Outcome] = {}
        """Runs that the disk would not take. They are served from memory, and tried again."""

    def path(self, key: str) -> Path:
        return self.folder / f"{key}.safetensors"

    def summary(self, key: str) -> dict[str, Any] | None:
        """None if the run is absent or its file is damaged."""
        try:
            with safe_open(self.path(key), "numpy") as file:
                return json.loads(file.metadata()["summary"])
        except (OSError, SafetensorError):
            return None

    def outcome(self, key: str) -> Outcome:
        if key in self.unsaved:
            return self.unsaved[key]
        arrays = load_file(self.path(key))
        rows, chance, mastery = (arrays.pop(name) for name in ("/rows", "/chance", "/mastery"))
        return Outcome(self.summary(key) or {}, rows, chance, mastery, arrays)

    def predictions(self, key: str) -> tuple[np.ndarray, np.ndarray]:
        """The rows and their chances, without reading the weights."""
        if key in self.unsaved:
            return self.unsaved[key].rows, self.unsaved[key].chance
        with safe_open(self.path(key), "numpy") as file:
            return file.get_tensor("/rows"), file.get_tensor("/chance")

    def metrics(self, key: str, scorer: str, score: Callable[[], Metrics]) -> Metrics:
        """What `score` gives, remembered for as long as the run and the scorer's code stand."""
        path, stamp = self._metrics_path(key), {"scorer": scorer}
        with suppress(OSError, ValueError):
            known = json.loads(path.read_text("utf-8"))
            if known.pop("scorer") == scorer and key not in self.unsaved:
                return known
        found = score()
        if key not in self.unsaved:
            with suppress(OSError):
                files.write(path, json.dumps(stamp | found))
        return found

    def _metrics_path(self, key: str) -> Path:
        return self.folder.with_name("metrics") / f"{key}.json"

    def put(self, key: str, outcome: Outcome) -> None:
        with suppress(OSError):
            self._metrics_path(key).unlink()
        warned = bool(self.unsaved)
        self.unsaved[key] = outcome
        if (error := self._save()) and not warned:
            note(
                f"warning: cannot write to {self.folder} ({error.strerror}). Finished runs are "
                "kept in memory, and stored when there is room."
            )

    def close(self, *, wait: bool) -> None:
        """The last chance for runs in memory. With `wait`, it lasts as long as the disk is full."""
        if _no_room(self._save()) and wait:
            note(
                f"Waiting for room in {self.folder} for {len(self.unsaved)} runs; Ctrl-C gives up."
            )
            while _no_room(self._save()):
                time.sleep(RETRY_SECONDS)
        if self.unsaved:
            note(f"warning: {len(self.unsaved)} runs could not be stored, and will train again")

    def _save(self) -> OSError | None:
        for key, run in list(self.unsaved.items()):
            arrays = {
                "/rows": run.rows,
                "/chance": run.chance,
                "/mastery": run.mastery,
                **run.weights,
            }
            arrays = {name: np.asarray(array, order="C") for name, array in arrays.items()}
            try:
                files.write(self.path(key), save(arrays, {"summary": json.dumps(run.summary)}))
            except OSError as error:
                return error
            del self.unsaved[key]
        return None


def _no_room(error: OSError | None) -> bool:
    return error is not None and error.errno in (errno.ENOSPC, errno.EDQUOT)
