"""What `compare` returns, and the files that it is written as."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from benchmark import registry
from benchmark.audit.verdicts import with_interval
from benchmark.data.splits import TEST
from benchmark.outputs import Output
from benchmark.reports.csv_files import csv_text
from benchmark.reports.leaderboard import COLUMNS, TIDY, leaderboard, title
from benchmark.reports.record import runs_frame, summarise
from benchmark.reports.table import Table, markdown_text
from benchmark.runs.result import Result

FEW_TEST_ANSWERS = 200
FILES = "compare.md", "compare.csv", "compare.tex", "runs.csv", "differences.csv"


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
            ["dataset", "split", runs["model"].map(kind_of)], sort=False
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

    def write(self, folder: str | Path, *, overwrite: bool = False) -> None:
        latex = "\n".join(table.latex(heading) for heading, table in self.tables())
        frames = map(csv_text, (self.leaderboard, self.runs, self.differences))
        contents = self.markdown(), next(frames), latex, *frames
        Output(Path(folder), overwrite).write(dict(zip(FILES, contents, strict=True)))

    def __str__(self) -> str:
        return self.markdown()


def kind_of(label: str) -> registry.Kind:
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
