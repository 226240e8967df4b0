"""GCDM's Table 1: the data sets."""

import pandas as pd

from benchmark.data.catalog import DATASETS
from benchmark.data.log import AnswerLog
from benchmark.reports.csv_files import csv_text
from benchmark.reports.papers import GCDM_DATASETS
from benchmark.reports.product import Numbers, Product
from benchmark.reports.record import Record
from benchmark.reports.selection import Selection
from benchmark.reports.table import Table
from benchmark.runs.runner import Runner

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


def statistics(log: AnswerLog) -> dict[str, float]:
    domain, links = log.domain, len(log.domain.link_skill)
    edges = 2 * (len(log) + links)
    return {
        "nodes": domain.nodes,
        "students": domain.students,
        "questions": domain.questions,
        "skills": domain.skills,
        "edges": edges,
        "answers": len(log),
        "answers per student": round(len(log) / domain.students, 2),
        "skills per question": round(links / domain.questions, 2),
        "density": round(edges / domain.nodes**2, 4),
    }


class DataTable(Product):
    name = "table1"
    datasets = GCDM_DATASETS
    numbers = "numbers/datasets.csv"

    def files(self) -> list[str]:
        return ["table1.md", "table1.csv", self.numbers]

    def measure(self, runner: Runner, selection: Selection) -> Numbers:
        chosen = selection.datasets_of(self.datasets)
        rows = [{"dataset": name, **statistics(selection.log(name))} for name in chosen]
        return {self.numbers: pd.DataFrame(rows)}

    def render(self, record: Record, selection: Selection) -> dict[str, str]:
        counts = record[self.numbers].set_index("dataset").astype(float)
        counts = counts[counts.index.isin(selection.datasets_of(self.datasets))]
        paper = pd.DataFrame(PAPER_COUNTS, counts.columns).T.reindex(counts.index)
        tidy = pd.DataFrame({"value": counts.stack(), "paper": paper.stack()})
        tidy["delta"] = (tidy["value"] - tidy["paper"]).round(4)
        columns = {}
        for name in counts.index:
            columns[DATASETS[name].title] = counts.loc[name]
            if name in PAPER_COUNTS:
                columns[f"{DATASETS[name].title}, paper"] = paper.loc[name]
        shown = pd.DataFrame(columns).map("{:,.10g}".format)
        table = Table(["Statistic", *shown], shown.itertuples()).markdown()
        notes = "\n" + DIFFERENCES if paper.notna().any(axis=None) else ""
        return {
            "table1.md": f"## GCDM, Table 1: the data sets\n\n{table}{notes}",
            "table1.csv": csv_text(tidy.rename_axis(["dataset", "statistic"]).reset_index()),
        }
