"""What `compare` returns, and the files that it is written as."""

from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path

import pandas as pd

from benchmark.csv_files import csv_text
from benchmark.data.parts import TEST
from benchmark.outputs import Output
from benchmark.progress import working
from benchmark.reports import curves, reliability, slice_pages
from benchmark.reports.layout import (
    METRICS,
    TIDY,
    costs,
    differences_table,
    leaderboard,
    plain_title,
    ranked,
)
from benchmark.reports.table import Part, heading, markdown, pages
from benchmark.runs.manifest import manifest, manifest_name
from benchmark.runs.result import Result
from benchmark.scoring.paired import ALPHA
from benchmark.studies.boards import Board, boards_of
from benchmark.studies.comparison import Contest
from benchmark.studies.record import runs_frame, summarise

FEW_TEST_ANSWERS = 200
FRAMES = "compare.csv", "runs.csv", "differences.csv"


def files_of(contest: Contest) -> list[str]:
    found = ["compare.md", "compare.tex", *FRAMES, *reliability.FILES, manifest_name("compare")]
    found += curves.FILES if len(contest.splits) > 1 else ()
    found += slice_pages.FILES if contest.slices or contest.slice_by else ()
    return found


@dataclass(frozen=True)
class Comparison:
    contest: Contest = field(repr=False)
    results: list[Result] = field(repr=False)
    differences: pd.DataFrame = field(repr=False)
    """Each model's metric minus that of the `against` model; empty without one."""
    slices: pd.DataFrame = field(repr=False)
    """A row for each model and level of each slice; empty unless they were asked for."""

    @cached_property
    def boards(self) -> list[Board]:
        """The two kinds of model are never ranked together."""
        return boards_of(self.results)

    @property
    def runs(self) -> pd.DataFrame:
        """One row for each run."""
        return runs_frame(self.results)

    @property
    def leaderboard(self) -> pd.DataFrame:
        """One row for each model, data set and metric, with each board's best model first."""
        frames = []
        for board in self.boards:
            runs = runs_frame(board.results)
            cells = ranked(summarise(runs, METRICS), self.contest.metric)
            cells = cells.query("seeds > 0 or failed > 0")
            own = cells[TIDY].join(costs(runs), "model").assign(failed=cells["failed"])
            frames.append(own.assign(**board.split.options))
        return pd.concat(frames, ignore_index=True)

    @property
    def curve(self) -> pd.DataFrame:
        """The metric at each train fraction, support or horizon; empty unless there are several."""
        return curves.curve(self.runs, self.contest.metric)

    @property
    def reliability(self) -> pd.DataFrame:
        """Each model's predicted and observed rates, in ten bins of prediction."""
        return pd.concat(map(reliability.reliability, self.boards), ignore_index=True)

    def parts(self) -> list[Part]:
        parts = [part for board in self.boards for part in self._parts_of(board)]
        return parts + (curves.curve_parts(points) if len(points := self.curve) else [])

    def _parts_of(self, board: Board) -> list[Part]:
        runs, metric = runs_frame(board.results), self.contest.metric
        tested, paired = len(board.results[0].spec.rows(TEST)), board.rows_of(self.differences)
        rival = next(iter(paired["against"]), "")
        title = f"{board}, {tested:,} test answers"
        title += " (too few to rank on)" if tested < FEW_TEST_ANSWERS else ""
        differing = list(paired["model"][paired["p"] < ALPHA])
        parts: list[Part] = [
            heading(title),
            leaderboard(runs, runs["seed"].nunique(), metric, rival=rival, significant=differing),
        ]
        if rival:
            parts.append(heading(f"{title}, against {plain_title(rival)}"))
            parts.append(differences_table(paired, metric))
        if len(self.slices):
            parts += slice_pages.slice_parts(board, self.slices, metric)
        return parts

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
        with working("drawing"):
            contents = {
                **pages("compare", self.parts()),
                **dict(zip(FRAMES, map(csv_text, frames), strict=True)),
                **reliability.reliability_files(self.boards),
                **slice_pages.slice_files(self.boards, self.slices, self.contest.metric),
                **curves.curve_files(self.curve),
                **manifest("compare", self.results, asdict(self.contest)),
            }
        Output(Path(folder), overwrite).write(contents, stale=slice_pages.FILES)

    def __str__(self) -> str:
        return self.markdown()
