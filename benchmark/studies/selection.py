"""The seeds, models and data sets that a command is limited to."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from benchmark.data.catalog import LISTED, SEEDS
from benchmark.data.datasets import load_dataset
from benchmark.data.log import AnswerLog
from benchmark.data.splits import Split
from benchmark.messages import choose
from benchmark.models import registry
from benchmark.models.fast import FAST
from benchmark.runs.spec import RunSpec


@dataclass(frozen=True)
class Selection:
    """The part of a product that the user asked for. Empty means all that it declares."""

    seeds: Sequence[int] = SEEDS
    models: Sequence[str] = ()
    datasets: Sequence[str] = ()
    preset: str = "paper"
    """Of the papers' tables: their own settings, or `fast`."""
    logs: dict[str, AnswerLog] = field(default_factory=dict, compare=False, repr=False)

    def __post_init__(self) -> None:
        choose(self.preset, ("paper", "fast"), "preset for the papers' tables")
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
            RunSpec(model, self.log(dataset), Split(split), seed).with_preset(
                self.preset if model in FAST else "paper"
            )
            for seed in self.seeds
            for dataset in self.datasets_of(datasets)
            for model in self.models_of(models)
        ]
