"""What a comparison writes for a paper: costs, LaTeX, figures and the manifest."""

import json
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest

import benchmark
from benchmark import files

from support.files import answer_table, save

PLUGIN = """
import torch, benchmark
from edugraph_core.diagnosis import DiagnosisModel
from edugraph_core.protocol import LogRange

class Mine(DiagnosisModel):
    search_space = {"lr": LogRange(0.01, 0.1)}

    def __init__(self, config, domain, train):
        super().__init__(config, domain, train)
        self.weight = torch.nn.Parameter(torch.zeros(7))
        self.register_buffer("fixed", torch.zeros(5))

    def forward(self, pairs):
        return self.weight[pairs.question % 7]

benchmark.register("my_model", Mine)
"""


def compile_latex(*paths, packages="booktabs"):
    if not shutil.which("pdflatex"):
        pytest.skip("needs pdflatex")
    body = "\n\\clearpage\n".join(Path(path).read_text("utf-8") for path in paths)
    head = rf"\documentclass{{article}}\usepackage{{{packages}}}\begin{{document}}"
    save(f"{head}\n{body}\\end{{document}}\n", "paper.tex")
    command = "pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout[-2000:]
    return done.stdout


def test_a_leaderboard_says_what_was_tuned_on_which_data_and_how_much_was_learned(cli):
    save(answer_table()), save(PLUGIN, "mine.py")
    common = "answers.csv --plugin mine.py --no-tracking"

    def board():
        models = "my_model:epochs=1,irt:epochs=1,2pl-mml"
        shown = cli(f"compare {common} --models {models} --seeds 0 --out out").out
        rows = pd.read_csv("out/compare.csv").query("metric == 'auc'").fillna({"tuned_on": ""})
        rows.index = rows["model"].str.partition(":")[0]
        return shown, rows[["preset", "trials", "tuned_on", "parameters"]].T.to_dict("list")

    shown, rows = board()
    assert rows["my_model"] == ["paper", 0, "", 7]
    assert re.search(r"my_model.*\| 7 +\| [\d.]+ +\| paper +\| 0 +\| - ", shown)
    assert rows["irt"][:3] == ["tuned", 0, "assist0910-clean"]
    assert rows["2pl-mml"] == ["paper", 0, "", 2 * answer_table()["question"].nunique()]
    cli(f"tune my_model {common} --trials 2 --set epochs=1")
    shown, rows = board()
    assert rows["my_model"] == ["tuned", 2, "answers.csv", 7]
    assert re.search(r"my_model.*\| tuned +\| 2 +\| answers.csv ", shown)
    assert rows["irt"][1] == 0


def test_the_latex_marks_the_best_and_the_significant_and_compiles(cli):
    table = answer_table(150)
    groups = ["50% & $x_1$", r"\input{é}#~^[<|"]
    save(table.assign(**{"a_b": [groups[n % 2] for n in range(len(table))]}), "my_#1.csv")
    models = "--models gcdm-plus:epochs=1,question-mean:smoothing=8 --against question-mean"
    options = f"{models} --metric log_loss --slice-by a_b --train-fraction 0.5,1 --seeds 0"
    shown = cli(f"compare my_#1.csv {options} --no-tracking --out out").out
    text = Path("out/compare.tex").read_text("utf-8")
    assert "GCDM+" in shown
    assert "ours" not in (shown + text).lower()
    assert r"\hline" not in text
    runs = pd.read_csv("out/runs.csv").query("train_fraction == 0.5").sort_values("log_loss")
    paired = pd.read_csv("out/differences.csv").query("train_fraction == 0.5").set_index("model")
    rows = re.search(r"\\midrule\n(.*?)\n\\bottomrule", text, re.DOTALL)[1].splitlines()
    assert (paired["p"] < 0.05).nunique() == 2
    for n, (row, run) in enumerate(zip(rows, runs.itertuples(), strict=True)):
        _, loss, area = row.split("&")[:3]
        assert float(re.search(r"\d\.\d+", loss)[0]) == pytest.approx(run.log_loss, abs=1e-4)
        assert ("textbf" in loss, "textbf" in area) == (n == 0, run.auc == runs["auc"].max())
        assert ("dagger" in loss) == (paired["p"].get(run.model, 1) < 0.05)
    for name in ("reliability", "slices", "curve"):
        assert Path(f"out/{name}.png").read_bytes()[1:4] == b"PNG"
        assert b"/Type3" not in Path(f"out/{name}.pdf").read_bytes()
    compile_latex("out/compare.tex", "out/curve.tex", *sorted(files.RECORD.glob("*.tex")))
    figure = save(r"\includegraphics[page=2,width=3in]{out/reliability.pdf}", "figure.tex")
    assert "Overfull" not in compile_latex("out/compare.tex", figure, packages="booktabs,graphicx")


def test_the_manifest_repeats_the_comparison_and_further_options_train_nothing(cli):
    save(answer_table(), "my answers.csv")
    cli("compare --models pfa --seeds 1 --window 9 --no-tracking --out out", "my answers.csv")
    written = {path.name: path.read_bytes() for path in Path("out").iterdir()}
    about, runs = json.loads(written["compare-manifest.json"]), pd.read_csv("out/runs.csv")
    assert about["data"][0]["fingerprint"] == benchmark.load("my answers.csv").fingerprint
    assert about["versions"]["pandas"] == pd.__version__
    assert [run["settings"] for run in about["runs"]] == list(map(json.loads, runs["settings"]))
    assert [(run["seed"], run["window"]) for run in about["runs"]] == [(1, 9)] * 2

    words = shlex.split(about["command"])[3:]
    stored = sorted((files.home() / "runs").iterdir())
    cli("", *words, "--slices", "--metric", "acc", "--against", "pfa", "--ahead", "1")
    assert sorted((files.home() / "runs").iterdir()) == stored
    assert Path("out/runs.csv").read_bytes() == written["runs.csv"]
    cli("", *words)
    again = {path.name: path.read_bytes() for path in Path("out").iterdir()}
    assert again | {".edugraph-bench": b""} == written | {".edugraph-bench": b""}
