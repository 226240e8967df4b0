from pathlib import Path

import pytest

from support.files import answer_table, save

QUICK = "--no-tracking --seeds 0 --models rasch"


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("inspect answers.csv --export out/notes.csv", "notes.csv"),
        ("diagnose answers.csv --model rasch --out out", "questions.csv"),
        (f"compare answers.csv {QUICK} --out out", "runs.csv"),
        (f"compare answers.csv {QUICK} --predictions out/p.csv", "p.csv"),
        ("table3 --recorded --out out", "table3.md"),
    ],
)
def test_only_our_own_files_are_replaced(cli, line, name):
    save(answer_table())
    Path("out").mkdir()
    theirs = save("my notes", f"out/{name}")
    refused = cli(line, code=2)
    assert (refused.out, refused.err.count("\n"), theirs.read_bytes()) == ("", 1, b"my notes")
    assert "--overwrite" in refused.err

    cli(f"{line} --overwrite")
    save(answer_table(seed=1))
    cli(line)
    save(theirs.read_bytes() + b"an edit", theirs)
    cli(line, code=2)


@pytest.mark.parametrize(
    "line",
    [
        "diagnose answers.csv --out answers.csv",
        "compare answers.csv --out answers.csv/deeper",
        "inspect answers.csv --export . --overwrite",
        "inspect answers.csv --export answers.csv --overwrite",
        "compare answers.csv --out . --predictions runs.csv",
        "table1 --recorded --out answers.csv",
    ],
)
def test_an_impossible_place_is_refused_before_any_work(cli, line):
    save(answer_table())
    assert cli(line, code=2).err.count("\n") == 1
