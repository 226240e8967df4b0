"""One run, from arrays to predictions. It touches no file, so any process or machine can do it."""

import time
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from importlib.metadata import version
from typing import Any

import numpy as np

from benchmark.data.parts import VALIDATION
from benchmark.models.seeding import seeded
from benchmark.runs.job import Job, Query
from benchmark.scoring.ranking import log_loss, validation_score
from edugraph_core.data import Floats, Ids
from edugraph_core.protocol import Weights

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


def fit_and_predict(job: Job) -> Outcome:
    validation = Query(job, VALIDATION)
    losses: list[float] = []
    scores: list[float] = []

    def validate(loss: float) -> float:
        losses.append(float(loss))
        found = validation.correct, validation.ask(model, unrounded=job.by_log_loss)
        scores.append(-log_loss(*found) if job.by_log_loss else validation_score(*found))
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
        mastery = _mastery_at(model, job, final.rows) if job.mastery else np.empty((2, 0))
    summary = {
        "losses": losses,
        "scores": scores,
        "pruned": pruned,
        "seconds": seconds,
        "settings": asdict(job.config()),
        "versions": " ".join(f"{name}={version(name)}" for name in LIBRARIES),
    }
    return Outcome(summary, final.rows, chance, mastery, model.weights())


def _mastery_at(model: Any, job: Job, rows: Ids) -> Floats:
    mastery = np.asarray(model.mastery())
    answer, skill = job.domain.skills_of(job.answers.question[rows])
    student = job.answers.student[rows][answer]
    return np.stack([mastery[student, skill], mastery.mean(1, dtype=np.float64)[student]])
