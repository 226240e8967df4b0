"""The field's standard tables: what each runs, and the published figures that it stands beside."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from benchmark.data.cleaning import twin_pairs
from benchmark.data.parts import TEST
from benchmark.data.splits import Split
from benchmark.models.registry import entry, kind_of
from benchmark.runs.result import Result
from benchmark.runs.runner import Runner
from benchmark.runs.spec import RunSpec
from benchmark.scoring.ranking import auc
from benchmark.studies.record import STANDARD_RUNS, runs_frame
from benchmark.studies.selection import Selection
from benchmark.studies.study import Numbers, Study

WITHOUT_TWINS = "numbers/without-twins.csv"


@dataclass(frozen=True)
class StandardTable:
    dataset: str
    models: Sequence[str]
    published: Mapping[str, float]
    """Test AUC. A name that is no model of ours is shown with its published figure alone."""
    protocol: str
    source: str
    window: int | None = None
    by_question: Sequence[str] = ()
    """Models that get the questions' ids in place of skills, as for the published figure."""
    has_twins: bool = False
    split: str = "given"

    def data_of(self, model: str) -> str:
        return self.dataset + "-questions" * (model in self.by_question)

    def chosen(self, selection: Selection) -> list[str]:
        """Its own models that were chosen, and then any other chosen one of their kind."""
        own = [model for model in self.models if model in (selection.models or self.models)]
        alike = (m for m in selection.models if kind_of(m) == kind_of(self.models[0]))
        return list(dict.fromkeys([*own, *alike]))


_TRACING = (
    "bkt", "pfa", "best-lr", "boosted", "dkt", "dkt-plus", "dkvmn", "sakt", "akt", "simplekt",
    "gckt-plus",
)  # fmt: skip
_PYKT: dict[str, Any] = {
    "protocol": "pyKT's test students, with each of its five folds for validation, and at most 200 "
    "earlier answers for every model.",
    "source": "Published figures are those of pyKT (Liu et al., NeurIPS 2022) and of later papers "
    "under its protocol, as public leaderboards repeat them. We have not opened the papers.",
    "window": 200,
}
TABLES = [
    StandardTable(
        "assist2009-pykt",
        (*_TRACING[:-1], "gkt", _TRACING[-1]),
        {
            "dkt": 0.7541, "dkt-plus": 0.7547, "dkvmn": 0.7473, "sakt": 0.7246, "akt": 0.7853,
            "simplekt": 0.7744, "gkt": 0.7424, "IEKT": 0.7861, "QIKT": 0.7878, "ReKT": 0.7917,
        },
        has_twins=True,
        **_PYKT,
    ),
    StandardTable(
        "assist2015-pykt",
        _TRACING,
        {
            "dkt": 0.7271, "dkt-plus": 0.7285, "dkvmn": 0.7227, "sakt": 0.7114, "akt": 0.7281,
            "simplekt": 0.7248, "GKT": 0.7258,
        },
        **_PYKT,
    ),
    StandardTable(
        "statics",
        _TRACING,
        {"pfa": 0.69, "best-lr": 0.82, "dkt": 0.83, "sakt": 0.81},
        "Gervet et al.'s test students, with a tenth of the others for validation. DKT, DKT+, "
        "DKVMN and SAKT get question ids in place of skills.",
        "Published figures are from the README of Gervet et al.'s (2020) repository.",
        by_question=("dkt", "dkt-plus", "dkvmn", "sakt"),
    ),
    StandardTable(
        "algebra2005-part",
        (*_TRACING[:3], "das3h", *_TRACING[3:]),
        {},
        "This is no published split. A fifth of the students are the test set, and each seed draws "
        "its validation students from the others.",
        "No figure is published for this part of the data.",
        split="student",
    ),
    StandardTable(
        "junyi",
        ("bifactor", "irt", "mirt", "ncdm", "kancd", "kscd", "orcdf", "gcdm", "gcdm-plus"),
        {"irt": 0.8035, "mirt": 0.8087, "ncdm": 0.7772, "kancd": 0.7912, "orcdf": 0.8172},
        "The HierCDF paper's test answers, with a tenth of the others for validation.",
        "Published figures are from the README of ORCDF's repository (ECNU-ILOG/ORCDF), which "
        "draws its own 7:1:2 split of a sample of the same size.",
    ),
]  # fmt: skip


def chosen_tables(selection: Selection) -> Iterator[tuple[StandardTable, list[str]]]:
    """Each table that the selection touches, with its chosen models."""
    for table in TABLES:
        models = table.chosen(selection)
        if models and table.dataset in (selection.datasets or [table.dataset]):
            yield table, models


class Standard(Study):
    name = "standard"
    models = tuple(dict.fromkeys(model for table in TABLES for model in table.models))
    datasets = tuple(table.dataset for table in TABLES)
    numbers = STANDARD_RUNS, WITHOUT_TWINS
    has_fast = False

    def applies(self, selection: Selection) -> bool:
        return any(chosen_tables(selection))

    def runs(self, selection: Selection) -> list[RunSpec]:
        """A built-in model has its shipped preset, and a plug-in what `tune` found on that data."""
        bases = [
            RunSpec(
                model, selection.log(table.data_of(model)), Split(table.split, window=table.window),
                0, fixed_test=True,
            ).with_preset("tuned", own=bool(entry(model).source))
            for table, models in chosen_tables(selection)
            for model in models
        ]  # fmt: skip
        return [replace(base, seed=seed) for seed in selection.seeds for base in bases]

    def measure(self, runner: Runner, selection: Selection) -> Numbers:
        results = runner.run(self.runs(selection))
        twinned = [table.dataset for table in TABLES if table.has_twins]
        rows = _without_twins([r for r in results if r.spec.log.name in twinned and not r.error])
        return {STANDARD_RUNS: runs_frame(results)} | ({WITHOUT_TWINS: rows} if len(rows) else {})


def _without_twins(results: Sequence[Result]) -> pd.DataFrame:
    """Each run's AUC without the test students whose twin is outside the test set."""
    rows, leaked = [], {}
    for result in results:
        spec, log, outcome = result.spec, result.spec.log, result.outcome()
        if log not in leaked:
            pairs = twin_pairs(log)
            tested = np.isin(pairs, log.answers.student[log.part == TEST])
            leaked[log] = np.unique(pairs[tested & ~tested[:, ::-1]])
        kept = ~np.isin(log.answers.student[outcome.rows], leaked[log])
        area = auc(log.answers.correct[outcome.rows][kept], outcome.chance[kept])
        rows.append((spec.label, log.name, spec.seed, round(area, 6), len(leaked[log])))
    return pd.DataFrame(rows, columns=["model", "dataset", "seed", "auc", "left_out"])


STANDARD = Standard()
