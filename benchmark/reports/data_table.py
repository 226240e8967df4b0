"""GCDM's Table 1: the data sets."""

import pandas as pd

from benchmark.csv_files import csv_text
from benchmark.data.catalog import DATASETS
from benchmark.reports.table import Table, pages
from benchmark.studies.data_counts import COUNTS, DATA_COUNTS
from benchmark.studies.record import Record
from benchmark.studies.selection import Selection

PAPER_COUNTS = {
    "assist0910": (21_998, 4128, 17_746, 123, 581_744, 267_415, 64.78, 1.37, 0.0012),
    "assist2017": (4974, 1709, 3162, 102, 1_891_956, 942_816, 551.67, 1.0, 0.0764),
}
DIFFERENCES = """\
- **ASSIST0910, students and questions.** The paper's counts are the largest ids in the files, and
  some ids have no answers. Its answers per student and its nodes follow from them.
- **ASSIST0910, links.** `item.csv` repeats questions, and repeats skills within a row. We count
  each link once, which gives fewer edges and fewer skills a question.
- **ASSIST2017, students and answers.** Four students are in none of the public folds.
- **ASSIST2017, skills.** The paper has one skill a question. Taking each question's commonest
  leaves some of the 102 unused.
- **Density** is edges, reverse ones included, over nodes squared, so it follows from the rest.
"""


def render(record: Record, selection: Selection) -> dict[str, str]:
    counts = record[COUNTS].set_index("dataset").astype(float)
    counts = counts[counts.index.isin(selection.datasets_of(DATA_COUNTS.datasets))]
    paper = pd.DataFrame(PAPER_COUNTS, counts.columns).T.reindex(counts.index)
    tidy = pd.DataFrame({"value": counts.stack(), "paper": paper.stack()})
    tidy["delta"] = (tidy["value"] - tidy["paper"]).round(4)
    columns = {}
    for name in counts.index:
        columns[DATASETS[name].title] = counts.loc[name]
        if name in PAPER_COUNTS:
            columns[f"{DATASETS[name].title}, paper"] = paper.loc[name]
    shown = pd.DataFrame(columns).map("{:,.10g}".format)
    table = Table(["Statistic", *shown], shown.itertuples())
    notes = [DIFFERENCES] if paper.notna().any(axis=None) else []
    return {
        **pages("table1", ["## GCDM, Table 1: the data sets\n", table, *notes]),
        "table1.csv": csv_text(tidy.rename_axis(["dataset", "statistic"]).reset_index()),
    }
