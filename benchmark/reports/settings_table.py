"""GCKT's Table 1: the settings."""

import json

import pandas as pd

from benchmark.reports.csv_files import csv_text
from benchmark.reports.paper_table import paper_cells
from benchmark.reports.papers import GCKT_TABLE2
from benchmark.reports.product import Numbers, Product
from benchmark.reports.record import RUNS, Record, runs_frame
from benchmark.reports.selection import Selection
from benchmark.reports.table import Table
from benchmark.runs.runner import Runner
from benchmark.runs.spec import RunSpec

PAPER_SETTINGS = {"width": 32, "embedding": 32, "epochs": 150, "batch_size": 128}


class SettingsTable(Product):
    name = "gckt-table1"
    models = ("gckt",)
    datasets = GCKT_TABLE2.datasets

    def runs(self, selection: Selection) -> list[RunSpec]:
        return selection.paper_runs(self.models, self.datasets, GCKT_TABLE2.split)[:1]

    def measure(self, runner: Runner, selection: Selection) -> Numbers:
        return {RUNS: runs_frame(runner.run(self.runs(selection)))}

    def render(self, record: Record, selection: Selection) -> dict[str, str]:
        datasets = selection.datasets_of(self.datasets)
        runs = paper_cells(record[RUNS], self.models, datasets, GCKT_TABLE2.split, selection.seeds)
        used = {k: v for text in runs["settings"] for k, v in json.loads(text).items()}
        paper = PAPER_SETTINGS | {"optimizer": "Adam"}
        used["optimizer"] = "Adam"  # the trainer has no other
        rows = [(name, used.get(name, "-"), paper.get(name, "not given")) for name in paper | used]
        table = Table(["Setting", "Used", "Paper"], rows).markdown()
        return {
            "gckt-table1.md": f"## GCKT, Table 1: the settings\n\n{table}",
            "gckt-table1.csv": csv_text(
                pd.DataFrame(rows, columns=["setting", "value", "paper"]).astype(str)
            ),
        }
