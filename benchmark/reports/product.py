"""A product is something that a command makes: it measures numbers, and renders them as files."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd

from benchmark import registry
from benchmark.data.catalog import LISTED, SEEDS
from benchmark.data.datasets import load_dataset
from benchmark.data.log import AnswerLog
from benchmark.files import Files
from benchmark.messages import choose
from benchmark.reports.record import Record
from benchmark.runs.runner import Runner
from benchmark.runs.spec import RunSpec

Numbers = dict[str, pd.DataFrame]
"""Rows for the record, by file name."""


README = """\
# Results

Every table and figure here is made from the CSV files beside it, by `nox -s reproduce`.

"""


@dataclass(frozen=True)
class Selection:
    """The part of a product that the user asked for. Empty means all that it declares."""

    seeds: Sequence[int] = SEEDS
    models: Sequence[str] = ()
    datasets: Sequence[str] = ()
    logs: dict[str, AnswerLog] = field(default_factory=dict, compare=False, repr=False)

    def __post_init__(self) -> None:
        for model in self.models:
            registry.entry(model)
        for dataset in self.datasets:
            choose(dataset, LISTED, "data set")

    def log(self, dataset: str) -> AnswerLog:
        if dataset not in self.logs:
            self.logs[dataset] = load_dataset(dataset)
        return self.logs[dataset]

    def models_of(self, declared: Sequence[str]) -> list[str]:
        """The declared models that were chosen, and any chosen plug-in of the same kind."""
        kind = registry.entry(declared[0]).kind
        own = [m for m in self.models if (e := registry.entry(m)).source and e.kind == kind]
        return [m for m in declared if m in self.models or not self.models] + own

    def datasets_of(self, declared: Sequence[str]) -> list[str]:
        """The declared data sets that were chosen. Simulated data can stand in for any."""
        return [d for d in self.datasets or declared if d in declared or d == "simulated"]

    def paper_runs(
        self, models: Sequence[str], datasets: Sequence[str], split: str
    ) -> list[RunSpec]:
        """Seed by seed, so that the time left can be judged from the start."""
        return [
            RunSpec(model, self.log(dataset), split, seed)
            for seed in self.seeds
            for dataset in self.datasets_of(datasets)
            for model in self.models_of(models)
        ]


class Product(ABC):
    name: str
    """Its command, and the stem of its Markdown file."""
    models: Sequence[str] = ()
    datasets: Sequence[str] = ()

    def applies(self, selection: Selection) -> bool:
        has_models = not self.models or bool(selection.models_of(self.models))
        return has_models and bool(selection.datasets_of(self.datasets))

    def runs(self, selection: Selection) -> list[RunSpec]:
        """What must be trained first."""
        return []

    @abstractmethod
    def measure(self, runner: Runner, selection: Selection) -> Numbers: ...

    @abstractmethod
    def render(self, record: Record, selection: Selection) -> dict[str, str]:
        """Its tables, from the record alone."""

    def draw(self, record: Record, selection: Selection) -> Files:
        """Its pictures, from the record alone."""
        return {}


def render(products: Sequence[Product], record: Record, selection: Selection) -> dict[str, str]:
    """The products' text files and, for several products, a README that shows them all."""
    texts = {k: v for p in products for k, v in p.render(record, selection).items()}
    if len(products) > 1:
        texts["README.md"] = README + "\n".join(texts[f"{p.name}.md"] for p in products)
    return texts
