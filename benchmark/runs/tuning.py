"""Equal tuning: Optuna proposes settings, and validation rows judge them."""

import json
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any, NamedTuple

import optuna
import pandas as pd

from benchmark.messages import UserError
from benchmark.models.presets import JOINT, Preset
from benchmark.models.settings import full_settings, model_class
from benchmark.runs.pruning import Curve
from benchmark.runs.result import Result
from benchmark.runs.runner import Runner
from benchmark.runs.spec import RunSpec
from edugraph_core.protocol import LogRange

WAVE = 4
"""Trials are proposed this many at a time, so that the number of workers changes nothing."""


class Trial(NamedTuple):
    """One setting's runs, one on each data set."""

    runs: Sequence[Result]

    @property
    def state(self) -> str:
        if any(run.error for run in self.runs):
            return "failed"
        return "pruned" if any(run.summary["pruned"] for run in self.runs) else "done"

    @property
    def score(self) -> float:
        return fmean(max(run.summary["scores"]) for run in self.runs)


class Search:
    """The trials of one model, judged by its mean score on one or more data sets."""

    def __init__(self, bases: Sequence[RunSpec]) -> None:
        self.bases = [replace(base, fixed_test=True, validation_only=True) for base in bases]
        base = self.base = self.bases[0]
        fixed = base.entry.settings.keys() | base.changes.keys()
        space = model_class(base.model).search_space
        self.space = {name: values for name, values in space.items() if name not in fixed}
        if not self.space:
            raise UserError(f"{base.label} has nothing to tune: its class needs a search_space")
        optuna.logging.set_verbosity(optuna.logging.WARNING)
        sampler = optuna.samplers.TPESampler(n_startup_trials=WAVE, seed=0)
        self.study = optuna.create_study(direction="maximize", sampler=sampler)
        self.results: list[Trial] = []

    def propose(self) -> list[RunSpec]:
        """A poor curve on one of several data sets says too little to prune on."""
        trial = self.study.ask()
        settings = {
            name: float(f"{trial.suggest_float(name, values.low, values.high, log=True):.3g}")
            if isinstance(values, LogRange)
            else trial.suggest_categorical(name, values)
            for name, values in self.space.items()
        }
        specs = [replace(base, preset=Preset("tuned", settings)) for base in self.bases]
        if len(specs) > 1:
            return specs
        return [replace(specs[0], finished_trials=self.curves_for(specs[0]))]

    def finished(self) -> list[Trial]:
        return [trial for trial in self.results if trial.state == "done"]

    def curves_for(self, spec: RunSpec) -> tuple[Curve, ...]:
        """At each of its epochs, each finished trial's best score after no more epochs or steps.

        An epoch of large batches takes few steps, so epochs alone would count against them.
        """
        own, curves = full_settings(spec.model, spec.settings), []
        for summary in (trial.runs[0].summary for trial in self.finished()):
            scores = summary["scores"]
            pace = min(1, summary["settings"].get("batch_size", 1) / own.get("batch_size", 1))
            reached = {n: scores[: int(n * pace)] for n in range(1, own.get("epochs", 0) + 1)}
            curves.append({epoch: max(so_far) for epoch, so_far in reached.items() if so_far})
        return tuple(curves)

    def report(self, trial: Trial) -> None:
        if trial.state == "failed":
            self.study.tell(len(self.results), state=optuna.trial.TrialState.FAIL)
        else:
            self.study.tell(len(self.results), trial.score)
        self.results.append(trial)

    def best(self) -> Trial:
        if not self.finished():
            error = max(run.error for run in self.results[0].runs)
            raise UserError(f"every trial of {self.base.label} failed: {error}")
        return max(self.finished(), key=lambda trial: trial.score)

    def row(self, trial: Trial, /, **columns: Any) -> dict[str, Any]:
        return {
            "model": self.base.label,
            "dataset": JOINT.join(base.log.name for base in self.bases),
            "split": JOINT.join(dict.fromkeys(base.split.name for base in self.bases)),
            **columns,
            "validation_auc": round(fmean(run.validation_auc for run in trial.runs), 6),
            "settings": json.dumps({**trial.runs[0].spec.preset.settings, **self.base.changes}),
        }

    def trials(self) -> pd.DataFrame:
        return pd.DataFrame(
            self.row(
                trial,
                trial=number,
                state=trial.state,
                epochs=sum(len(run.summary.get("scores", ())) for run in trial.runs),
                seconds=round(sum(run.summary.get("seconds", 0) for run in trial.runs), 1),
            )
            for number, trial in enumerate(self.results)
        )

    def preset(self) -> dict[str, Any]:
        fingerprint = JOINT.join(base.log.fingerprint for base in self.bases)
        return self.row(self.best(), trials=len(self.results), fingerprint=fingerprint)


def tune(groups: Sequence[Sequence[RunSpec]], trials: int, runner: Runner) -> list[Search]:
    """Give each group of runs the same number of trials. No test row is scored."""
    if trials < 1:
        raise UserError("trials must be 1 or more")
    searches = [Search(bases) for bases in groups]
    for done in range(0, trials, WAVE):
        wave = [(s, s.propose()) for _ in range(min(WAVE, trials - done)) for s in searches]
        results = iter(runner.run(spec for _, specs in wave for spec in specs))
        for search, specs in wave:
            search.report(Trial([next(results) for _ in specs]))
    return searches
