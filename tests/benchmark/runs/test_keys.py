"""What an edit to the project's own source retrains, tried on a copy of it."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from benchmark.digests import OWN_PACKAGES
from benchmark.files import PACKAGE

KEYS = """
from benchmark.data.simulated import simulate
from benchmark.data.splits import Split
from benchmark.models import registry
from benchmark.runs.spec import RunSpec

log = simulate(20, 10, 2, 10).log
for name in registry.MODELS:
    print(name, RunSpec(name, log, Split("student"), 0).key)
"""


def python(*arguments):
    environment = os.environ | {"PYTHONPATH": str(Path.cwd()), "PYTHONDONTWRITEBYTECODE": "1"}
    command = sys.executable, *arguments
    return subprocess.run(
        command, env=environment, capture_output=True, encoding="utf-8", check=True
    )


def edit(file, old, new):
    text = Path(file).read_text("utf-8")
    assert old in text
    Path(file).write_text(text.replace(old, new), "utf-8")


def copy_the_source():
    for package in OWN_PACKAGES:
        shutil.copytree(PACKAGE.parent / package, package, ignore=shutil.ignore_patterns("__py*"))


def test_editing_dkt_retrains_dkt_and_its_subclass_alone():
    copy_the_source()
    before = set(python("-c", KEYS).stdout.splitlines())
    edit("baselines/tracing/dkt.py", "config.embedding)", "config.embedding, max_norm=9)")
    edit("benchmark/data/splits.py", "DEFAULT_SUPPORT = 5", "DEFAULT_SUPPORT = 6")
    edit("benchmark/models/registry.py", '"IRT"', '"Item response"')
    after = set(python("-c", KEYS).stdout.splitlines())
    assert sorted(line.split()[0] for line in after - before) == ["dkt", "dkt-plus"]


def test_a_new_metric_is_computed_from_the_stored_predictions():
    copy_the_source()
    line = "-m benchmark run question-mean simulated --seeds 0 --json --no-tracking"
    assert "[1/1]" in python(*line.split()).stderr
    edit("benchmark/scoring/metrics.py", '"acc":', '"largest": float(chance.max()), "acc":')
    again = python(*line.split())
    assert "[1/1]" not in again.stderr
    assert '"largest": 0.' in again.stdout
