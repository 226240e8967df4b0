"""What a run is, the key that it is stored under, and the job that carries it out."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib.metadata import version
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from benchmark.data.loading import is_users
from benchmark.data.log import AnswerLog
from benchmark.data.parts import TEST, VALIDATION
from benchmark.data.splits import Split
from benchmark.digests import OWN_PACKAGES, digest, module_file, source_digest
from benchmark.messages import UserError
from benchmark.models import registry
from benchmark.models.presets import Preset, find_preset
from benchmark.models.settings import config_of, model_class, resolve
from benchmark.runs.job import Job, scored_rows
from benchmark.runs.stopping import Stopping
from edugraph_core.data import Ids
from edugraph_core.protocol import UnsuitableError

TORCH_VERSION = version("torch")


def code_digest(module: str) -> str:
    """Covers the harness's fitting and, if the module is one of ours, a model's own code."""
    model = [module_file(module)] if module.partition(".")[0] in OWN_PACKAGES else []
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
    preset: Preset = field(default_factory=Preset)
    changes: Mapping[str, Any] = field(default_factory=dict)
    """Settings that the user gave on top."""
    fixed_test: bool = False
    validation_only: bool = False
    finished_trials: tuple[Mapping[int, float], ...] = ()
    device: str = "cpu"

    @property
    def entry(self) -> registry.Entry:
        return registry.entry(self.model)

    @property
    def label(self) -> str:
        return model_label(self.model, self.changes)

    @property
    def stopping(self) -> Stopping:
        """A named data set is trained as the field does it."""
        return Stopping(len(self.log)) if is_users(self.log) else Stopping()

    @cached_property
    def settings(self) -> dict[str, Any]:
        """All that differs from the defaults in the model's source."""
        preset, changes = self.preset.settings, self.changes
        if self.stopping.answers:
            preset = {**preset, **self.stopping.limits(config_of(self.model, preset))}
        if self.split.window and hasattr(config_of(self.model), "window"):
            window = max(2, self.split.window)
            if changes.get("window", window) != window:
                raise UserError("--window is the model's window too; leave out its own setting")
            changes = {**changes, "window": window}
        return resolve(self.model, preset, changes)

    @property
    def next_step(self) -> Split:
        """The horizon changes how a model is asked, and not how it is trained or split."""
        return replace(self.split, ahead=None)

    @property
    def ahead(self) -> int:
        return self.split.ahead or 1

    def with_preset(self, name: str, *, own: bool = True) -> "RunSpec":
        preset = find_preset(self.model, name, self.log, self.next_step, self.seed, own=own)
        return replace(self, preset=preset)

    def rows(self, part: int) -> Ids:
        return scored_rows(self.log.answers, self.part == part, self.entry.kind == "tracing")

    @property
    def part(self) -> Ids:
        return self._parts[0]

    @property
    def _parts(self) -> tuple[Ids, str]:
        known, how = _SPLITS.setdefault(self.log, {}), (self.next_step, self.seed, self.fixed_test)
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
        if self.ahead > 1:
            return replace(self, split=self.next_step)
        if self.entry.parent is None:
            return None
        shared = {k: v for k, v in self.settings.items() if k in self.entry.inherited}
        plain = replace(self, preset=Preset(), finished_trials=())
        parent = replace(plain, model=self.entry.parent, changes=shared)
        return parent.with_preset("fast") if self.preset.name == "fast" else parent

    @cached_property
    def source(self) -> str:
        module = str(self.entry.target).partition(":")[0]
        return digest(code_digest(module), self.entry.source)[:12]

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
            self.stopping.by_log_loss,
            self.finished_trials,
            self.device.partition(":")[0],
            TORCH_VERSION,
            self.parent and self.parent.key,
            *([self.ahead] if self.ahead > 1 else []),
        )

    def job(self) -> Job:
        log = self.log
        return Job(
            model_class(self.model),
            config_of(self.model, changes=self.settings),
            self.entry.kind == "tracing",
            log.answers,
            log.domain,
            self.part,
            self.seed,
            scored=VALIDATION if self.validation_only else TEST,
            device=self.device,
            finished_trials=self.finished_trials,
            window=self.split.window,
            ahead=self.ahead,
            new_students=self.split.support is not None,
            mastery=self.entry.mastery and self.split.support is None,
            by_log_loss=self.stopping.by_log_loss,
        )

    def check(self) -> None:
        """Raise `UnsuitableError` if the model, the data and the split do not suit each other."""
        self.entry.require_data(self.log)
        if self.split.support is not None and not self.entry.new_students:
            raise UnsuitableError("it cannot meet new students, as `list` shows")
        if (self.split.window or self.ahead > 1) and self.entry.kind != "tracing":
            raise UnsuitableError("--window and --ahead are for tracing models")
        self.job().check()

    def __str__(self) -> str:
        return f"{self.label} on {self.log.name} ({self.split}, seed {self.seed})"
