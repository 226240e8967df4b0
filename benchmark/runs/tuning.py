"""Equal tuning: Optuna proposes settings, and validation rows judge them."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import optuna
import pandas as pd

from benchmark.messages import UserError
from benchmark.models.presets import Preset
from benchmark.models.settings import full_settings, model_class
from benchmark.runs.result import Result
from benchmark.runs.runner import Runner
from benchmark.runs.spec import RunSpec
from edugraph_core.protocol import LogRange

WAVE = 4
"""Trials are proposed this many at a time, so that the number of workers changes nothing."""
GRACE_EPOCHS = 4
"""After these, a trial is pruned once it falls below the median of the finished ones.

Trials are compared after equally many steps, as an epoch of large batches takes few."""


class Search:
    """The trials of one model on one data set and split."""

    def __init__(self, base: RunSpec) -> None:
        self.base = replace(base, fixed_test=True, validation_only=True)
        fixed = base.entry.settings.keys() | base.changes.keys()
        space = model_class(base.model).search_space
        self.space = {name: values for name, values in space.items() if name not in fixed}
        if not self.space:
            raise UserError(f"{base.label} has nothing to tune: its class needs a search_space")
        optuna.logging.set_verbosity(optuna.logging.WARNING)
        sampler = optuna.samplers.TPESampler(n_startup_trials=WAVE, seed=0)
        self.study = optuna.create_study(direction="maximize", sampler=sampler)
        self.results: list[Result] = []

    def propose(self) -> RunSpec:
        trial = self.study.ask()
        settings = {
            name: float(f"{trial.suggest_float(name, values.low, values.high, log=True):.3g}")
            if isinstance(values, LogRange)
            else trial.suggest_categorical(name, values)
            for name, values in self.space.items()
        }
        spec = replace(self.base, preset=Preset("tuned", settings))
        return replace(spec, prune_below=self.median_curve(spec))

    def finished(self) -> list[Result]:
        return [r for r in self.results if _state(r) == "done"]

    def median_curve(self, spec: RunSpec) -> tuple[float, ...]:
        """For each of its epochs, the others' best scores after no more epochs or steps."""
        own = full_settings(spec.model, spec.settings)
        epoch, curves = np.arange(1, own.get("epochs", 0) + 1), []
        for result in self.finished():
            best = np.maximum.accumulate([-np.inf, *result.summary["scores"]])
            pace = result.summary["settings"].get("batch_size", 1) / own.get("batch_size", 1)
            curves.append(best[(epoch * min(1, pace)).astype(int).clip(max=len(best) - 1)])
        if not curves:
            return ()
        median = np.where(epoch > GRACE_EPOCHS, np.median(curves, axis=0), -np.inf)
        return tuple(median.round(5).tolist())

    def report(self, result: Result) -> None:
        if result.error:
            self.study.tell(len(self.results), state=optuna.trial.TrialState.FAIL)
        else:
            self.study.tell(len(self.results), _score(result))
        self.results.append(result)

    def best(self) -> Result:
        if not self.finished():
            raise UserError(f"every trial of {self.base.label} failed: {self.results[0].error}")
        return max(self.finished(), key=_score)

    def row(self, result: Result, **columns: Any) -> dict[str, Any]:
        base = self.base
        return {
            "model": base.label,
            "dataset": base.log.name,
            "split": base.split.name,
            **columns,
            "validation_auc": round(result.validation_auc, 6),
            "settings": json.dumps({**result.spec.preset.settings, **base.changes}),
        }

    def trials(self) -> pd.DataFrame:
        return pd.DataFrame(
            self.row(
                result,
                trial=number,
                state=_state(result),
                epochs=len(result.summary.get("scores", ())),
                seconds=round(result.summary.get("seconds", 0), 1),
            )
            for number, result in enumerate(self.results)
        )

    def preset(self) -> dict[str, Any]:
        return self.row(
            self.best(), trials=len(self.results), fingerprint=self.base.log.fingerprint
        )


def _state(result: Result) -> str:
    return "failed" if result.error else "pruned" if result.summary["pruned"] else "done"


def _score(result: Result) -> float:
    return max(result.summary["scores"])


def tune(bases: Sequence[RunSpec], trials: int, runner: Runner) -> list[Search]:
    """Give each of `bases` the same number of trials. No test row is scored."""
    if trials < 1:
        raise UserError("trials must be 1 or more")
    searches = [Search(base) for base in bases]
    for done in range(0, trials, WAVE):
        wave = [search for _ in range(min(WAVE, trials - done)) for search in searches]
        for search, result in zip(wave, runner.run([s.propose() for s in wave]), strict=True):
            search.report(result)
    return searches
