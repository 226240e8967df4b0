"""The run store: a cache with one safetensors file for each finished run."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file, save

from benchmark import files
from benchmark.messages import note
from benchmark.runs.fitting import Outcome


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
        rows, chance = arrays.pop("/rows"), arrays.pop("/chance")
        return Outcome(self.summary(key) or {}, rows, chance, arrays)

    def put(self, key: str, outcome: Outcome) -> None:
        warned = bool(self.unsaved)
        self.unsaved[key] = outcome
        try:
            for waiting, run in list(self.unsaved.items()):
                arrays = {"/rows": run.rows, "/chance": run.chance, **run.weights}
                arrays = {name: np.asarray(array, order="C") for name, array in arrays.items()}
                files.write(self.path(waiting), save(arrays, {"summary": json.dumps(run.summary)}))
                del self.unsaved[waiting]
        except OSError as error:
            if not warned:
                note(
                    f"warning: cannot write to {self.folder} ({error.strerror}). Finished runs are "
                    "kept in memory, and stored when there is room."
                )
