"""`compare`: a leaderboard on any data, under defaults that do not leak."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import product
from typing import Any

import pandas as pd

from benchmark.data.defaults import honest_split, require_both_outcomes, sealed
from benchmark.data.further_columns import groups_in
from benchmark.data.loading import announce
from benchmark.data.log import AnswerLog
from benchmark.data.splits import Split
from benchmark.messages import UserError, choose, note
from benchmark.models import registry
from benchmark.models.registry import kind_of
from benchmark.models.settings import parse_model
from benchmark.progress import working
from benchmark.runs.resampled import Resampler, sampler_of
from benchmark.runs.result import Result
from benchmark.runs.runner import Runner, refuse_unsuitable
from benchmark.runs.spec import RunSpec, model_label
from benchmark.scoring.uncertainty import HIGHER_IS_BETTER
from benchmark.studies.boards import Board, boards_of
from benchmark.studies.evaluation import seeded_specs
from benchmark.studies.record import OPTIONS
from benchmark.studies.slices import Slicer

DEFAULT_MODELS = (
    "bifactor", "irt", "mirt", "dina", "ncdm", "kancd", "sage", "gcdm", "gcdm-plus",
    "bkt", "pfa", "best-lr", "das3h", "dkt", "simplekt", "boosted", "gckt-plus",
)  # fmt: skip
"""The others take longer or are variants of these, and run only when named."""
REFERENCES = "question-mean", "rasch", "logistic", "history-logistic"
DIFFERENCE_COLUMNS = ["model", "dataset", "against", "difference", "low", "high", "p", "seeds"]


@dataclass(frozen=True, kw_only=True)
class Contest:
    """What to compare, and how."""

    splits: Sequence[Split]
    models: Sequence[str] = ()
    against: str | None = None
    seeds: Sequence[int] | None = None
    preset: str = "tuned"
    as_is: bool = False
    metric: str = "auc"
    slices: bool = False
    slice_by: Sequence[str] = ()

    def __post_init__(self) -> None:
        choose(self.metric, HIGHER_IS_BETTER, "metric")

    def run(
        self, logs: Sequence[AnswerLog], runner: Runner
    ) -> tuple[list[Result], pd.DataFrame, pd.DataFrame]:
        """Every run, each model's difference from the `against` one, and the slices."""
        if not logs:
            raise UserError("there is nothing to compare; give some data")
        with working("reading the columns to slice by"):
            groups = [groups_in(log, list(self.slice_by)) for log in logs]
        logs = list(_named_apart(logs))
        specs = [spec for log in logs for spec in self._specs(log)]
        runner.run(sorted(specs, key=lambda spec: spec.seed))
        results = runner.run(specs)
        boards = boards_of(results)
        rival = model_label(*parse_model(self.against)) if self.against else None
        with working("resampling the differences"):
            found = list(_differences(boards, rival, self.metric)) if rival else []
        differences = pd.DataFrame(found, columns=[*DIFFERENCE_COLUMNS, *OPTIONS, "metric"])
        slices = pd.DataFrame()
        if self.slices or self.slice_by:
            columns = {log.name: own for log, own in zip(logs, groups, strict=True)}
            slicer = Slicer(self.slices, self.metric, rival)
            with working("slicing the predictions"):
                rows = [slicer.rows(board, columns[board.dataset]) for board in boards]
            slices = pd.concat([own for own in rows if len(own)] or rows, ignore_index=True)
        return results, differences, slices

    def _specs(self, log: AnswerLog) -> list[RunSpec]:
        """A model that the user did not name is left out, with the reason, where it cannot run."""
        plugins = [name for name, entry in registry.MODELS.items() if entry.source]
        named = [*self.models, *([self.against] if self.against else [])]
        labels = [*(self.models or (*DEFAULT_MODELS, *plugins)), *named]
        parsed = {label: parse_model(label) for label in (*labels, *REFERENCES)}
        require_both_outcomes(log)
        cells, refusals = {}, []
        for kind in sorted(set(map(kind_of, labels))):
            own = [label for label in parsed if kind_of(label) == kind]
            if kind == "tracing" and not log.domain.ordered and not set(own) & set(named):
                continue
            clean = log if self.as_is else sealed(log, kind)
            announce(clean, f", for {kind} models")
            name = honest_split(clean, kind, self.splits[0]).name
            for split, label in product(self.splits, own):
                model, changes = parsed[label]
                split = split.named(name)
                if kind != "tracing":
                    split = replace(split, window=None, ahead=None)
                base = RunSpec(model, clean, split, 0, changes=changes)
                specs = seeded_specs(base, self.seeds, self.preset)
                specs = [replace(spec, fixed_test=True) for spec in specs]
                try:
                    refuse_unsuitable(specs[:1])
                    cells[split, base.label] = specs
                except UserError as error:
                    if label in named:
                        raise
                    refusals.append(error)
        if not cells:
            raise refusals[0]
        for reason in dict.fromkeys(map(str, refusals)):
            note(f"left out: {reason}")
        specs = [spec for own in cells.values() for spec in own]
        if any(split.ahead for split in self.splits) and not any(s.split.ahead for s in specs):
            raise UserError(f"--ahead is for tracing models, and none runs on {log.name}")
        return specs


def _named_apart(logs: Sequence[AnswerLog]) -> Iterator[AnswerLog]:
    seen: Counter[str] = Counter()
    for log in logs:
        seen[log.name] += 1
        yield log if seen[log.name] == 1 else replace(log, name=f"{log.name} ({seen[log.name]})")


def _differences(boards: Sequence[Board], rival: str, metric: str) -> Iterator[dict[str, Any]]:
    pairs = [(b, label) for b in boards if rival in b.runs for label in b.runs if label != rival]
    resampler, samplers = Resampler(), (sampler_of(metric), sampler_of(metric))
    for board, label in pairs:
        difference = resampler.difference(board.runs[label], board.runs[rival], samplers)
        names = {"model": label, "dataset": board.dataset, "against": rival, "metric": metric}
        yield names | asdict(difference) | difference.judged(len(pairs)) | board.split.options
