"""Runs the speed suite under the workers' own environment, and records what it measured."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
from recording import record_rows

from benchmark.runs.pools import WORKER_ENVIRONMENT

with tempfile.TemporaryDirectory() as folder:
    report = Path(folder, "report.json")
    options = "-q", "--import-mode=prepend", f"--benchmark-json={report}", "--benchmark-columns=min"
    command = sys.executable, "-m", "pytest", Path(__file__).parent, *options, *sys.argv[1:]
    subprocess.run(command, check=True, env=os.environ | WORKER_ENVIRONMENT)
    timings = pd.DataFrame(
        case["extra_info"] | {"seconds": case["stats"]["min"] * case["extra_info"]["scale"]}
        for case in json.loads(report.read_text("utf-8"))["benchmarks"]
    ).drop(columns="scale")

ours = timings["peer"] == "ours"
rows = timings[ours].drop(columns="peer").merge(timings[~ours], on=["model", "dataset"])
rows = rows.rename(columns={"seconds_x": "ours_seconds", "seconds_y": "peer_seconds"})
rows["ratio"] = (rows["peer_seconds"] / rows["ours_seconds"]).round(2)
rows = rows[["model", "dataset", "peer", "ours_seconds", "peer_seconds", "ratio"]].round(4)
variant = rows["peer"].str.contains(",")
record_rows("speed.csv", rows[~variant])
record_rows("numbers/speed-variants.csv", rows[variant])
print(rows.to_string(index=False))
