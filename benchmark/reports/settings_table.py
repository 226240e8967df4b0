"""GCKT's Table 1: the settings."""

import json

import pandas as pd

from benchmark.csv_files import csv_text
from benchmark.reports.paper_table import paper_cells
from benchmark.reports.table import Table, pages
from benchmark.studies.papers import GCKT_TABLE1, GCKT_TABLE2
from benchmark.studies.record import RUNS, Record
from benchmark.studies.selection import Selection

PAPER_SETTINGS = {"width": 32, "embedding": 32, "epochs": 150, "batch_size": 128}


def render(record: Record, selection: Selection) -> dict[str, str]:
    datasets = selection.datasets_of(GCKT_TABLE1.datasets)
    runs = paper_cells(
        record[RUNS], GCKT_TABLE1.models, datasets, GCKT_TABLE2.split, selection.seeds
    )
    used = {k: v for text in runs["settings"] for k, v in json.loads(text).items()}
    paper = PAPER_SETTINGS | {"optimizer": "Adam"}
    used["optimizer"] = "Adam"  # the trainer has no other
    rows = [(name, used.get(name, "-"), paper.get(name, "not given")) for name in paper | used]
    table = Table(["Setting", "Used", "Paper"], rows)
    return {
        **pages("gckt-table1", ["## GCKT, Table 1: the settings\n", table]),
        "gckt-table1.csv": csv_text(
            pd.DataFrame(rows, columns=["setting", "value", "paper"]).astype(str)
        ),
    }
