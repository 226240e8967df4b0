import hashlib
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest
import rdata

from benchmark.data import public, sources
from benchmark.data.datasets import load_dataset
from benchmark.messages import UserError

from support.files import save

FILES = {
    "item.csv": 'item_id,knowledge_code\n7,"[21, 21, 25]"\n7,[21]\n9,[25]\n11,[3]\n',
    "train.csv": "user_id,item_id,score\n40,9,1\n2,7,0\n",
    "valid.csv": "user_id,item_id,score\n2,9,1.0\n",
    "test.csv": "user_id,item_id,score\n40,7,0.0\n",
}


class Unreliable(SimpleHTTPRequestHandler):
    """A file named `faults` lists what goes wrong with the next requests."""

    def do_GET(self):
        plan = Path(self.directory, "faults")
        fault, *later = plan.read_text("utf-8").split() or [""]
        save(" ".join(later), plan)
        if fault == "stall":
            threading.Event().wait(1)
        elif fault == "drop":
            self.send_response(200)
            self.send_header("Content-Length", "999")
            self.end_headers()
            self.wfile.write(b"item_id")
        else:
            super().do_GET()

    def log_message(self, *_):
        pass


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A made-up ASSIST0910 on a loopback server."""
    folder = tmp_path / "site"
    folder.mkdir()
    monkeypatch.setattr("pooch.core.time", SimpleNamespace(sleep=lambda _: None))
    for name, text in (FILES | {"faults": ""}).items():
        save(text, folder / name)
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Unreliable, directory=folder))
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    hashes = {name: hashlib.sha256(text.encode()).hexdigest() for name, text in FILES.items()}
    source = sources.Source(f"http://127.0.0.1:{server.server_port}/", hashes)
    monkeypatch.setitem(sources.SOURCES, "assist0910", source)
    yield folder
    server.shutdown()
    server.server_close()


def test_data_is_downloaded_once_with_its_terms(served, capsys):
    log = load_dataset("assist0910")
    assert "Feng" in capsys.readouterr().err
    assert log.frame()[["student", "question", "correct"]].to_numpy().tolist() == [
        ["2", "7", 0], ["2", "9", 1], ["40", "7", 0], ["40", "9", 1],
    ]  # fmt: skip
    assert log.links().to_numpy().tolist() == [
        ["7", "Pythagorean Theorem"],
        ["7", "Skill 25"],
        ["9", "Skill 25"],
    ]
    cached = load_dataset("assist0910")
    assert (cached.fingerprint, cached.skill_names, cached.steps) == (
        log.fingerprint,
        log.skill_names,
        log.steps,
    )
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize(
    "damaged", [FILES["train.csv"][:-4], FILES["train.csv"].replace("2,7,0", "2,7,1")]
)
def test_a_truncated_or_altered_download_is_refused(served, damaged):
    save(damaged, served / "train.csv")
    with pytest.raises(UserError, match=r"train\.csv.*SHA-256"):
        load_dataset("assist0910")
    assert not Path("data/assist0910/train.csv").exists()


def test_a_download_survives_a_stall_and_a_dropped_connection(served, monkeypatch, capsys):
    monkeypatch.setattr(sources, "TIMEOUT_SECONDS", 0.5)
    save("stall drop", served / "faults")
    assert len(load_dataset("assist0910")) == 4
    assert "100%" in capsys.readouterr().err


def test_a_server_that_keeps_dropping_gives_the_cause(served):
    save("drop " * 9, served / "faults")
    with pytest.raises(UserError, match="IncompleteRead"):
        load_dataset("assist0910")
    assert list(Path("data/assist0910").iterdir()) == []


def test_a_file_altered_after_caching_is_refused(served):
    load_dataset("assist0910")
    save("user_id,item_id,score\n", "data/assist0910/test.csv")
    with pytest.raises(UserError, match="not the published file"):
        load_dataset("assist0910")


def test_missing_data_says_what_to_do(served, cli):
    (served / "item.csv").unlink()
    message = cli("table2 --datasets assist0910", code=2).err
    for part in (
        "item.csv",
        "http://127.0.0.1",
        str(Path("data/assist0910").absolute()),
        "--recorded",
        "demo",
    ):
        assert part in message


def test_assist2017_keeps_order_and_the_commonest_skill():
    names = save('{"area": 1, "angles": 2}', "skill.json")
    log = public.read_assist2017(names, save("0,55\n4,3,4,4\n1,1,2,2\n0,1,0,1\n1,12\n3\n1\n1\n"))
    assert log.student_ids == ["12", "55"]
    assert log.answers.correct.tolist() == [1, 0, 1, 0, 1]
    assert log.links().to_numpy().tolist() == [["3", "area"], ["4", "angles"]]


def test_assist2009_cohort_from_the_official_layout():
    sizes = {1: 10, 2: 9, 3: 61}
    rows = [
        f"{1000 * s + 99 - i},{s},{i},{i % 2},{500 * i},Caf\u00e9 ,x"
        for s, n in sizes.items()
        for i in range(n)
    ]
    rows += ["1099,1,0,0,0,Ratio,x", "5,1,70,1,100,,x"]
    header = "order_id,user_id,problem_id,correct,ms_first_response,skill_name,other"
    with zipfile.ZipFile("raw.zip", "w") as archive:
        archive.writestr("raw.csv", "\n".join([header, *rows]).encode("latin-1"))
    log = public.read_assist2009(Path("raw.zip"))
    assert [rows for _, rows in log.steps] == [82, 81, 81, 72, 11, 10]
    assert log.answers.seconds.tolist() == [i / 2 for i in reversed(range(10))]
    assert log.links().to_numpy().tolist()[:2] == [["0", "Café"], ["0", "Ratio"]]


def test_cloze_drops_study_trials_and_sorts_by_time():
    table = {
        "Anon.Student.Id": ["a"] * 3,
        "Time": ["2020-01-01 10:00:09", "2020-01-01 10:00:01", "2020-01-01 10:00:05"],
        "KC..Default.": ["x", "y", "z"],
        "KC..Cluster.": ["k"] * 3,
        "CF..Start.Latency.": [1500.0, 2500.0, 1.0],
        "Outcome": ["CORRECT", "INCORRECT", "STUDY"],
    }
    rdata.write_rda(
        "made-up.rda",
        {"sample": pd.DataFrame(table, dtype=object).astype({"CF..Start.Latency.": float})},
    )
    log = public.read_cloze(Path("made-up.rda"))
    assert log.frame()[["question", "correct", "seconds"]].to_numpy().tolist() == [
        ["y", 0, 2.5],
        ["x", 1, 1.5],
    ]
