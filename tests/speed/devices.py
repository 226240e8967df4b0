"""Every gradient model on a GPU beside one core. Writes results/devices.csv."""

import sys
import time
from dataclasses import replace

import numpy as np
import pandas as pd
import torch
from joblib import Parallel, delayed
from recording import record_rows

import benchmark
from benchmark.data.parts import VALIDATION
from benchmark.data.splits import Split
from benchmark.models import registry
from benchmark.runs.job import Query
from benchmark.runs.spec import RunSpec
from benchmark.scoring.ranking import auc
from edugraph_core.training import GradientModel

DATA = {"diagnosis": ("assist0910", "random"), "tracing": ("assist2009", "student")}
EPOCHS = 3


def measure(name, device):
    """The quickest epoch with its validation, and how far the same weights differ on the CPU."""
    dataset, split = DATA[registry.entry(name).kind]
    job = RunSpec(name, benchmark.load(dataset), Split(split), 0).job()
    job = replace(job, config=replace(job.config, epochs=EPOCHS))
    query, times = Query(job, VALIDATION), []

    def validate(loss):
        query.ask(model)
        times.append(time.perf_counter())
        return len(times)

    with job.seeded():
        model = job.build()
        model.fit(validate, device)
        chance, on_cpu = query.ask(model), job.build()
        on_cpu.load(model.weights())
        gap = np.abs(query.ask(on_cpu) - chance).max()
    found = {"seconds": np.diff(times).min(), "auc": auc(query.correct, chance), "gap": gap}
    print(name, device, found, flush=True)
    return found


names = sys.argv[1:] or [
    name
    for name, entry in registry.MODELS.items()
    if issubclass(entry.model_class(), GradientModel)
]
cpu = pd.DataFrame(Parallel(-1)(delayed(measure)(name, "cpu") for name in names))
gpu = pd.DataFrame(measure(name, "cuda") for name in names)
columns = {
    "model": names,
    "dataset": [DATA[registry.entry(name).kind][0] for name in names],
    "gpu": torch.cuda.get_device_name(),
    "cpu_seconds": cpu["seconds"].round(3),
    "gpu_seconds": gpu["seconds"].round(3),
    "cpu_auc": cpu["auc"].round(4),
    "gpu_auc": gpu["auc"].round(4),
    "largest_gap": gpu["gap"].map("{:.1e}".format),
}
record_rows("devices.csv", pd.DataFrame(columns))
