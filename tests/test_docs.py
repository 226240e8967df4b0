"""Every command and snippet in the README and the docs runs, in order, on small made-up data, and
gives what it should."""

import re
import runpy
import shlex
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from speed import recording

from benchmark import files
from benchmark.data import datasets
from benchmark.data.catalog import DATASETS
from benchmark.data.parts import TEST
from benchmark.data.simulated import simulate
from benchmark.reports import quotes
from benchmark.studies.record import Record
from edugraph_core.training import GradientModel

from support.documented import check_command, check_snippet
from support.files import answer_table, save

ROOT = Path(__file__).parents[1]
PAGES = [
    page
    for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))
    if "```" in page.read_text("utf-8")
]
ELSEWHERE = {
    "pip install": "installation",
    "mlflow ui": "test_faults.py opens the same store",
    "dask ": "test_faults.py runs a cluster",
    "--scheduler": "likewise",
}


@pytest.fixture
def small_world(monkeypatch):
    """Every named data set is one small log, and every built-in model trains for one epoch."""
    log, fit = simulate(50, 40, 5, 16).log, GradientModel.fit

    def load(name):
        domain = replace(log.domain, ordered=DATASETS[name].ordered)
        part = TEST * (log.answers.student % 5 == 0) if name == "statics" else None
        return replace(log, name=name, domain=domain, part=part)

    def brief_fit(model, validate, device):
        if not type(model).__module__.startswith("plugin"):
            model.config = replace(model.config, epochs=1)
        fit(model, validate, device)

    for user in ("studies.selection", "data.loading"):
        monkeypatch.setattr(f"benchmark.{user}.load_dataset", load)
    monkeypatch.setattr(datasets, "load_dataset", load)
    monkeypatch.setattr(GradientModel, "fit", brief_fit)
    monkeypatch.setattr("benchmark.studies.evaluation.SEEDS", (0, 1))
    monkeypatch.setattr("edugraph_core.diagnosis.MIN_STEPS", 2)
    monkeypatch.setattr("benchmark.runs.tracking.Tracker.log_run", lambda *_: None)
    monkeypatch.setattr(
        files,
        "RECORD",
        Path(
            shutil.copytree(files.RECORD, "record", ignore=shutil.ignore_patterns("latest"))
        ).absolute(),
    )
    table = answer_table()
    save(
        table.assign(
            school=table["student"].str[-1].isin([*"01234"]).map({True: "North", False: "South"})
        )
    )
    save(
        table.pivot_table("correct", "student", "question", "first").reset_index(), "gradebook.csv"
    )
    save(table[["student", "question"]].head(), "queries.csv")
    save(table[["question", "skills"]].drop_duplicates(), "qmatrix.csv")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_page_runs(page, small_world, cli, capsys):
    for language, block in re.findall(r"```(\w+)\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
        if language == "python":
            name = re.match(r"# (\w+\.py)", block)
            runpy.run_path(str(save(block, name[1] if name else "snippet.py")))
            check_snippet(block, capsys.readouterr().out)
        for line in block.splitlines() if language == "bash" else ():
            words = shlex.split(line, comments=True)
            if any(start in line for start in ELSEWHERE):
                continue
            if words[:2] == ["nox", "-s"]:
                assert all(
                    f"def {name}(" in (ROOT / "noxfile.py").read_text("utf-8") for name in words[2:]
                )
                continue
            assert words[:3] == ["python", "-m", "benchmark"]
            if words[3].startswith("table") and not {"--seeds", "--recorded"} & {*words}:
                words += ["--seeds", "0,1"]
            # The record is of the real data, so `check` must see a difference.
            check_command(words[3:], cli("", *words[3:], code=int(words[3] == "check")).out)


def test_every_quoted_figure_is_the_records():
    record = Record(files.RECORD)
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        for quote in quotes.QUOTE.finditer(page.read_text("utf-8")):
            value = quotes.lookup(record, quote[1]) or recording.lookup(record, quote[1])
            assert quote[0] == f"<!--= {quote[1]} -->{value}<!--/-->", page.name


def test_the_demo_makes_every_table_and_figure(small_world, cli):
    cli("reproduce --datasets simulated --seeds 0 --out demo")
    shown = Path("demo/README.md").read_text("utf-8")
    assert len(re.findall("^## ", shown, re.MULTILINE)) == 11
    assert "not run" not in shown
    pictures = re.findall(r"\((\w+\.png)\)", shown)
    assert [Path("demo", name).read_bytes()[1:4] for name in pictures] == [b"PNG"] * 6


def test_the_audit_runs_on_simulated_data(small_world, cli, monkeypatch):
    monkeypatch.setattr("benchmark.studies.audit.numbers.simulate", lambda: simulate(50, 40, 5, 16))
    chosen = "gcdm,sage,rasch,logistic,gcdm-plus,gckt,gckt-no-time,dkt"
    shown = cli(f"audit --datasets simulated --seeds 0,1 --models {chosen} --out out").out
    assert "per skill\n\n- Paper's protocol: **no**\n- Fair protocol: **no**\n" in shown
    assert (
        Path("out/audit.csv")
        .read_text("utf-8")
        .startswith("model,dataset,split,metric,mean,std,seeds\n")
    )


def test_every_link_in_the_docs_leads_somewhere():
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
