"""One run, from arrays to predictions. It touches no file, so any process or machine can do it."""

import math
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from importlib.metadata import version
from typing import Any

import numpy as np

from benchmark.data.parts import VALIDATION
from benchmark.runs.job import Job, Query
from benchmark.runs.pruning import should_prune
from benchmark.scoring.ranking import auc, validation_score
from edugraph_core.data import Floats, Ids
from edugraph_core.losses import log_loss
from edugraph_core.protocol import Model, Weights

LIBRARIES = "torch", "torch-geometric", "numpy", "scikit-learn"


@dataclass(frozen=True)
class Outcome:
    summary: dict[str, Any]
    """The learning curve, the settings in full and library versions."""
    rows: Ids
    chance: Floats
    mastery: Floats
    """[2, links of the scored answers]: the student's on the skill, and their mean over skills."""
    weights: Weights = field(repr=False)


class _PrunedError(Exception):
    pass


def train(job: Job) -> tuple[Model, dict[str, Any]]:
    """The model, and an account of its training. Whatever is ranked or kept is trained here.

    With no validation rows it trains for all its epochs.
    """
    validation = Query(job, VALIDATION)
    losses: list[float] = []
    scores: list[float] = []

    def score() -> float:
        if not len(validation.rows):
            return len(scores)
        if job.by_log_loss:
            return -log_loss(validation.correct, validation.ask(model, unrounded=True))
        return validation_score(validation.correct, validation.ask(model))

    def validate(loss: float) -> float:
        losses.append(float(loss))
        scores.append(score())
        if should_prune(scores, job.finished_trials):
            raise _PrunedError
        return scores[-1]

    # On one thread, processor time is what the clock would show on an idle machine.
    clock = time.thread_time if job.device == "cpu" else time.perf_counter
    start, pruned = clock(), True
    model = job.build()
    with suppress(_PrunedError):
        model.fit(validate, job.device)
        pruned = False
    seconds, area = clock() - start, math.nan
    if len(validation.rows):
        is_known = not job.by_log_loss and max(scores, default=-1) >= 0
        area = max(scores) if is_known else auc(validation.correct, validation.ask(model))
    return model, {
        "losses": losses,
        "scores": scores,
        "validation_auc": area,
        "pruned": pruned,
        "converged": model.converged,
        "seconds": seconds,
        "parameters": model.parameter_count(),
        "settings": asdict(job.config),
    }


def _reloaded(job: Job) -> tuple[Model, dict[str, Any]] | None:
    """The model that was trained for the next step, if its weights give its predictions again."""
    if job.trained is None:
        return None
    with suppress(Exception):  # a plug-in need not load its weights
        model = job.build()
        model.load(job.trained.weights)
        if np.allclose(Query(job, job.scored).ask(model), job.trained.chance, atol=1e-4):
            return model, dict(job.trained.summary)
    return None


def fit_and_predict(job: Job) -> Outcome:
    with job.seeded():
        reloaded = _reloaded(job)
    with job.seeded():
        model, summary = reloaded or train(job)
        final = Query(job, job.scored, job.ahead)
        chance = final.ask(model)
        mastery = _mastery_at(model, job, final.rows) if job.mastery else np.empty((2, 0))
    summary["versions"] = " ".join(f"{name}={version(name)}" for name in LIBRARIES)
    return Outcome(summary, final.rows, chance, mastery, model.weights())


def _mastery_at(model: Any, job: Job, rows: Ids) -> Floats:
    mastery = np.asarray(model.mastery())
    answer, skill = job.domain.skills_of(job.answers.question[rows])
    student = job.answers.student[rows][answer]
    return np.stack([mastery[student, skill], mastery.mean(1, dtype=np.float64)[student]])
