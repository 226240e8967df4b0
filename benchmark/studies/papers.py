"""The papers' results tables, as declarations."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from benchmark.runs.spec import RunSpec
from benchmark.studies.selection import Selection
from benchmark.studies.study import Study

GCDM_DATASETS = "assist0910", "assist2017"


@dataclass(frozen=True)
class PaperTable(Study):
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


_TABLE2 = {
    "irt": (0.654, 0.472, 0.681, 0.658, 0.464, 0.668),
    "mirt": (0.707, 0.461, 0.716, 0.668, 0.461, 0.678),
    "dina": (0.644, 0.495, 0.680, 0.613, 0.519, 0.654),
    "ncdm": (0.726, 0.441, 0.752, 0.685, 0.453, 0.699),
    "rcd": (0.724, 0.427, 0.761, 0.694, 0.450, 0.709),
    "gcn": (0.710, 0.461, 0.725, 0.652, 0.467, 0.668),
    "rgcn": (0.718, 0.449, 0.749, 0.682, 0.455, 0.697),
    "sage": (0.723, 0.437, 0.751, 0.690, 0.452, 0.704),
    "gin": (0.721, 0.437, 0.750, 0.689, 0.452, 0.701),
    "gat": (0.721, 0.442, 0.751, 0.676, 0.464, 0.681),
    "gcd-irt": (0.669, 0.451, 0.720, 0.673, 0.457, 0.687),
    "gcd-mirt": (0.719, 0.454, 0.738, 0.692, 0.450, 0.705),
    "gcd-ncdm": (0.722, 0.439, 0.747, 0.684, 0.456, 0.693),
    "gcdm-no-aggregator": (0.726, 0.428, 0.763, 0.692, 0.450, 0.707),
    "gcdm-no-propagator": (0.725, 0.427, 0.761, 0.691, 0.451, 0.709),
    "gcdm": (0.729, 0.425, 0.766, 0.695, 0.448, 0.712),
}
TABLE2 = PaperTable(
    name="table2",
    title="GCDM, Table 2: predicting students' answers",
    split="random",
    metrics=("acc", "rmse", "auc"),
    models=tuple(_TABLE2),
    datasets=GCDM_DATASETS,
    paper_datasets=GCDM_DATASETS,
    paper=_TABLE2,
)

_TABLE3 = {
    "rcd": (0.656, 0.472, 0.604, 0.583, 0.491, 0.579),
    "gcn": (0.641, 0.481, 0.599, 0.578, 0.498, 0.529),
    "rgcn": (0.655, 0.489, 0.572, 0.581, 0.491, 0.559),
    "sage": (0.527, 0.611, 0.515, 0.542, 0.521, 0.510),
    "gin": (0.621, 0.500, 0.586, 0.569, 0.502, 0.516),
    "gat": (0.652, 0.535, 0.611, 0.525, 0.502, 0.526),
    "gcdm": (0.664, 0.469, 0.624, 0.591, 0.487, 0.580),
}
TABLE3 = PaperTable(
    name="table3",
    title="GCDM, Table 3: questions that nobody has answered yet",
    split="cold-question",
    metrics=("acc", "rmse", "auc"),
    models=tuple(_TABLE3),
    datasets=GCDM_DATASETS,
    paper_datasets=GCDM_DATASETS,
    paper=_TABLE3,
    base_rates=(0.652, 0.422),
)

GCKT_TABLE2 = PaperTable(
    name="gckt-table2",
    title="GCKT, Table 2: knowledge tracing",
    split="student",
    metrics=("auc", "acc"),
    models=("dkt", "gkt", "gckt", "gckt-no-time"),
    datasets=("assist2009", "cloze"),
    paper_datasets=("assist2009", "DH-jhs2023"),
    private="DH-jhs2023",
    paper={
        "dkt": (0.757, 0.707, 0.752, 0.748),
        "gkt": (0.768, 0.721, 0.759, 0.746),
        "gckt": (0.790, 0.732, 0.773, 0.767),
    },
)


class Settings(Study):
    """GCKT's Table 1. One run shows the settings that were used."""

    name = "gckt-table1"
    models = ("gckt",)
    datasets = GCKT_TABLE2.datasets

    def runs(self, selection: Selection) -> list[RunSpec]:
        return selection.paper_runs(self.models, self.datasets, GCKT_TABLE2.split)[:1]


GCKT_TABLE1 = Settings()


def published_auc(model: str, dataset: str, split: str) -> float:
    """NaN where the papers give none."""
    for table in (TABLE2, TABLE3, GCKT_TABLE2):
        if table.split == split and model in table.paper and dataset in table.paper_datasets:
            column = table.paper_datasets.index(dataset) * len(table.metrics)
            return table.paper[model][column + table.metrics.index("auc")]
    return math.nan
