"""Runs that can be ranked together."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from benchmark.data.splits import Split
from benchmark.runs.result import Result


@dataclass(frozen=True)
class Board:
    """One kind of model on one data set and split. Seed by seed, all have the same test rows."""

    dataset: str
    kind: str
    split: Split
    runs: dict[str, list[Result]] = field(default_factory=dict, compare=False, repr=False)
    """By the model's label."""

    @property
    def results(self) -> list[Result]:
        return [result for results in self.runs.values() for result in results]

    @property
    def names(self) -> dict[str, Any]:
        """The columns that tell its rows from another board's."""
        given = {name: x for name, x in self.split.options.items() if x is not None}
        return {"dataset": self.dataset, **given}

    def finished(self) -> dict[str, list[Result]]:
        """The models with no failed run: a mean of the seeds that survived would mislead."""
        return {k: own for k, own in self.runs.items() if not any(run.error for run in own)}

    def rows_of(self, frame: Any) -> Any:
        """Its own rows of a frame with `model` and every board's `names`."""
        own = frame["model"].isin(self.runs)
        for name, value in self.names.items():
            own &= frame[name] == value if name in frame else False
        return frame[own]

    def __str__(self) -> str:
        return f"{self.dataset}: {self.kind} models, {self.split.name} split{self.split.details}"


def boards_of(results: Iterable[Result]) -> list[Board]:
    found: dict[Board, Board] = {}
    for result in results:
        spec = result.spec
        board = Board(spec.log.name, spec.entry.kind, spec.split)
        found.setdefault(board, board).runs.setdefault(spec.label, []).append(result)
    return list(found)
