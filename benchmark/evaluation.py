"""One model on one data set: the runs behind `run` and `tune`."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from benchmark import registry
from benchmark.data.catalog import DATASETS
from benchmark.data.defaults import honest_split, require_both_outcomes, sealed
from benchmark.data.loading import announce, is_users
from benchmark.data.log import AnswerLog
from benchmark.runs.presets import with_preset
from benchmark.runs.settings import parse_model
from benchmark.runs.spec import RunSpec


def base_spec(
    label: str,
    log: AnswerLog,
    *,
    split: str | None,
    changes: Iterable[str] = (),
    as_is: bool = False,
) -> RunSpec:
    """A named data set is taken as it is. A user's file loses its leaks, as in `compare`."""
    model, settings = parse_model(label, changes)
    kind = registry.entry(model).kind
    require_both_outcomes(log)
    if is_users(log):
        log = log if as_is else sealed(log, kind)
        announce(log)
    elif split is None and kind == "diagnosis" and log.name in DATASETS:
        split = DATASETS[log.name].split
    return RunSpec(model, log, honest_split(log, kind, split), 0, changes=settings)


def seeded_specs(
    base: RunSpec, seeds: Sequence[int], preset: str | None, validation: bool
) -> list[RunSpec]:
    """Only the `paper` preset redraws its test rows, as the papers do.

    Wherever settings are chosen, by tuning or by looking at validation rows, the test set is fixed.
    """
    log = base.log
    in_papers = not is_users(log) and log.name in DATASETS and DATASETS[log.name].in_papers
    preset = preset or ("paper" if in_papers else "tuned")
    spec = replace(base, fixed_test=validation or preset != "paper", validation_only=validation)
    spec = with_preset(spec, preset)
    return [replace(spec, seed=seed) for seed in seeds]
