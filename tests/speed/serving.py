"""How quickly a restored model answers. Writes results/serving.csv."""

import tempfile
import time

import numpy as np
import pandas as pd
import torch
from recording import record_rows

import benchmark
from benchmark.data.simulated import simulate

MODELS = "dkt", "gckt-plus", "gcdm-plus"
HISTORY, ROUNDS, QUERIES = 1000, 200, 20


def answers(students, each, seed):
    rows = simulate(students, 2000, 100, each, seed).log.frame()
    return rows[["student", "question", "correct", "seconds"]].astype(
        {"student": str, "question": str}
    )


def round_trip(model):
    """The median milliseconds of one `observe` and one `predict`."""
    rows, times = answers(1, HISTORY + ROUNDS, 1).assign(student=f"timed {len(model.students)}"), []
    model.observe(rows[: HISTORY - ROUNDS // 2])
    for row in range(HISTORY - ROUNDS // 2, HISTORY + ROUNDS // 2):
        answer, query = rows.iloc[[row]], rows.iloc[[row + 1], :2]
        start = time.perf_counter()
        model.observe(answer)
        model.predict(query)
        times.append(time.perf_counter() - start)
    return 1000 * np.median(times)


def measure(name):
    with tempfile.TemporaryDirectory() as folder:
        benchmark.fit(name, simulate(1000, 2000, 100, 100).log, settings={"epochs": 1}).save(folder)
        model = benchmark.restore(folder)
    alone, crowd = round_trip(model), answers(10_000, 100, 2)
    queries = crowd.groupby("student").head(QUERIES).iloc[:, :2]
    start = time.perf_counter()
    model.observe(crowd)
    observed = time.perf_counter()
    model.predict(queries)
    predicted = time.perf_counter()
    return {
        "model": name,
        "ms_alone": round(alone, 2),
        "ms_among_10000": round(round_trip(model), 2),
        "observed_a_second": round(len(crowd) / (observed - start)),
        "predicted_a_second": round(len(queries) / (predicted - observed)),
    }


torch.set_num_threads(1)
rows = pd.DataFrame(map(measure, MODELS))
record_rows("serving.csv", rows)
print(rows.to_string(index=False))
