"""A whole marginal-likelihood fit beside R's, on one thread. Ours includes its standard errors."""

import io
import os
import subprocess
import tempfile
import time
import timeit
from pathlib import Path

import pandas as pd
from recording import record_rows

import benchmark
from benchmark.models.settings import model_class
from benchmark.runs.pools import WORKER_ENVIRONMENT
from edugraph_core.protocol import without_validation
from edugraph_core.seeding import seeded


def measure(row):
    log = benchmark.load(f"{folder}/{row.dataset}.csv", skills=f"{folder}/{row.dataset}-q.csv")
    kind = model_class(row.model)

    def fit():
        model = kind(kind.Config(), log.domain, log.answers)
        model.fit(without_validation(), "cpu")
        model.state()
        return model.statistics()["loglik"]

    with seeded(0):
        seconds = min(timeit.repeat(fit, timer=time.process_time, number=1, repeat=3))
        return pd.Series({"gain": fit() - row.loglik, "ours_seconds": seconds})


with tempfile.TemporaryDirectory() as folder:
    command = "Rscript", Path(__file__).with_suffix(".R"), folder
    printed = subprocess.check_output(command, env=os.environ | WORKER_ENVIRONMENT)
    rows = pd.read_csv(io.BytesIO(printed))
    rows = rows.join(rows.apply(measure, axis=1))
rows["ratio"] = (rows["peer_seconds"] / rows["ours_seconds"]).round(2)
print(rows.to_string(index=False))
record_rows(
    "speed.csv",
    rows[["model", "dataset", "peer", "ours_seconds", "peer_seconds", "ratio"]].round(4),
)
