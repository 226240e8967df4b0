"""All that one run needs, and the rows that its model may see."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from importlib import import_module
from typing import TYPE_CHECKING, Any

import numpy as np

from benchmark.data.parts import SUPPORT, TEST, TRAIN, VALIDATION, runs_forward
from benchmark.digests import OWN_PACKAGES
from benchmark.runs.ahead import ahead_queries, predicted
from edugraph_core.data import Answers, Domain, Floats, Ids, Mask, Queries, positions
from edugraph_core.predictor import Predictor
from edugraph_core.protocol import Model, UnsuitableError, Weights, require
from edugraph_core.seeding import seeded
from edugraph_core.sequences.windows import scoring_pieces, stride, training_pieces

if TYPE_CHECKING:
    from benchmark.runs.fitting import Outcome


class TooFewAnswersError(UnsuitableError):
    """A part of the split is empty, or has one outcome only."""


def scored_rows(answers: Answers, chosen: Mask, tracing: bool) -> Ids:
    """Those of `chosen` that count. A student's first answer has no history to trace."""
    return np.flatnonzero(chosen & (positions(answers.student) > 0) if tracing else chosen)


@dataclass(frozen=True)
class Job:
    kind: type[Model]
    config: Any
    tracing: bool
    answers: Answers
    domain: Domain
    part: Ids
    seed: int
    scored: int = TEST
    """The part whose predictions are returned."""
    device: str = "cpu"
    parent: Weights | None = None
    finished_trials: tuple[Mapping[int, float], ...] = ()
    """For a tuning trial: the others' scores by epoch, against which it is pruned."""
    window: int | None = None
    ahead: int = 1
    """Above 1, `trained` is the same run at 1, whose model is asked again."""
    trained: "Outcome | None" = None
    new_students: bool = False
    """Whether held-out students are predicted from their support alone."""
    mastery: bool = False
    """Whether to return the model's mastery of the scored answers' skills."""
    by_log_loss: bool = False
    """Whether validation judges the chances themselves, and not only their order."""

    def seeded(self) -> AbstractContextManager[None]:
        if self.kind.__module__.partition(".")[0] not in OWN_PACKAGES:
            import_module("torch")  # a plug-in may draw from it, and import it only then
        return seeded(self.seed)

    def build(self) -> Model:
        domain, train = self.domain, self.answers[self.part == TRAIN]
        if self.window:
            train = training_pieces(train, self.window)
            pieces = domain.students + len(self.answers) // stride(self.window)
            domain = replace(domain, students=pieces)
        model = self.kind(self.config, domain, train)
        if self.parent is not None:
            model.start_from(self.parent)  # type: ignore[attr-defined]
        return model

    def rows(self, part: int) -> Ids:
        return scored_rows(self.answers, self.part == part, self.tracing)

    def check(self) -> None:
        """Raise `UnsuitableError`, before any training, if this run cannot be done honestly."""
        require(
            not self.tracing or runs_forward(self.answers, self.part),
            "a tracing model may not train on answers that follow held-out ones; "
            "use the student or future split",
        )
        for part in (TRAIN, VALIDATION, self.scored):
            outcomes = self.answers.correct[self.rows(part)]
            name = ("training", "validation", "test")[part]
            if not len(outcomes):
                raise TooFewAnswersError(f"too few answers to split: there are no {name} rows")
            if part != VALIDATION and outcomes.min() == outcomes.max():
                raise TooFewAnswersError(
                    f"too few answers to split: the {len(outcomes)} {name} rows are all alike"
                )
        self.kind.check(self.config, self.domain, self.answers)


class Query:
    """What a model is shown in order to predict one part, and nothing more."""

    def __init__(self, job: Job, part: int, ahead: int = 1) -> None:
        self.job, self.rows = job, job.rows(part)
        self.correct = job.answers.correct[self.rows]
        self.shown = job.answers[self.rows].hidden()
        self.wanted: Ids | slice = slice(None)
        self.asked: Queries | None = None
        if job.tracing and not job.new_students:
            kept = np.isin(job.answers.student, self.shown.student) & (job.part <= part)
            history, wanted = job.answers[kept], np.searchsorted(np.flatnonzero(kept), self.rows)
            self.shown, row = history, np.arange(len(history))
            if job.window:
                self.shown, row = scoring_pieces(history, job.window)
            if ahead > 1:
                self.asked = ahead_queries(history, wanted, ahead, self.shown, row)
            else:
                self.wanted = row[wanted]

    def ask(self, model: Model, *, unrounded: bool = False) -> Floats:
        if self.job.new_students:
            chance = self._from_support(model, self.shown)
        elif self.asked:
            chance = predicted(model, self.shown, self.asked)
        else:
            chance = np.asarray((model.unrounded if unrounded else model.predict)(self.shown))
        rows = len(self.rows if self.asked else self.shown)
        require(chance.shape == (rows,), "predict must return one number for each row")
        if not ((chance >= 0) & (chance <= 1)).all():
            raise FloatingPointError("the model predicted something that is not a probability")
        return chance[self.wanted]

    def _from_support(self, model: Model, pairs: Answers) -> Floats:
        job = self.job
        support = job.answers[(job.part == SUPPORT) & np.isin(job.answers.student, pairs.student)]
        if job.window:
            support = support[positions(support.student[::-1])[::-1] < job.window]
        seen = np.bincount(support.student, minlength=job.domain.students)[pairs.student]
        restored = Predictor(type(model), job.config, job.domain, model.state(), job.tracing)
        return restored(support, Queries(pairs.student, seen, pairs.question))
