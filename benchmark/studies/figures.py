"""The runs and the numbers behind GCDM's Figures 6 to 11."""

import pandas as pd

from benchmark.runs.runner import Runner
from benchmark.runs.spec import RunSpec
from benchmark.studies import figure_numbers
from benchmark.studies.papers import GCDM_DATASETS, TABLE3
from benchmark.studies.record import RUNS, runs_frame
from benchmark.studies.selection import Selection
from benchmark.studies.study import Numbers, Study

GRAPH_MODELS = TABLE3.models
DOA_MODELS = "dina", "ncdm", "rcd", "sage", "gcdm"


def numbers_file(figure: int) -> str:
    return f"numbers/figure{figure}.csv"


class Figures(Study):
    name = "figures"
    models = tuple(dict.fromkeys((*DOA_MODELS[:2], *GRAPH_MODELS)))
    datasets = GCDM_DATASETS
    numbers = RUNS, *map(numbers_file, (6, 7, 8, 9, 11))

    def mapped(self, selection: Selection) -> list[RunSpec]:
        """The runs whose vectors are shown. The paper draws them from its first data set."""
        return selection.paper_runs(GRAPH_MODELS, self.datasets[:1], "random")

    def runs(self, selection: Selection) -> list[RunSpec]:
        return self.mapped(selection) + selection.paper_runs(DOA_MODELS, self.datasets, "random")

    def measure(self, runner: Runner, selection: Selection) -> Numbers:
        results = [r for r in runner.run(self.mapped(selection)) if not r.error]
        results = [r for r in results if r.spec.entry.embeddings]
        first = [r for r in results if r.spec.seed == min(selection.seeds)]
        gcdm = [r for r in first if r.spec.model == "gcdm"]
        frames = {
            6: map(figure_numbers.student_map, gcdm),
            7: map(figure_numbers.question_map, first),
            8: map(figure_numbers.question_clusters, results),
            9: map(figure_numbers.skill_map, gcdm),
            11: map(figure_numbers.case_study, gcdm),
        }
        found = {
            numbers_file(n): pd.concat(rows) for n, made in frames.items() if (rows := list(made))
        }
        return found | {RUNS: runs_frame(runner.run(self.runs(selection)))}


FIGURES = Figures()
