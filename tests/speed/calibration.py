"""How well `diagnose` keeps its promises on simulated classes. Writes results/calibration.csv."""

import sys
from pathlib import Path

import pandas as pd
from joblib import Parallel, delayed
from recording import record_rows

sys.path.append(str(Path(__file__).parents[1]))
from support.classes import GENERATORS, calibration, mistagging

CLASSES = {25: 12, 30: 10, 200: 2, 1000: 1}
"""For each number of students, how many classes."""
FIRST_SEED = 100
"""The method was designed on other seeds."""

cases = [(generator, size) for generator in GENERATORS for size in CLASSES]
found = Parallel(-1)(
    delayed(calibration)(generator, size, range(FIRST_SEED, FIRST_SEED + CLASSES[size]))
    for generator, size in cases
)
rows = pd.DataFrame(cases, columns=["generator", "students"]).join(pd.DataFrame(found).round(4))
print(rows.to_string(index=False))
record_rows("calibration.csv", rows)
print("Wrongly tagged questions:", mistagging("plain", 1000, range(FIRST_SEED, FIRST_SEED + 10)))
