"""The Python interface: `load`, `evaluate`, `compare`, `diagnose` and `register`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from benchmark import comparison
from benchmark.data.catalog import SEEDS
from benchmark.data.loading import load_data
from benchmark.data.log import AnswerLog
from benchmark.data.readers.options import Reading
from benchmark.diagnosis import result
from benchmark.diagnosis.result import Diagnosis
from benchmark.evaluation import base_spec, seeded_specs
from benchmark.messages import UserError
from benchmark.plugins import register
from benchmark.reports.comparison import Comparison
from benchmark.reports.record import runs_frame
from benchmark.runs.options import Execution
from benchmark.runs.runner import Runner

__all__ = ["UserError", "compare", "diagnose", "evaluate", "load", "register"]

Data: TypeAlias = str | Path | pd.DataFrame | AnswerLog


def load(data: Data, **reading: Any) -> AnswerLog:
    """Read a data set by name, a file or a DataFrame. `reading` has the fields of `Reading`."""
    return load_data(data, Reading.of(reading))


def _runner(name: str, execution: Mapping[str, Any]) -> Runner:
    return Runner(name, Execution(**{"tracking": False, **execution}))


def evaluate(
    model: str,
    data: Data,
    *,
    seeds: Sequence[int] = SEEDS,
    split: str | None = None,
    preset: str | None = None,
    settings: Mapping[str, Any] | None = None,
    validation: bool = False,
    as_is: bool = False,
    **execution: Any,
) -> pd.DataFrame:
    """Train one model, and return a row of `runs.csv` for each seed.

    `execution` takes `jobs`, `device`, `fresh`, `scheduler` and `tracking`, which is off here.
    """
    changes = [f"{key}={value}" for key, value in (settings or {}).items()]
    base = base_spec(model, load(data), split=split, changes=changes, as_is=as_is)
    with _runner("evaluate", execution) as runner:
        results = runner.run(seeded_specs(base, seeds, preset, validation))
    if failed := [str(run) for run in results if run.error]:
        raise RuntimeError("; ".join(failed))
    return runs_frame(results)


def compare(
    *data: Data,
    models: Sequence[str] = (),
    against: str | None = None,
    seeds: Sequence[int] = SEEDS,
    split: str | None = None,
    preset: str = "tuned",
    as_is: bool = False,
    **execution: Any,
) -> Comparison:
    """Rank models beside the reference ones, under defaults that do not leak."""
    logs = [load(item) for item in data]
    with _runner("compare", execution) as runner:
        return comparison.compare(
            logs,
            runner,
            models=models,
            against=against,
            seeds=seeds,
            split=split,
            preset=preset,
            as_is=as_is,
        )


def diagnose(
    data: Data, *, model: str | None = None, load: str | Path | None = None, **reading: Any
) -> Diagnosis:
    """Each student's mastery of each skill. With `load`, a saved model is used as it is."""
    return result.diagnose(data, Reading.of(reading), model, Path(load) if load else None)
