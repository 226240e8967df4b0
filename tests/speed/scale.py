"""Time and peak memory on simulated data, under the preset that a user's file gets."""

import multiprocessing
import os
import resource
import sys
import time
import timeit
from dataclasses import replace

import pandas as pd
from recording import record_rows

from benchmark.data.simulated import simulate
from benchmark.data.splits import Split
from benchmark.models import registry
from benchmark.models.settings import model_class
from benchmark.runs.pools import WORKER_ENVIRONMENT
from benchmark.runs.spec import RunSpec
from edugraph_core.protocol import UnsuitableError
from edugraph_core.seeding import seeded
from edugraph_core.training import GradientModel, Trainer

SIZES = {"1M answers": (10_000, 2_000, 100), "10M answers": (100_000, 20_000, 1_000)}
"""Students, questions and skills. Each student gives 100 answers."""
WHOLE_EPOCHS = "irt", "mirt", "dina", "ncdm", "gcdm", "gcdm-plus", "dkt", "gckt-plus"
"""These train for two whole epochs, and their time is the mean."""
SAMPLE_SECONDS = 3
"""Other models train for this long, and their time is scaled to the epoch."""


def epoch_seconds(name, model):
    if not isinstance(model, GradientModel):
        start = time.perf_counter()
        model.fit(lambda loss: 0, "cpu")
        return time.perf_counter() - start, 1
    trainer, batches = Trainer(model.train()), model.batches()
    start = time.perf_counter()
    first = next(batches)
    shuffling = time.perf_counter() - start
    trainer.step(*first)  # loads the compiled loops
    if name in WHOLE_EPOCHS:
        return timeit.timeit(trainer.epoch, number=2) / 2, 1
    start, done = time.perf_counter(), 0
    for batch, correct in batches:
        trainer.step(batch, correct)
        done += len(correct)
        if time.perf_counter() - start > SAMPLE_SECONDS:
            break
    share = done / len(model.train_answers)
    return shuffling + (time.perf_counter() - start) / share, share


def measure(name):
    entry = registry.entry(name)
    spec = replace(SPECS[entry.kind], model=name).with_preset("tuned", own=False)
    job = spec.job()
    start = time.perf_counter()
    try:
        job.kind.check(job.config, job.domain, job.answers)
    except UnsuitableError as error:
        return {"refused": str(error)}
    with seeded(0):
        model = job.build()
        setup = time.perf_counter() - start
        seconds, share = epoch_seconds(name, model)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    return {
        "setup_seconds": setup,
        "epoch_seconds": seconds,
        "share_timed": share,
        "peak_gb": peak,
        "refused": "",
    }


if __name__ == "__main__":
    if not WORKER_ENVIRONMENT.items() <= os.environ.items():
        os.execve(sys.executable, [sys.executable, *sys.argv], os.environ | WORKER_ENVIRONMENT)
    names, rows = sys.argv[1:] or list(registry.MODELS), []
    for name in names:
        model_class(name)
    for size, counts in SIZES.items():
        log = simulate(*counts, answers=100).log
        SPECS = {
            "diagnosis": RunSpec("irt", log, Split("random"), 0),
            "tracing": RunSpec("dkt", log, Split("student"), 0),
        }
        for spec in SPECS.values():
            spec.job()  # splits once, for all the models
        for name in names:
            with multiprocessing.get_context("fork").Pool(1) as pool:
                rows.append({"model": name, "dataset": size} | pool.apply(measure, [name]))
            print(rows[-1], flush=True)
    columns = [
        "model",
        "dataset",
        "setup_seconds",
        "epoch_seconds",
        "share_timed",
        "peak_gb",
        "refused",
    ]
    record_rows("scale.csv", pd.DataFrame(rows, columns=columns).round(3))
