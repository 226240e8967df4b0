"""Each feature by command and by call, on a small and a large file. Writes results/features.csv."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import chdir

import numpy as np
import pandas as pd
from recording import record_rows

import benchmark
from benchmark.data.readers.exported import export_frame
from benchmark.data.simulated import simulate

STUDENTS = {"small": 30, "large": 5_000}
"""Each gives 200 answers in the log, and 80 in each gradebook."""
QUESTIONS = [f"Q{number + 1}" for number in range(80)]
RIVALS = "compare log.csv --models das3h,boosted --against das3h --seeds 0 --no-tracking"


def rivals(**options):
    benchmark.compare("log.csv", models=["das3h", "boosted"], against="das3h", seeds=[0], **options)


def update():
    benchmark.restore("tracer").update(pd.read_csv("late.csv"))


FEATURES = {
    "Read two gradebooks": (
        "inspect points.csv quiz.csv",
        lambda: benchmark.load(["points.csv", "quiz.csv"]),
    ),
    "Diagnose partial credit": (
        "diagnose points.csv --skills skills.csv --out points",
        lambda: benchmark.diagnose("points.csv", skills="skills.csv").write("points-too"),
    ),
    "Diagnose chosen options": (
        "diagnose letters.csv --skills skills.csv --key key.csv --out letters",
        lambda: benchmark.diagnose("letters.csv", skills="skills.csv", key="key.csv").write("too"),
    ),
    "Fit GRM": ("fit grm-mml points.csv --out grm", lambda: benchmark.fit("grm-mml", "points.csv")),
    "Fit GCKT+": (
        "fit gckt-plus log.csv --out tracer",
        lambda: benchmark.fit("gckt-plus", "log.csv"),
    ),
    "Update it with a tenth more": (None, update),
    "Compare DAS3H and boosted, by slice": (
        f"{RIVALS} --slices --out sliced",
        lambda: rivals(slices=True),
    ),
    "The same at three horizons": (
        f"{RIVALS} --ahead 1,2,5 --out ahead",
        lambda: rivals(ahead=[1, 2, 5]),
    ),
}


def write_files(students):
    log = simulate(students + students // 10, 600, 40, 200, seed=7).log
    rows = export_frame(log, np.zeros(len(log), int)).drop(columns=["source_row", "split", "order"])
    rows[: 200 * students].to_csv("log.csv", index=False)
    rows[200 * students :].to_csv("late.csv", index=False)
    rng, skill = np.random.default_rng(7), np.arange(len(QUESTIONS)) % 8
    ability = rng.normal(size=(students, 1)) + rng.normal(0, 0.6, (students, 8))
    level = ability[:, skill] - rng.normal(size=len(skill))
    names = pd.Index([f"s{number}" for number in range(students)], name="student")
    key, wrong = rng.integers(4, size=len(skill)), rng.integers(1, 4, level.shape)
    right, letters = level + rng.logistic(size=level.shape) > 0, np.array(list("ABCD"))
    for name, cells in {
        "points": np.digitize(level + rng.logistic(size=level.shape), [-1.5, 0, 1.5]),
        "quiz": right.astype(int),
        "letters": letters[(key + wrong * ~right) % 4],
    }.items():
        pd.DataFrame(cells, names, QUESTIONS).to_csv(f"{name}.csv")
    pd.DataFrame({"question": QUESTIONS, "key": letters[key]}).to_csv("key.csv", index=False)
    skills = pd.DataFrame({"question": QUESTIONS, "skill": [f"skill {k}" for k in skill]})
    skills.to_csv("skills.csv", index=False)


def seconds(work, *arguments):
    """With an empty run store."""
    with tempfile.TemporaryDirectory() as os.environ["EDUGRAPH_HOME"]:
        start = time.perf_counter()
        work(*arguments)
        return round(time.perf_counter() - start, 2)


def command(line):
    words = [sys.executable, "-m", "benchmark", *line.split()]
    subprocess.run(words, check=True, stdout=subprocess.DEVNULL)


def measure(size):
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        write_files(STUDENTS[size])
        for feature, (line, call) in FEATURES.items():
            row = {"feature": feature, "size": size, "command": line and seconds(command, line)}
            row["call"] = seconds(call)
            print(row, flush=True)
            yield row


if __name__ == "__main__":
    list(measure("small"))  # loads the libraries, and compiles the loops
    record_rows("features.csv", pd.DataFrame(row for size in STUDENTS for row in measure(size)))
