"""One run, from arrays to scores. It touches no file, so any process or machine can do it."""

import math
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from importlib.metadata import version
from typing import Any

from benchmark.data.splits import VALIDATION
from benchmark.runs.job import Job, Query
from benchmark.runs.seeding import seeded
from benchmark.scoring.metrics import auc, log_loss, score, score_mastery
from edugraph_core.data import Floats, Ids
from edugraph_core.protocol import Weights

LIBRARIES = "torch", "torch-geometric", "numpy", "scikit-learn"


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
