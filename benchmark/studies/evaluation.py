"""One model on one data set: the runs behind `run` and `tune`."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import product
from numbers import Integral
from typing import Any

from benchmark.data.catalog import DATASETS, SEEDS
from benchmark.data.defaults import honest_split, require_both_outcomes, sealed
from benchmark.data.loading import announce, is_users
from benchmark.data.log import AnswerLog
from benchmark.data.splits import Split
from benchmark.messages import UserError
from benchmark.models import registry
from benchmark.models.settings import parse_model
from benchmark.runs.spec import RunSpec


def chosen_splits(
    split: str | None = None,
    folds: int | None = None,
    train_fraction: Any = None,
    support: Any = None,
    window: int | None = None,
    ahead: Any = None,
) -> list[Split]:
    """One split, or one for each point of a curve over fractions, supports or horizons."""
    fractions, supports, horizons = lists = [
        list(x) if isinstance(x, Iterable) and not isinstance(x, str) else [x]
        for x in (train_fraction, support, ahead)
    ]
    if sorted(map(len, lists))[:2] != [1, 1]:
        raise UserError(
            "a curve is over train fractions or over supports or horizons; give one of the others"
        )
    name = split or ("" if support is None else "new-student")
    points = product(fractions, supports, [None] if horizons == [1] else horizons)
    splits = (Split(name, folds, share, seen, window, steps) for share, seen, steps in points)
    return list(dict.fromkeys(splits))


def base_specs(
    label: str,
    log: AnswerLog,
    splits: Sequence[Split],
    *,
    changes: Iterable[str] = (),
    as_is: bool = False,
) -> list[RunSpec]:
    """A named data set is taken as it is. A user's file loses its leaks, as in `compare`."""
    model, settings = parse_model(label, changes)
    kind, first = registry.entry(model).kind, splits[0]
    require_both_outcomes(log)
    if is_users(log):
        log = log if as_is else sealed(log, kind)
        announce(log)
    elif not (first.name or first.folds) and kind == "diagnosis" and log.name in DATASETS:
        first = first.named(DATASETS[log.name].split)
    name = honest_split(log, kind, first).name
    return [RunSpec(model, log, split.named(name), 0, changes=settings) for split in splits]


def seeds_of(split: Split, seeds: Sequence[int] | None) -> list[int]:
    """The user's seeds, or else the usual five, or one for each fold."""
    if seeds is None:
        return list(range(split.folds) if split.folds else SEEDS)
    listed = list(seeds) if isinstance(seeds, Iterable) else []
    if not listed or not all(isinstance(n, Integral) and 0 <= n < 2**32 for n in listed):
        raise UserError(f"seeds must be whole numbers from 0, such as 0,1,2,3,4, not {seeds!r}")
    return list(dict.fromkeys(map(int, listed)))


def seeded_specs(
    base: RunSpec, seeds: Sequence[int] | None, preset: str | None, validation: bool = False
) -> list[RunSpec]:
    """The `paper` preset redraws its test rows, as the papers do, and so does `fast` in its place.

    Wherever settings are chosen, by tuning or by looking at validation rows, the test set is fixed.
    """
    log = base.log
    in_papers = not is_users(log) and log.name in DATASETS and DATASETS[log.name].in_papers
    preset = preset or ("paper" if in_papers else "tuned")
    redrawn = preset == "paper" or (preset == "fast" and in_papers)
    spec = replace(base, fixed_test=validation or not redrawn, validation_only=validation)
    return [replace(spec, seed=seed).with_preset(preset) for seed in seeds_of(base.split, seeds)]
