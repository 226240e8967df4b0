"""`compare`: a leaderboard on any data, under defaults that do not leak."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from typing import Any

import pandas as pd

from benchmark import registry
from benchmark.data.defaults import honest_split, require_both_outcomes, sealed
from benchmark.data.loading import announce
from benchmark.data.log import AnswerLog
from benchmark.evaluation import seeded_specs
from benchmark.messages import UserError, note
from benchmark.progress import working
from benchmark.reports.comparison import Comparison, kind_of
from benchmark.runs.resampled import Resampler
from benchmark.runs.result import Result
from benchmark.runs.runner import Runner, refuse_unsuitable
from benchmark.runs.settings import parse_model
from benchmark.runs.spec import RunSpec, model_label

DEFAULT_MODELS = "irt", "mirt", "dina", "ncdm", "sage", "gcdm", "gcdm-plus", "dkt", "gckt-plus"
"""RCD, GKT and GCKT take many times as long, so they run only when named."""
REFERENCES = "question-mean", "rasch", "logistic", "history-logistic"
DIFFERENCE_COLUMNS = ["model", "dataset", "against", "difference", "low", "high", "p", "seeds"]


def compare(
    logs: Sequence[AnswerLog],
    runner: Runner,
    *,
    models: Sequence[str],
    against: str | None,
    seeds: Sequence[int],
    split: str | None,
    preset: str,
    as_is: bool,
) -> Comparison:
    plugins = [name for name, entry in registry.MODELS.items() if entry.source]
    named = [*models, *([against] if against else [])]
    labels = list(dict.fromkeys([*(models or (*DEFAULT_MODELS, *plugins)), *named]))
    parsed = {label: parse_model(label) for label in (*labels, *REFERENCES)}
    kinds = sorted({kind_of(label) for label in labels})
    cells: dict[tuple[str, str], list[RunSpec]] = {}
    for log in _named_apart(logs):
        require_both_outcomes(log)
        for kind in kinds:
            own = [label for label in parsed if kind_of(label) == kind]
            if kind == "tracing" and not log.domain.ordered and not set(own) & set(named):
                continue
            clean = log if as_is else sealed(log, kind)
            announce(clean, f", for {kind} models")
            for label in own:
                model, changes = parsed[label]
                base = RunSpec(model, clean, honest_split(clean, kind, split), 0, changes=changes)
                specs = [
                    replace(s, fixed_test=True) for s in seeded_specs(base, seeds, preset, False)
                ]
                if _suits(specs[0], required=label in named or label == "rasch"):
                    cells[log.name, base.label] = specs
    if not cells:
        raise UserError("no model suits this data")
    runner.run(sorted((spec for specs in cells.values() for spec in specs), key=lambda s: s.seed))
    results = {cell: runner.run(specs) for cell, specs in cells.items()}
    rival = against and model_label(*parsed[against])
    with working("resampling the differences"):
        found = list(_differences(results, rival)) if rival else []
    differences = pd.DataFrame(found, columns=DIFFERENCE_COLUMNS)
    return Comparison([result for group in results.values() for result in group], differences)


def _named_apart(logs: Sequence[AnswerLog]) -> Iterator[AnswerLog]:
    seen: Counter[str] = Counter()
    for log in logs:
        seen[log.name] += 1
        yield log if seen[log.name] == 1 else replace(log, name=f"{log.name} ({seen[log.name]})")


def _suits(spec: RunSpec, *, required: bool) -> bool:
    """A model that the user did not name is left out, with the reason, where it cannot run."""
    try:
        refuse_unsuitable([spec])
    except UserError as error:
        if required:
            raise
        note(f"left out: {error}")
        return False
    return True


def _differences(
    results: dict[tuple[str, str], list[Result]], rival: str
) -> Iterator[dict[str, Any]]:
    cells = [
        (data, label)
        for data, label in results
        if label != rival and kind_of(label) == kind_of(rival)
    ]
    resampler = Resampler()
    for data, label in cells:
        difference = resampler.difference(results[data, label], results[data, rival])
        low, high = difference.interval(len(cells))
        names = {"model": label, "dataset": data, "against": rival}
        yield (
            names
            | asdict(difference)
            | {"low": low, "high": high, "p": difference.p_value(len(cells))}
        )
