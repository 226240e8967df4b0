"""What each command in the docs must print or write, on the made-up files of `test_docs.py`."""

import io
import json
import re
from pathlib import Path

import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import benchmark
from benchmark import files
from benchmark.models import registry
from benchmark.reports.layout import plain_title
from benchmark.reports.table import markdown_text

SCORE = r"0\.\d{3}"
WRITTEN = "--out", "--export", "--predictions", "--picture"


class Command:
    def __init__(self, words, printed):
        self.name, self.words, self.printed = words[0], words, printed
        self.out = Path(self.option("--out") or files.LATEST)

    def option(self, name):
        return self.words[self.words.index(name) + 1] if name in self.words else ""

    def text(self, name):
        return (self.out / name).read_text("utf-8")

    def table(self, name):
        return pd.read_csv(self.out / name)


def check_command(words, printed):
    command = Command(words, printed)
    assert not re.search(r"\bnan\b", printed)
    for path in filter(None, map(command.option, WRITTEN)):
        assert Path(path).exists()
    CHECKS[command.name](command)


def check_snippet(code, printed):
    """It prints numbers if it prints, and the files that it saves and models it names are there."""
    assert bool(re.search(r"\d", printed)) == ("print(" in code)
    for path in re.findall(r'\.(?:save|savefig|write)\("(.+?)"', code):
        assert Path(path).exists()
    assert set(re.findall(r'register\("(.+?)"', code)) <= registry.MODELS.keys()


def results_page(command):
    assert command.printed == command.text(f"{command.name}.md")
    if "--recorded" in command.words and not command.option("--models"):
        assert command.printed == (files.RECORD / f"{command.name}.md").read_text("utf-8")
    areas = command.table(f"{command.name}.csv").query("metric == 'auc' and seeds > 0")
    assert len(areas)
    shown = [float(x) for x in re.findall(r"\| (0\.\d+)", command.printed)]
    for area in areas["mean"]:
        assert pytest.approx(area, abs=6e-4) in shown


def compare(command):
    assert command.text("compare.md") in command.printed
    runs = command.table("runs.csv")
    named = *command.option("--models").split(","), command.option("--against")
    assert {name.partition(":")[0] for name in named if name} <= set(runs["model"])
    for model in set(runs["model"]):
        name = re.escape(markdown_text(plain_title(model)))
        assert re.search(rf"\| {name} +\| {SCORE}", command.printed)
    assert len(command.table("differences.csv")) or not command.option("--against")
    if "--slices" in command.words:
        assert {"history", command.option("--slice-by")} <= set(
            command.table("slices.csv")["slice"]
        )
        assert (command.out / "slices.pdf").read_bytes()[:4] == b"%PDF"
    if horizons := command.option("--ahead"):
        assert set(command.table("curve.csv")["ahead"].astype(str)) == set(horizons.split(","))
    if path := command.option("--predictions"):
        run = runs.iloc[0]
        rows = pd.read_csv(path).query("model == @run.model and seed == @run.seed")
        area = roc_auc_score(rows["correct"], rows["prediction"])
        assert area == pytest.approx(run["auc"], abs=1e-3)


def run(command):
    name = re.escape(plain_title(command.words[1]))
    assert re.search(f"{name}.* {SCORE}", command.printed)
    assert (r"\begin{tabular}" in command.printed) == ("--latex" in command.words)
    assert ("Validation rows" in command.printed) == ("--validation" in command.words)
    if "," in (supports := command.option("--support")):
        assert ",".join(map(str, command.table("curve.csv")["support"])) == supports


def tune(command):
    chosen = re.search(rf"{command.words[1]}: validation AUC {SCORE}.* (\{{.*\}})", command.printed)
    saved = [json.loads(path.read_text("utf-8")) for path in (files.home() / "presets").iterdir()]
    assert json.loads(chosen[1]) in [preset["settings"] for preset in saved]


def diagnose(command):
    mastery = command.table("mastery.csv")
    assert mastery["student"].nunique() == 40
    assert mastery["mastery"].between(0, 1).all()
    assert "40 students" in command.printed
    assert "</html>" in command.text("report.html")


def fit(command):
    assert "800 answers" in command.printed
    (chance,) = benchmark.restore(command.out).predict(pd.read_csv("queries.csv")[:1])
    assert 0 < chance < 1


def predict(command):
    found = pd.read_csv(io.StringIO(command.printed))
    assert found[["student", "question"]].equals(pd.read_csv(command.option("--queries")))
    assert found["chance"].between(0, 1, "neither").all()


def trajectory(command):
    found = pd.read_csv(io.StringIO(command.printed))
    assert (found["step"].nunique(), found["skill"].nunique()) == (20, 3)
    if path := command.option("--picture"):
        assert Path(path).read_bytes()[1:4] == b"PNG"


def inspect(command):
    counts = re.search(r"([\d,]+) answers, (\d+) students", command.printed)
    assert counts[2] == ("40" if Path(command.words[1]).exists() else "50")
    if path := command.option("--export"):
        answers = pd.read_csv(command.words[1]).drop_duplicates(["student", "question"])
        assert len(pd.read_csv(path)) == len(answers)


def contract(command):
    lines = command.printed.splitlines()
    assert "ok   learns simulated data" in lines
    assert all(line.startswith("ok ") for line in lines)


def listing(command):
    first_words = {line.partition(" ")[0] for line in command.printed.splitlines()}
    assert ({"lr", "batch_size"} if command.words[1:] else set(registry.MODELS)) <= first_words


def check(command):
    for model in command.option("--models").split(","):
        assert re.search(f"FAIL {model}.*: auc was {SCORE}", command.printed)


CHECKS = {
    **dict.fromkeys(("table2", "table3", "audit", "standard"), results_page),
    **{f.__name__: f for f in (compare, run, tune, diagnose, fit, predict, trajectory, inspect)},
    "contract": contract,
    "list": listing,
    "check": check,
}
