"""The `figures` command's product."""

import pandas as pd

from benchmark import registry
from benchmark.data.catalog import DATASETS
from benchmark.figures import numbers
from benchmark.files import Files
from benchmark.reports.csv_files import csv_text
from benchmark.reports.paper_table import cell_text, paper_cells
from benchmark.reports.papers import GCDM_DATASETS, TABLE3
from benchmark.reports.product import Numbers, Product
from benchmark.reports.record import RUNS, Record, runs_frame, summarise
from benchmark.reports.selection import Selection
from benchmark.reports.table import Table
from benchmark.runs.runner import Runner
from benchmark.runs.spec import RunSpec
from benchmark.scoring.clusters import CLUSTER_METRICS

GRAPH_MODELS = TABLE3.models
DOA_MODELS = "dina", "ncdm", "rcd", "sage", "gcdm"
CAPTIONS = {
    6: "t-SNE of GCDM's encoded students, coloured by mean score",
    7: "t-SNE of each graph model's encoded questions",
    8: "how those questions' vectors cluster by skill",
    9: "t-SNE of GCDM's skills",
    10: "the degree of agreement",
    11: "the mastery of a made-up student with the history that the paper describes",
}


def _file(figure: int) -> str:
    return f"numbers/figure{figure}.csv"


class Figures(Product):
    name = "figures"
    models = tuple(dict.fromkeys((*DOA_MODELS[:2], *GRAPH_MODELS)))
    datasets = GCDM_DATASETS

    def files(self) -> list[str]:
        made = [name for n in CAPTIONS for name in (_file(n), f"figure{n}.png")]
        return ["figures.md", "figure8.csv", "figure10.csv", RUNS, *made]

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
            6: map(numbers.student_map, gcdm),
            7: map(numbers.question_map, first),
            8: map(numbers.question_clusters, results),
            9: map(numbers.skill_map, gcdm),
            11: map(numbers.case_study, gcdm),
        }
        found = {_file(n): pd.concat(rows) for n, made in frames.items() if (rows := list(made))}
        return found | {RUNS: runs_frame(runner.run(self.runs(selection)))}

    def frames(self, record: Record, selection: Selection) -> dict[int, pd.DataFrame]:
        """What each figure shows, for those that the record and the selection allow."""
        models, datasets = selection.models_of(self.models), selection.datasets_of(self.datasets)
        runs = paper_cells(record[RUNS], models, datasets, "random", selection.seeds)
        frames = {10: summarise(runs[runs["model"].isin(DOA_MODELS)], ["doa", "doa_general"])}
        for figure in (n for n in CAPTIONS if _file(n) in record):
            rows = record[_file(figure)].assign(split="random", preset="paper", error="")
            rows = paper_cells(rows, models, datasets[:1], "random", selection.seeds)
            first = rows[rows["seed"] == rows["seed"].min()]
            frames[figure] = summarise(rows, CLUSTER_METRICS) if figure == 8 else first
        order = {"by": "model", "key": lambda names: names.map(models.index), "kind": "stable"}
        return {n: frames[n].sort_values(**order) for n in sorted(frames) if len(frames[n])}

    def render(self, record: Record, selection: Selection) -> dict[str, str]:
        parts, tables = [], {}
        for figure, rows in self.frames(record, selection).items():
            parts.append(f"## GCDM, Figure {figure}: {CAPTIONS[figure]}\n")
            parts.append(f"![Figure {figure}](figure{figure}.png)\n")
            if figure in (8, 10):
                parts.append(_table(rows, len(selection.seeds)))
                tables[f"figure{figure}.csv"] = csv_text(
                    rows.drop(columns=["split", "preset", "failed"])
                )
        return {"figures.md": "\n".join(parts), **tables}

    def draw(self, record: Record, selection: Selection) -> Files:
        from benchmark.figures import drawing

        artists = {
            6: drawing.students,
            7: drawing.questions,
            8: drawing.clusters,
            9: drawing.skills,
            10: drawing.agreement,
            11: drawing.radar,
        }
        frames = self.frames(record, selection)
        return {f"figure{n}.png": artists[n](rows) for n, rows in frames.items()}


def _table(summary: pd.DataFrame, seeds: int) -> str:
    labels = {
        "doa": "DOA",
        "doa_general": "DOA of mean mastery",
        "calinski_harabasz": "Calinski-Harabasz",
    }
    rows: dict[str, dict[str, str]] = {}
    for cell in summary.itertuples():
        row = rows.setdefault(cell.model, {"Model": registry.entry(cell.model).title})
        column = f"{DATASETS[cell.dataset].title} {labels.get(cell.metric, cell.metric)}"
        row[column] = cell_text(cell, seeds, 0 if cell.metric == "calinski_harabasz" else 3)
    return Table.of(rows.values()).markdown()
