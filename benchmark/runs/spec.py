"""What a run is, the key that it is stored under, and the job that carries it out."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib.metadata import version
from typing import Any

from benchmark import registry
from benchmark.data.log import AnswerLog
from benchmark.data.splits import TEST, VALIDATION, split_rows
from benchmark.digests import digest, module_file, source_digest
from benchmark.runs.job import Job

TORCH_VERSION = version("torch")


def code_digest(target: str | type) -> str:
    """Covers the trainer, the splits and the scorer, and a built-in model's own code."""
    model = [module_file(target.partition(":")[0])] if isinstance(target, str) else []
    return source_digest(module_file("benchmark.runs.fitting"), *model)


def model_label(model: str, changes: Mapping[str, Any]) -> str:
    """The model's name with any changes, in the form that `--models` takes."""
    return ":".join([model, *(f"{k}={v}" for k, v in sorted(changes.items()))])


@dataclass(frozen=True, eq=False)
class RunSpec:
    model: str
    log: AnswerLog
    split: str
    seed: int
    preset: str = "paper"
    tuned: Mapping[str, Any] = field(default_factory=dict)
    """The preset's settings, where it is `tuned`."""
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

    @cached_property
    def parent(self) -> "RunSpec | None":
        if self.entry.parent is None:
            return None
        shared = {k: v for k, v in self.settings.items() if k in self.entry.inherited}
        plain = replace(self, preset="paper", tuned={}, trials=0, prune_below=())
        return replace(plain, model=self.entry.parent, changes=shared)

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
            self.split,
            self.seed,
            self.fixed_test and self.seed != 0 and self.split not in ("future", "given"),
            self.validation_only,
            self.prune_below,
            self.device.partition(":")[0],
            TORCH_VERSION,
            self.parent and self.parent.key,
        )

    def job(self) -> Job:
        log = self.log
        part = split_rows(
            log.answers,
            log.domain,
            self.split,
            self.seed,
            fixed_test=self.fixed_test,
            given=log.part,
        )
        return Job(
            self.entry.target,
            self.settings,
            self.entry.kind == "tracing",
            log.answers,
            log.domain,
            part,
            self.seed,
            scored=VALIDATION if self.validation_only else TEST,
            device=self.device,
            prune_below=self.prune_below,
        )

    def __str__(self) -> str:
        return f"{self.label} on {self.log.name} ({self.split}, seed {self.seed})"
