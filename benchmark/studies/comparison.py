"""`compare`: a leaderboard on any data, under defaults that do not leak."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import product
from typing import Any, NamedTuple

import pandas as pd

from benchmark.data.defaults import honest_split, require_both_outcomes, sealed
from benchmark.data.loading import announce
from benchmark.data.log import AnswerLog
from benchmark.data.splits import Split
from benchmark.messages import UserError, note
from benchmark.models import registry
from benchmark.models.registry import kind_of
from benchmark.models.settings import parse_model
from benchmark.progress import working
from benchmark.runs.resampled import Resampler
from benchmark.runs.result import Result
from benchmark.runs.runner import Runner, refuse_unsuitable
from benchmark.runs.spec import RunSpec, model_label
from benchmark.studies.evaluation import seeded_specs
from benchmark.studies.record import OPTIONS

DEFAULT_MODELS = (
    "irt", "mirt", "dina", "ncdm", "kancd", "sage", "gcdm", "gcdm-plus",
    "bkt", "pfa", "best-lr", "dkt", "simplekt", "boosted", "gckt-plus",
)  # fmt: skip
"""The others take longer or are variants of these, and run only when named."""
REFERENCES = "question-mean", "rasch", "logistic", "history-logistic"
DIFFERENCE_COLUMNS = ["model", "dataset", "against", "difference", "low", "high", "p", "seeds"]


class Cell(NamedTuple):
    dataset: str
    split: Split
    label: str


@dataclass(frozen=True, kw_only=True)
class Contest:
    """What to compare, and how."""

    splits: Sequence[Split]
    models: Sequence[str] = ()
    against: str | None = None
    seeds: Sequence[int] | None = None
    preset: str = "tuned"
    as_is: bool = False

    def run(self, logs: Sequence[AnswerLog], runner: Runner) -> tuple[list[Result], pd.DataFrame]:
        """Every run, and each model's difference from the `against` one."""
        cells = {cell: specs for log in _named_apart(logs) for cell, specs in self._cells(log)}
        if not cells:
            raise UserError("there is nothing to compare; give some data")
        runner.run(sorted((s for specs in cells.values() for s in specs), key=lambda s: s.seed))
        results = {cell: runner.run(specs) for cell, specs in cells.items()}
        with working("resampling the differences"):
            rival = self.against and model_label(*parse_model(self.against))
            found = list(_differences(results, rival)) if rival else []
        differences = pd.DataFrame(found, columns=[*DIFFERENCE_COLUMNS, *OPTIONS])
        return [result for group in results.values() for result in group], differences

    def _cells(self, log: AnswerLog) -> list[tuple[Cell, list[RunSpec]]]:
        """A model that the user did not name is left out, with the reason, where it cannot run."""
        plugins = [name for name, entry in registry.MODELS.items() if entry.source]
        named = [*self.models, *([self.against] if self.against else [])]
        labels = [*(self.models or (*DEFAULT_MODELS, *plugins)), *named]
        parsed = {label: parse_model(label) for label in (*labels, *REFERENCES)}
        require_both_outcomes(log)
        cells, refusals = [], []
        for kind in sorted(set(map(kind_of, labels))):
            own = [label for label in parsed if kind_of(label) == kind]
            if kind == "tracing" and not log.domain.ordered and not set(own) & set(named):
                continue
            clean = log if self.as_is else sealed(log, kind)
            announce(clean, f", for {kind} models")
            name = honest_split(clean, kind, self.splits[0]).name
            for split, label in product(self.splits, own):
                model, changes = parsed[label]
                split = replace(
                    split, name=name, window=split.window if kind == "tracing" else None
                )
                base = RunSpec(model, clean, split, 0, changes=changes)
                specs = seeded_specs(base, self.seeds, self.preset)
                specs = [replace(spec, fixed_test=True) for spec in specs]
                try:
                    refuse_unsuitable(specs[:1])
                    cells.append((Cell(log.name, split, base.label), specs))
                except UserError as error:
                    if label in named:
                        raise
                    refusals.append(error)
        if not cells:
            raise refusals[0]
        for reason in dict.fromkeys(map(str, refusals)):
            note(f"left out: {reason}")
        return cells


def _named_apart(logs: Sequence[AnswerLog]) -> Iterator[AnswerLog]:
    seen: Counter[str] = Counter()
    for log in logs:
        seen[log.name] += 1
        yield log if seen[log.name] == 1 else replace(log, name=f"{log.name} ({seen[log.name]})")


def _differences(results: dict[Cell, list[Result]], rival: str) -> Iterator[dict[str, Any]]:
    cells = [c for c in results if c.label != rival and kind_of(c.label) == kind_of(rival)]
    resampler = Resampler()
    for cell in cells:
        difference = resampler.difference(results[cell], results[cell._replace(label=rival)])
        low, high = difference.interval(len(cells))
        names = {"model": cell.label, "dataset": cell.dataset, "against": rival}
        ends = {"low": low, "high": high, "p": difference.p_value(len(cells))}
        yield names | asdict(difference) | ends | cell.split.options
