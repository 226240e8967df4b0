"""The Python interface."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import pandas as pd

from benchmark.data.loading import load_data
from benchmark.data.log import AnswerLog
from benchmark.data.readers.options import Reading
from benchmark.messages import UserError, choose
from benchmark.models.plugins import register
from benchmark.reports.leaderboards import Comparison
from benchmark.runs.options import Execution
from benchmark.runs.runner import Runner
from benchmark.studies.comparison import Contest
from benchmark.studies.evaluation import base_specs, chosen_splits, seeded_specs
from benchmark.studies.record import runs_frame

if TYPE_CHECKING:  # these import torch
    from benchmark.serving.diagnose.findings import Findings
    from benchmark.serving.fitted import FittedModel

__all__ = ["UserError", "compare", "diagnose", "evaluate", "fit", "load", "register", "restore"]

Data: TypeAlias = str | Path | pd.DataFrame | AnswerLog | Sequence[str | Path | pd.DataFrame]


def load(data: Data, **reading: Any) -> AnswerLog:
    """Read a data set by name, or files and DataFrames. `reading` has `Reading`'s fields."""
    return load_data(data, Reading.of(reading))


def _runner(name: str, execution: Mapping[str, Any]) -> Runner:
    for option in execution:
        choose(option, [field.name for field in fields(Execution)], "option")
    return Runner(name, Execution(**{"tracking": False, **execution}))


def _changes(settings: Mapping[str, Any] | None) -> list[str]:
    if not isinstance(settings, Mapping | None):
        raise UserError(f"settings must map names to values, not be {settings!r}")
    return [f"{key}={value}" for key, value in (settings or {}).items()]


def evaluate(
    model: str,
    data: Data,
    *,
    seeds: Sequence[int] | None = None,
    split: str | None = None,
    folds: int | None = None,
    train_fraction: float | Sequence[float] | None = None,
    support: int | Sequence[int] | None = None,
    window: int | None = None,
    ahead: int | Sequence[int] | None = None,
    preset: str | None = None,
    settings: Mapping[str, Any] | None = None,
    validation: bool = False,
    as_is: bool = False,
    **execution: Any,
) -> pd.DataFrame:
    """Train one model, and return a row of `runs.csv` for each seed or fold, and point of a curve.

    `execution` takes `jobs`, `device`, `fresh`, `scheduler` and `tracking`, which is off here.
    """
    splits = chosen_splits(split, folds, train_fraction, support, window, ahead)
    bases = base_specs(model, load(data), splits, changes=_changes(settings), as_is=as_is)
    with _runner("evaluate", execution) as runner:
        results = runner.run(s for b in bases for s in seeded_specs(b, seeds, preset, validation))
    if failed := [str(run) for run in results if run.error]:
        raise RuntimeError("; ".join(failed))
    return runs_frame(results)


def compare(
    *data: Data,
    models: Sequence[str] = (),
    against: str | None = None,
    seeds: Sequence[int] | None = None,
    split: str | None = None,
    folds: int | None = None,
    train_fraction: float | Sequence[float] | None = None,
    support: int | Sequence[int] | None = None,
    window: int | None = None,
    ahead: int | Sequence[int] | None = None,
    preset: str = "tuned",
    as_is: bool = False,
    metric: str = "auc",
    slices: bool = False,
    slice_by: str | Sequence[str] = (),
    **execution: Any,
) -> Comparison:
    """Rank models beside the reference ones, under defaults that do not leak."""
    contest = Contest(
        splits=chosen_splits(split, folds, train_fraction, support, window, ahead),
        models=[models] if isinstance(models, str) else models,
        against=against,
        seeds=seeds,
        preset=preset,
        as_is=as_is,
        metric=metric,
        slices=slices,
        slice_by=[slice_by] if isinstance(slice_by, str) else slice_by,
    )
    logs = [load(item) for item in data]
    with _runner("compare", execution) as runner:
        return Comparison(contest, *contest.run(logs, runner))


def fit(
    model: str,
    data: Data,
    *,
    seed: int = 0,
    preset: str = "tuned",
    settings: Mapping[str, Any] | None = None,
    **reading: Any,
) -> "FittedModel":
    """Train a model on all the answers. It knows their students, and can observe others."""
    from benchmark.serving import training
    from benchmark.serving.origins import origins_of

    read = Reading.of(reading)
    log = load_data(data, read)
    origins = origins_of("fit", data, read, log)
    return training.fit(model, log, origins, seed=seed, changes=_changes(settings), preset=preset)


def restore(folder: str | Path) -> "FittedModel":
    """A model that `fit` or `diagnose` saved. It knows no student until it observes them."""
    from benchmark.serving.fitted import FittedModel

    return FittedModel.restore(Path(folder))


def diagnose(
    data: Data,
    *,
    model: str | None = None,
    load: str | Path | None = None,
    new_questions: bool = False,
    **reading: Any,
) -> "Findings":
    """Each student's mastery of each skill. With `load`, a saved model is used as it is."""
    from benchmark.serving.diagnose import command

    folder = Path(load) if load else None
    return command.diagnose(data, Reading.of(reading), model, folder, new_questions)
