"""How quickly a restored model answers. Writes results/serving.csv."""

import tempfile
import time

import numpy as np
import pandas as pd
import torch
from recording import record_rows

import benchmark
from benchmark.data.simulated import simulate

MODELS = "bkt", "dkt", "gckt-plus", "gcdm-plus"
ROUNDS, QUERIES = 200, 20


def answers(students, each, seed):
    rows = simulate(students, 2000, 100, each, seed).log.frame()
    return rows[["student", "question", "correct", "seconds"]].astype(
        {"student": str, "question": str}
    )


def round_trip(model, history):
    """The median milliseconds of one `observe` and one `predict`."""
    rows = answers(1, history + ROUNDS + 1, 1).assign(student=f"timed {len(model.students)}")
    model.observe(rows[:history])
    times = []
    for row in range(history, history + ROUNDS):
        answer, query = rows.iloc[[row]], rows.iloc[[row + 1], :2]
        start = time.perf_counter()
        model.observe(answer)
        model.predict(query)
        times.append(time.perf_counter() - start)
    return 1000 * np.median(times)


def measure(name):
    with tempfile.TemporaryDirectory() as folder:
        settings = {} if name == "bkt" else {"epochs": 1}
        benchmark.fit(name, simulate(1000, 2000, 100, 100).log, settings=settings).save(folder)
        model = benchmark.restore(folder)
    short, crowd = round_trip(model, 100), answers(10_000, 100, 2)
    queries = crowd.groupby("student").head(QUERIES).iloc[:, :2]
    start = time.perf_counter()
    model.observe(crowd)
    observed = time.perf_counter()
    model.predict(queries)
    predicted = time.perf_counter()
    return {
        "model": name,
        "ms_after_100": round(short, 2),
        "ms_after_10000": round(round_trip(model, 10_000), 2),
        "observed_a_second": round(len(crowd) / (observed - start)),
        "predicted_a_second": round(len(queries) / (predicted - observed)),
    }


torch.set_num_threads(1)
rows = pd.DataFrame(map(measure, MODELS))
record_rows("serving.csv", rows)
print(rows.to_string(index=False))
