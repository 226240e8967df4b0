"""All that one run needs, and the rows that its model may see."""

from collections.abc import Mapping
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

import numpy as np

from benchmark.data.splits import TEST, TRAIN, VALIDATION, runs_forward
from edugraph_core.data import Answers, Domain, Floats, Ids, positions
from edugraph_core.protocol import Model, Weights, require


def resolve(target: str | type) -> type[Model]:
    """A model's class, given itself or where to import it from."""
    return resolve_name(target) if isinstance(target, str) else target


@dataclass(frozen=True)
class Job:
    target: str | type
    settings: Mapping[str, Any]
    tracing: bool
    answers: Answers
    domain: Domain
    part: Ids
    seed: int
    scored: int = TEST
    """The part whose metrics and predictions are returned."""
    device: str = "cpu"
    parent: Weights | None = None
    prune_below: tuple[float, ...] = ()
    """For a tuning trial: the best score so far that each epoch must reach for it to go on."""

    def model_class(self) -> type[Model]:
        return resolve(self.target)

    def config(self) -> Any:
        return self.model_class().Config(**self.settings)

    def build(self) -> Model:
        model = self.model_class()(self.config(), self.domain, self.answers[self.part == TRAIN])
        if self.parent is not None:
            model.start_from(self.parent)  # type: ignore[attr-defined]
        return model

    def rows(self, part: int) -> Ids:
        """The rows of a part that count. A student's first answer has no history to trace."""
        chosen = self.part == part
        return np.flatnonzero(
            chosen & (positions(self.answers.student) > 0) if self.tracing else chosen
        )

    def check(self) -> None:
        """Raise `UnsuitableError`, before any training, if this run cannot be done honestly."""
        if self.tracing:
            require(self.domain.ordered, "a tracing model needs an order or time column")
            require(
                runs_forward(self.answers, self.part),
                "a tracing model may not train on answers that follow held-out ones; "
                "use the student or future split",
            )
        for part in (TRAIN, VALIDATION, self.scored):
            outcomes = self.answers.correct[self.rows(part)]
            name = ("training", "validation", "test")[part]
            require(len(outcomes) > 0, f"too few answers to split: there are no {name} rows")
            require(
                part == VALIDATION or outcomes.min() < outcomes.max(),
                f"too few answers to split: the {len(outcomes)} {name} rows are all alike",
            )
        self.model_class().check(self.config(), self.domain, self.answers)


class Query:
    """What a model is shown in order to predict one part, and nothing more."""

    def __init__(self, job: Job, part: int) -> None:
        self.rows = job.rows(part)
        self.correct = job.answers.correct[self.rows]
        self.shown = job.answers[self.rows].hidden()
        self.wanted: Ids | slice = slice(None)
        if job.tracing:
            history = np.isin(job.answers.student, self.shown.student) & (job.part <= part)
            self.shown = job.answers[history]
            self.wanted = np.searchsorted(np.flatnonzero(history), self.rows)

    def ask(self, model: Model) -> Floats:
        chance = np.asarray(model.predict(self.shown))
        require(chance.shape == (len(self.shown),), "predict must return one number for each row")
        if not ((chance >= 0) & (chance <= 1)).all():
            raise FloatingPointError("the model predicted something that is not a probability")
        return chance[self.wanted]
