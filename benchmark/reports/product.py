"""A product is something that a command makes: it measures numbers, and renders them as files."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import pandas as pd

from benchmark.files import Files
from benchmark.reports.record import RUNS, Record
from benchmark.reports.selection import Selection
from benchmark.runs.runner import Runner
from benchmark.runs.spec import RunSpec

Numbers = dict[str, pd.DataFrame]
"""Rows for the record, by file name."""


README = """\
# Results

Every table and figure here is made from the CSV files beside it, by `nox -s reproduce`.

"""


class Product(ABC):
    name: str
    """Its command, and the stem of its Markdown file."""
    models: Sequence[str] = ()
    datasets: Sequence[str] = ()

    def files(self) -> list[str]:
        """All that it may write, so that a user's own file is found before any work."""
        return [f"{self.name}.md", f"{self.name}.csv", RUNS]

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
