"""A study: the runs that it needs, and the numbers that it adds to the record."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import pandas as pd

from benchmark.runs.runner import Runner
from benchmark.runs.spec import RunSpec
from benchmark.studies.record import RUNS, runs_frame
from benchmark.studies.selection import Selection

Numbers = dict[str, pd.DataFrame]
"""Rows for the record, by file name."""


class Study(ABC):
    name: str
    """Its command, and the stem of its files."""
    models: Sequence[str] = ()
    datasets: Sequence[str] = ()
    numbers: Sequence[str] = (RUNS,)
    """The files of the record that it measures."""
    has_fast: bool = True
    """Whether `--preset fast` means anything to it."""

    def applies(self, selection: Selection) -> bool:
        has_models = not self.models or bool(selection.models_of(self.models))
        return has_models and bool(selection.datasets_of(self.datasets))

    @abstractmethod
    def runs(self, selection: Selection) -> list[RunSpec]:
        """What must be trained first."""

    def measure(self, runner: Runner, selection: Selection) -> Numbers:
        return {RUNS: runs_frame(runner.run(self.runs(selection)))}
