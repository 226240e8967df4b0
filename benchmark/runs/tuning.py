"""Equal tuning: Optuna proposes settings, and validation rows judge them."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import optuna
import pandas as pd

from benchmark.messages import UserError
from benchmark.models.presets import Preset
from benchmark.models.settings import full_settings, model_class
from benchmark.runs.pruning import Curve
from benchmark.runs.result import Result
from benchmark.runs.runner import Runner
from benchmark.runs.spec import RunSpec
from edugraph_core.protocol import LogRange

WAVE = 4
"""Trials are proposed this many at a time, so that the number of workers changes nothing."""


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
        return replace(spec, finished_trials=self.curves_for(spec))

    def finished(self) -> list[Result]:
        return [r for r in self.results if _state(r) == "done"]

    def curves_for(self, spec: RunSpec) -> tuple[Curve, ...]:
        """At each of its epochs, each finished trial's best score after no more epochs or steps.

        An epoch of large batches takes few steps, so epochs alone would count against them.
        """
        own, curves = full_settings(spec.model, spec.settings), []
        for result in self.finished():
            scores = result.summary["scores"]
            pace = min(
                1, result.summary["settings"].get("batch_size", 1) / own.get("batch_size", 1)
            )
            reached = {n: scores[: int(n * pace)] for n in range(1, own.get("epochs", 0) + 1)}
            curves.append({epoch: max(so_far) for epoch, so_far in reached.items() if so_far})
        return tuple(curves)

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
