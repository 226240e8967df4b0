from itertools import permutations
from pathlib import Path

import pytest

import benchmark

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


WRITERS = [
    "fit rasch answers.csv",
    "fit rasch other.csv",
    "diagnose answers.csv --model rasch",
    "diagnose answers.csv --model rasch --keep seconds=5",
    "diagnose other.csv --model sage:epochs=1",  # it saves no model, and would delete one
]


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).glob("[!.]*")}


def test_a_model_or_report_is_replaced_only_by_the_same_command_on_the_same_input(cli):
    save(answer_table().assign(seconds=[5, 9] * 400))
    save(answer_table(seed=1), "other.csv")
    for number, line in enumerate(WRITERS):
        cli(f"{line} --out out{number}")
    for (number, _), (_, line) in permutations(enumerate(WRITERS), 2):
        before = contents(f"out{number}")
        if line.startswith("fit") and "model.json" not in before:
            continue  # it replaces nothing
        assert "--overwrite" in cli(f"{line} --out out{number}", code=2).err
        assert contents(f"out{number}") == before

    save(answer_table(seed=2))
    before = contents("out0")
    cli(f"fit logistic {Path('answers.csv').absolute()} --out out0")
    assert contents("out0") != before
    cli(f"{WRITERS[-1]} --out out0 --overwrite")
    assert "model.json" not in contents("out0")


def test_in_python_a_data_frame_is_known_by_its_answers():
    for model in ("rasch", "logistic"):
        benchmark.fit(model, answer_table()).save("kept")
    other = benchmark.fit("rasch", answer_table(seed=1))
    with pytest.raises(benchmark.UserError, match="from other data"):
        other.save("kept")
    assert benchmark.restore("kept").saved.about.model == "logistic"
    other.save("kept", overwrite=True)
    assert benchmark.restore("kept").saved.about.model == "rasch"
