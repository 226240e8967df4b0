"""What `compare` returns, and the files that it is written as."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from benchmark.csv_files import csv_text
from benchmark.data.parts import TEST
from benchmark.data.splits import Split
from benchmark.outputs import Output
from benchmark.reports import curves
from benchmark.reports.layout import METRICS, TIDY, leaderboard, title, with_interval
from benchmark.reports.table import Part, Table, markdown, markdown_text, pages
from benchmark.runs.result import Result
from benchmark.studies.record import OPTIONS, runs_frame, summarise

FEW_TEST_ANSWERS = 200
FILES = "compare.md", "compare.tex", "compare.csv", "runs.csv", "differences.csv"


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
        cell, boards, every = ["model", "dataset", "split"], [], self.runs
        tuning = list(every.filter(["trials", "tuned_on"]))
        for _, runs in every.groupby(OPTIONS, dropna=False, sort=False):
            summary = summarise(runs, METRICS).query("seeds > 0 or failed > 0")
            boards.append(summary.merge(runs[[*cell, *tuning, *OPTIONS]].drop_duplicates(cell)))
        return pd.concat(boards, ignore_index=True)[[*TIDY, "preset", *tuning, "failed", *OPTIONS]]

    @property
    def curve(self) -> pd.DataFrame:
        """Each model's AUC at each train fraction or support; empty unless there are several."""
        return curves.curve(self.runs)

    def parts(self) -> list[Part]:
        """The two kinds of model are never ranked together."""
        boards: dict[tuple[str, str, Split], list[Result]] = {}
        for result in self.results:
            spec = result.spec
            boards.setdefault((spec.log.name, spec.entry.kind, spec.split), []).append(result)
        parts: list[Part] = []
        for (dataset, kind, split), results in boards.items():
            runs, tested = runs_frame(results), len(results[0].spec.rows(TEST))
            options = split.details
            heading = (
                f"{dataset}: {kind} models, {split.name} split{options}, {tested:,} test answers"
            )
            heading += " (too few to rank on)" if tested < FEW_TEST_ANSWERS else ""
            parts += [f"## {markdown_text(heading)}\n", leaderboard(runs, runs["seed"].nunique())]
            cells = self.differences
            own = cells[(cells["dataset"] == dataset) & cells["model"].isin(runs["model"])]
            for option, value in split.options.items():
                own = own if value is None else own[own[option] == value]
            if len(own):
                heading += f", against {title(own['against'].iloc[0])}"
                parts += [f"## {markdown_text(heading)}\n", _differences_table(own)]
        return parts + (curves.curve_parts(points) if len(points := self.curve) else [])

    def markdown(self) -> str:
        return markdown(self.parts())

    def predictions(self) -> pd.DataFrame:
        """Every test prediction, with the row of the source that it belongs to."""
        frames, shown = [], ["source_row", "student", "question", "correct"]
        answers = {log: log.frame()[shown] for log in {result.spec.log for result in self.results}}
        for result in (result for result in self.results if not result.error):
            spec, outcome = result.spec, result.outcome()
            rows = answers[spec.log].iloc[outcome.rows]
            names = {"model": spec.label, "dataset": spec.log.name, "seed": spec.seed}
            names |= {name: x for name, x in spec.split.options.items() if x is not None}
            frames.append(rows.assign(**names, prediction=outcome.chance.astype(float).round(6)))
        return pd.concat(frames, ignore_index=True) if frames else pd.DataFrame()

    def write(self, folder: str | Path, *, overwrite: bool = False) -> None:
        frames = self.leaderboard, self.runs, self.differences
        tables = dict(zip(FILES[2:], map(csv_text, frames), strict=True))
        contents = {**pages("compare", self.parts()), **tables, **curves.curve_files(self.curve)}
        Output(Path(folder), overwrite).write(contents)

    def __str__(self) -> str:
        return self.markdown()


def _differences_table(rows: pd.DataFrame) -> Table:
    return Table.of(
        {
            "Model": title(row.model),
            "Difference in AUC (95% interval)": with_interval(row),
            "Corrected p": "-" if pd.isna(row.p) else f"{row.p:.2g}",
        }
        for row in rows.sort_values("difference", ascending=False).itertuples()
    )
