"""What a run is, the key that it is stored under, and the job that carries it out."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from benchmark import files
from benchmark.data.catalog import PRESETS
from benchmark.data.log import AnswerLog
from benchmark.data.parts import TEST, VALIDATION
from benchmark.data.splits import Split
from benchmark.digests import digest, module_file, source_digest
from benchmark.messages import UserError, choose
from benchmark.models import registry
from benchmark.models.fast import FAST
from benchmark.models.presets import Preset, own_preset, scaled_to, shipped_preset
from benchmark.runs.job import Job
from edugraph_core.data import Ids
from edugraph_core.protocol import UnsuitableError

TORCH_VERSION = version("torch")


def code_digest(target: str | type) -> str:
    """Covers the harness's fitting, and a built-in model's own code."""
    model = [module_file(target.partition(":")[0])] if isinstance(target, str) else []
    return source_digest(module_file("benchmark.runs.fitting"), *model)


def model_label(model: str, changes: Mapping[str, Any]) -> str:
    """The model's name with any changes, in the form that `--models` takes."""
    return ":".join([model, *(f"{k}={v}" for k, v in sorted(changes.items()))])


_SPLITS: WeakKeyDictionary[AnswerLog, dict[object, tuple[Ids, str]]] = WeakKeyDictionary()
"""Each row's part, and their digest, for each way in which a log has been split."""


@dataclass(frozen=True, eq=False)
class RunSpec:
    model: str
    log: AnswerLog
    split: Split
    seed: int
    preset: str = "paper"
    tuned: Mapping[str, Any] = field(default_factory=dict)
    """The preset's settings, where it is not `paper`."""
    trials: int = 0
    """The tuning budget behind them."""
    changes: Mapping[str, Any] = field(default_factory=dict)
    """Settings that the user gave on top."""
    fixed_test: bool = False
    validation_only: bool = False
    prune_below: tuple[float, ...] = ()
    device: str = "cpu"

    @property
    def entry(self) -> registry.Entry:
        return registry.entry(self.model)

    @property
    def label(self) -> str:
        return model_label(self.model, self.changes)

    @property
    def settings(self) -> dict[str, Any]:
        """All that differs from the defaults in the model's source."""
        return {**self.tuned, **self.entry.settings, **self.changes}

    def with_preset(
        self, preset: str, *, own: bool = True, record: Path | None = None
    ) -> "RunSpec":
        """`tuned` is the user's result for this model, data and split, or the nearest shipped one.

        A model with no `fast` settings takes `tuned`, and one without those keeps `paper`. Its row
        says so.
        """
        if choose(preset, PRESETS, "preset") == "paper":
            return self
        if preset == "fast" and self.model in FAST:
            quick = Preset(FAST[self.model], 0)
            quick = scaled_to(self.log, self.model, quick) or quick
            return replace(self, preset="fast", tuned=quick.settings)
        found = own_preset(self.model, self.log, self.split, self.seed) if own else None
        found = found or scaled_to(
            self.log,
            self.model,
            shipped_preset(
                self.model, self.split.name, self.log.fingerprint, record or files.RECORD
            ),
        )
        if found is None:
            return self
        return replace(self, preset="tuned", tuned=found.settings, trials=found.trials)

    @property
    def _parts(self) -> tuple[Ids, str]:
        known, how = _SPLITS.setdefault(self.log, {}), (self.split, self.seed, self.fixed_test)
        if how not in known:
            try:
                part = self.split.parts(self.log, self.seed, fixed_test=self.fixed_test)
            except UnsuitableError as error:
                raise UserError(f"cannot split {self.log.name}: {error}") from error
            part = part.astype(np.int8)
            known[how] = part, hashlib.sha256(part.data).hexdigest()
        return known[how]

    @cached_property
    def parent(self) -> "RunSpec | None":
        if self.entry.parent is None:
            return None
        shared = {k: v for k, v in self.settings.items() if k in self.entry.inherited}
        plain = replace(self, preset="paper", tuned={}, trials=0, prune_below=())
        parent = replace(plain, model=self.entry.parent, changes=shared)
        return parent.with_preset("fast") if self.preset == "fast" else parent

    @cached_property
    def source(self) -> str:
        return digest(code_digest(self.entry.target), self.entry.source)[:12]

    @cached_property
    def key(self) -> str:
        target = self.entry.target
        return digest(
            target if isinstance(target, str) else target.__qualname__,
            self.entry.kind,
            self.source,
            self.settings,
            self.log.fingerprint,
            self.log.timestamps_digest,
            self._parts[1],
            self.split.window,
            self.split.support is not None,
            self.entry.mastery,
            self.seed,
            self.validation_only,
            self.prune_below,
            self.device.partition(":")[0],
            TORCH_VERSION,
            self.parent and self.parent.key,
        )

    def job(self) -> Job:
        log = self.log
        return Job(
            self.entry.target,
            self.settings,
            self.entry.kind == "tracing",
            log.answers,
            log.domain,
            self._parts[0],
            self.seed,
            scored=VALIDATION if self.validation_only else TEST,
            device=self.device,
            prune_below=self.prune_below,
            window=self.split.window,
            new_students=self.split.support is not None,
            mastery=self.entry.mastery and self.split.support is None,
        )

    def check(self) -> None:
        """Raise `UnsuitableError` if the model, the data and the split do not suit each other."""
        self.entry.require_data(self.log)
        if self.split.support is not None and not self.entry.new_students:
            raise UnsuitableError("it cannot meet new students, as `list` shows")
        if self.split.window and self.entry.kind != "tracing":
            raise UnsuitableError("--window is for tracing models")
        self.job().check()

    def __str__(self) -> str:
        return f"{self.label} on {self.log.name} ({self.split}, seed {self.seed})"
