"""A paper's results table, with our numbers in its layout and the paper's below."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from benchmark import registry
from benchmark.data.catalog import DATASETS
from benchmark.messages import UserError
from benchmark.reports.csv_files import csv_text
from benchmark.reports.product import Numbers, Product
from benchmark.reports.record import RUNS, Record, runs_frame, summarise
from benchmark.reports.selection import Selection
from benchmark.reports.table import Table, number, spread
from benchmark.runs.runner import Runner
from benchmark.runs.spec import RunSpec


def paper_cells(
    runs: pd.DataFrame,
    models: Sequence[str],
    datasets: Sequence[str],
    split: str,
    seeds: Sequence[int],
) -> pd.DataFrame:
    """The recorded runs of some models under the `paper` preset."""
    wanted = runs["model"].isin(models) & runs["dataset"].isin(datasets) & runs["seed"].isin(seeds)
    return runs[wanted & (runs["split"] == split) & (runs["preset"] == "paper")]


def cell_text(cell: Any, seeds: int, digits: int = 3) -> str:
    """A row of `summarise`. It says so if any seed failed or is missing."""
    if cell.failed:
        return f"failed ({cell.failed} of {seeds} seeds)"
    short = f" ({cell.seeds} of {seeds} seeds)" if 0 < cell.seeds < seeds else ""
    return spread(cell.mean, cell.std, digits) + short


@dataclass(frozen=True)
class PaperTable(Product):
    name: str
    title: str
    split: str
    metrics: Sequence[str]
    paper_datasets: Sequence[str]
    paper: Mapping[str, Sequence[float]]
    """For each row, the paper's numbers: every metric on the first data set, then on the next."""
    models: Sequence[str] = ()
    datasets: Sequence[str] = ()
    private: str = ""
    """One of the paper's data sets that is not published."""
    base_rates: Sequence[float] = ()
    """The paper's scoring rate on each test set, where it gives one."""

    def runs(self, selection: Selection) -> list[RunSpec]:
        return selection.paper_runs(self.models, self.datasets, self.split)

    def measure(self, runner: Runner, selection: Selection) -> Numbers:
        return {RUNS: runs_frame(runner.run(self.runs(selection)))}

    def render(self, record: Record, selection: Selection) -> dict[str, str]:
        models, datasets = selection.models_of(self.models), selection.datasets_of(self.datasets)
        runs = paper_cells(record[RUNS], models, datasets, self.split, selection.seeds)
        if runs.empty:
            raise UserError(f"the record has none of the chosen runs of {self.name}")
        datasets += [self.private] if self.private and "simulated" not in datasets else []
        cells = self.cells(runs, models, datasets)
        seeds = len(selection.seeds)

        def ours(cell: Any) -> str:
            if cell.dataset == self.private:
                return "private data"
            return cell_text(cell, seeds) if cell.seeds or cell.failed else "not run"

        def theirs(cell: Any) -> str:
            return number(cell.paper) + (
                "" if pd.isna(cell.delta) else f" ({number(cell.delta, sign='+')})"
            )

        parts = [
            f"## {self.title}\n",
            f"Mean ± standard deviation over {seeds} seed{'s' * (seeds > 1)}, on the "
            f"`{self.split}` split with the `paper` preset.\n",
            self.layout(cells, ours),
        ]
        if cells["paper"].notna().any():
            parts += [
                "The paper's numbers, with ours minus theirs in brackets.\n",
                self.layout(cells, theirs),
            ]
        if self.base_rates:
            parts.append(self.guessing(runs))
        return {
            f"{self.name}.md": "\n".join(parts),
            f"{self.name}.csv": csv_text(cells.drop(columns="failed")),
        }

    def cells(
        self, runs: pd.DataFrame, models: Sequence[str], datasets: Sequence[str]
    ) -> pd.DataFrame:
        keys = ["model", "dataset", "metric"]
        index = pd.MultiIndex.from_product([models, datasets, self.metrics], names=keys)
        cells = summarise(runs, self.metrics).set_index(keys).reindex(index)
        counts = cells[["seeds", "failed"]].fillna(0).astype(int)
        columns = [(dataset, metric) for dataset in self.paper_datasets for metric in self.metrics]
        published = {
            (model, *column): value
            for model, values in self.paper.items()
            for column, value in zip(columns, values, strict=True)
        }
        cells = cells[["mean", "std"]].join(counts)
        cells["paper"] = [published.get(key, math.nan) for key in index]
        cells["delta"] = (cells["mean"] - cells["paper"]).round(5)
        return cells.reset_index()

    def layout(self, cells: pd.DataFrame, text: Callable[[Any], str]) -> str:
        rows: dict[str, dict[str, str]] = {}
        for cell in cells.itertuples():
            title = DATASETS[cell.dataset].title if cell.dataset in DATASETS else cell.dataset
            row = rows.setdefault(cell.model, {"Model": registry.entry(cell.model).title})
            row[f"{title} {cell.metric.upper()}"] = text(cell)
        return Table.of(rows.values()).markdown()

    def guessing(self, runs: pd.DataFrame) -> str:
        rates = runs.dropna(subset="scoring_rate").drop_duplicates(["dataset", "seed"])
        published = dict(zip(self.paper_datasets, self.base_rates, strict=True))
        rows = [
            (
                DATASETS[dataset].title,
                number(rate.mean()),
                number(published.get(dataset, math.nan)),
                number(rate.clip(lower=1 - rate).mean()),
            )
            for dataset, rate in rates.groupby("dataset")["scoring_rate"]
        ]
        headers = "Test set", "Scoring rate", "Paper's scoring rate", "Majority class's accuracy"
        return Table(headers, rows).markdown()
