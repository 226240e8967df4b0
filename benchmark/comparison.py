"""`compare`: a leaderboard on any data, under defaults that do not leak."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

from benchmark import files, registry
from benchmark.audit.verdicts import with_interval
from benchmark.data.loading import announce, honest_split, require_both_outcomes, sealed
from benchmark.data.log import AnswerLog
from benchmark.data.splits import TEST
from benchmark.evaluation import seeded_specs
from benchmark.messages import UserError, note
from benchmark.reports.leaderboard import COLUMNS, TIDY, leaderboard, title
from benchmark.reports.record import runs_frame, summarise
from benchmark.reports.table import Table, csv_text, markdown_text
from benchmark.runs.resampled import Resampler
from benchmark.runs.result import Result
from benchmark.runs.runner import Runner, refuse_unsuitable
from benchmark.runs.settings import parse_model
from benchmark.runs.spec import RunSpec, model_label

DEFAULT_MODELS = "irt", "mirt", "dina", "ncdm", "sage", "gcdm", "gcdm-plus", "dkt", "gckt-plus"
"""RCD, GKT and GCKT take many times as long, so they run only when named."""
REFERENCES = "question-mean", "rasch", "logistic", "history-logistic"
FEW_TEST_ANSWERS = 200
FILES = "compare.md", "compare.csv", "compare.tex", "runs.csv", "differences.csv"
DIFFERENCE_COLUMNS = ["model", "dataset", "against", "difference", "low", "high", "p", "seeds"]


@dataclass(frozen=True)
class Comparison:
    results: Sequence[Result] = field(repr=False)
    differences: pd.DataFrame = field(repr=False)
    """Each model's AUC minus that of the `against` model; empty without one."""

    @property
    def runs(self) -> pd.DataFrame:
        """One row for each run."""
        return runs_frame(self.results)

    @property
    def leaderboard(self) -> pd.DataFrame:
        """One row for each model, data set and metric."""
        runs, cell = self.runs, ["model", "dataset", "split"]
        summary = summarise(runs, COLUMNS).query("seeds > 0 or failed > 0")
        summary = summary.merge(runs[[*cell, "trials"]].drop_duplicates(cell), on=cell)
        return summary[[*TIDY, "preset", "trials", "failed"]]

    def tables(self) -> Iterator[tuple[str, Table]]:
        """The two kinds of model are never ranked together."""
        specs = {(r.spec.log.name, r.spec.entry.kind): r.spec for r in self.results}
        sizes = {board: len(spec.job().rows(TEST)) for board, spec in specs.items()}
        runs = self.runs
        for (dataset, split, kind), rows in runs.groupby(
            ["dataset", "split", runs["model"].map(_kind)], sort=False
        ):
            tested = sizes[dataset, kind]
            heading = f"{dataset}: {kind} models, {split} split, {tested:,} test answers"
            heading += " (too few to rank on)" if tested < FEW_TEST_ANSWERS else ""
            yield heading, leaderboard(rows, runs["seed"].nunique())
            cells = self.differences
            own = cells[(cells["dataset"] == dataset) & cells["model"].isin(rows["model"])]
            if len(own):
                yield f"{heading}, against {title(own['against'].iloc[0])}", _differences_table(own)

    def markdown(self) -> str:
        return "\n".join(
            f"## {markdown_text(h)}\n\n{table.markdown()}" for h, table in self.tables()
        )

    def predictions(self) -> pd.DataFrame:
        """Every test prediction, with the row of the source that it belongs to."""
        frames, shown = [], ["source_row", "student", "question", "correct"]
        answers = {log: log.frame()[shown] for log in {result.spec.log for result in self.results}}
        for result in (result for result in self.results if not result.error):
            spec, outcome = result.spec, result.outcome()
            rows = answers[spec.log].iloc[outcome.rows]
            names = {"model": spec.label, "dataset": spec.log.name, "seed": spec.seed}
            frames.append(rows.assign(**names, prediction=outcome.chance.astype(float).round(6)))
        return pd.concat(frames, ignore_index=True) if frames else pd.DataFrame()

    def write(self, folder: str | Path) -> None:
        latex = "\n".join(table.latex(heading) for heading, table in self.tables())
        frames = map(csv_text, (self.leaderboard, self.runs, self.differences))
        contents = self.markdown(), next(frames), latex, *frames
        files.write_all(Path(folder), dict(zip(FILES, contents, strict=True)))

    def __str__(self) -> str:
        return self.markdown()


def _kind(label: str) -> registry.Kind:
    return registry.entry(registry.name_in(label)).kind


def _differences_table(rows: pd.DataFrame) -> Table:
    return Table.of(
        {
            "Model": title(row.model),
            "Difference in AUC (95% interval)": with_interval(row),
            "Corrected p": "-" if pd.isna(row.p) else f"{row.p:.2g}",
        }
        for row in rows.sort_values("difference", ascending=False).itertuples()
    )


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
    kinds = sorted({_kind(label) for label in labels})
    cells: dict[tuple[str, str], list[RunSpec]] = {}
    for log in _named_apart(logs):
        require_both_outcomes(log)
        for kind in kinds:
            own = [label for label in parsed if _kind(label) == kind]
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
    differences = pd.DataFrame(
        _differences(results, rival) if rival else (), columns=DIFFERENCE_COLUMNS
    )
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
        (data, label) for data, label in results if label != rival and _kind(label) == _kind(rival)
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
