"""The counts behind GCDM's Table 1."""

import pandas as pd

from benchmark.data.log import AnswerLog
from benchmark.runs.runner import Runner
from benchmark.runs.spec import RunSpec
from benchmark.studies.papers import GCDM_DATASETS
from benchmark.studies.selection import Selection
from benchmark.studies.study import Numbers, Study

COUNTS = "numbers/datasets.csv"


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


class DataCounts(Study):
    name = "table1"
    datasets = GCDM_DATASETS
    numbers = (COUNTS,)

    def runs(self, selection: Selection) -> list[RunSpec]:
        return []

    def measure(self, runner: Runner, selection: Selection) -> Numbers:
        chosen = selection.datasets_of(self.datasets)
        rows = [{"dataset": name, **statistics(selection.log(name))} for name in chosen]
        return {COUNTS: pd.DataFrame(rows)}


DATA_COUNTS = DataCounts()
