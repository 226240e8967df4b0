"""One run, from arrays to scores. It touches no file, so any process or machine can do it."""

import math
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from importlib.metadata import version
from pkgutil import resolve_name
from typing import Any

import numpy as np

from benchmark.data.splits import TEST, TRAIN, VALIDATION, runs_forward
from benchmark.scoring.metrics import auc, log_loss, score, score_mastery
from edugraph_core.data import Answers, Domain, Floats, Ids, positions
from edugraph_core.protocol import Model, Weights, require

LIBRARIES = "torch", "torch-geometric", "numpy", "scikit-learn"
_ONE_AT_A_TIME = threading.Lock()
"""torch's random state and thread count belong to the whole process."""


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


@dataclass(frozen=True)
class Outcome:
    summary: dict[str, Any]
    """Metrics, the learning curve, the settings in full and library versions."""
    rows: Ids
    chance: Floats
    weights: Weights = field(repr=False)


class _PrunedError(Exception):
    pass


def fit_and_score(job: Job) -> Outcome:
    validation = Query(job, VALIDATION)
    losses: list[float] = []
    scores: list[float] = []

    def validate(loss: float) -> float:
        chance = validation.ask(model)
        area = auc(validation.correct, chance)
        losses.append(float(loss))
        scores.append(-log_loss(validation.correct, chance) if math.isnan(area) else area)
        bar = job.prune_below[len(scores) - 1 :]
        if bar and max(scores) < bar[0]:
            raise _PrunedError
        return scores[-1]

    job.model_class()  # imports are not training time
    # On one thread, processor time is what the clock would show on an idle machine.
    clock = time.thread_time if job.device == "cpu" else time.perf_counter
    with seeded(job.seed):
        start, pruned = clock(), True
        model = job.build()
        with suppress(_PrunedError):
            model.fit(validate, job.device)
            pruned = False
        seconds = clock() - start
        final = Query(job, job.scored)
        chance = final.ask(model)
        metrics = score(final.correct, chance)
        if hasattr(model, "mastery"):
            metrics |= score_mastery(model.mastery(), job.answers[final.rows], job.domain)
    summary = {
        "metrics": metrics,
        "losses": losses,
        "scores": scores,
        "pruned": pruned,
        "seconds": seconds,
        "settings": asdict(job.config()),
        "versions": " ".join(f"{name}={version(name)}" for name in LIBRARIES),
    }
    return Outcome(summary, final.rows, chance, model.weights())


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """One thread and a fresh random state, so that numbers do not depend on the core count."""
    import torch
    from threadpoolctl import threadpool_limits

    with _ONE_AT_A_TIME, torch.random.fork_rng(devices=[]):
        threads = torch.get_num_threads()
        torch.set_num_threads(1)
        torch.set_flush_denormal(True)  # Adam's moments of rarely seen rows decay into denormals
        torch.manual_seed(seed)
        try:
            with threadpool_limits(1):
                yield
        finally:
            torch.set_flush_denormal(False)
            torch.set_num_threads(threads)
