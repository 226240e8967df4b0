"""Partial credit, chosen options and several files, and gradebooks that nobody has seen."""

import csv
import io
import json
import shlex

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings

import benchmark
from benchmark.messages import UserError

from support.files import EXPORTS, save
from support.gradebooks import gradebooks

SCORES = EXPORTS / "scores"
EXPECTED = pd.read_csv(SCORES / "expected.csv", keep_default_na=False).to_dict("records")
COUNTS = "students", "questions", "answers", "correct"


def inspected(cli, path, line):
    options = [SCORES / x if (SCORES / x).exists() else x for x in shlex.split(line["options"])]
    return cli("inspect --json", path, *options, code=None)


def require_expected(result, line):
    if result.code:
        assert (result.code, bool(line["or_stops_naming"])) == (2, True), result.err
        assert line["or_stops_naming"] in result.err
        return
    facts = json.loads(result.out)
    assert [facts[name] for name in COUNTS] == [line[name] for name in COUNTS]
    assert facts["credit"] == pytest.approx(line["credit"], abs=2e-3)
    assert line["order_column"].lower() in ("", facts["columns"].get("order", "none").lower())


@pytest.mark.parametrize("line", EXPECTED, ids=lambda line: line["file"] + line["options"])
def test_every_export_reads_as_expected(cli, line):
    require_expected(inspected(cli, SCORES / line["file"], line), line)


def written(rows, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()


WAYS = {
    "semicolons": lambda rows: written(rows, ";"),
    "tabs": lambda rows: written(rows, "\t"),
    "capitals": lambda rows: written([[x.upper() for x in rows[0]], *rows[1:]]),
    "small letters": lambda rows: written([[x.lower() for x in rows[0]], *rows[1:]]),
    "empty rows": lambda rows: written([*rows[:3], [], [""] * len(rows[0]), *rows[3:], []]),
    "a title": lambda rows: "\ufeff" + written([["Unit test, spring term"], [], *rows]),
}


@pytest.mark.parametrize("way", WAYS)
def test_every_export_reads_alike_when_saved_another_way(cli, way):
    lines = [line for line in EXPECTED if line["file"].endswith(".csv")]
    assert len(lines) >= 20
    for line in lines:
        text = (SCORES / line["file"]).read_text("utf-8-sig")
        rows = list(csv.reader(io.StringIO(text), delimiter=";" if ";" in text[:9] else ","))
        require_expected(inspected(cli, save(WAYS[way](rows), line["file"]), line), line)


def test_made_up_gradebooks_read_rightly_or_stop_and_a_pass_mark_takes_the_same_columns():
    read = []

    @settings(max_examples=30)
    @given(gradebooks())
    def attempt(book):
        read.append(log := book.require_right_or_stop("answers.csv"))
        if log is None:
            with pytest.raises(UserError):
                benchmark.load("answers.csv", pass_mark=1)
        else:
            assert benchmark.load("answers.csv", pass_mark=1).question_columns == (
                log.question_columns
            )

    attempt()
    assert np.mean([log is not None for log in read]) > 0.7


def test_a_blank_is_unanswered_unless_it_is_called_wrong():
    path = save("student,Q1,Q2,Q10\nana,1,,1\nben,0,1,\ncem,,,\n")
    assert len(benchmark.load(path)) == 4
    log = benchmark.load(path, blank="wrong")
    assert (len(log), log.answers.correct.sum()) == (6, 3)
    assert benchmark.diagnose(log).questions["question"].tolist() == ["Q1", "Q2", "Q10"]


def test_gradebooks_have_their_own_questions_and_logs_share_theirs():
    for n, rows in enumerate(["ana,1,0\nben,0,0", "ben,1,1\ncem,0,1"], 1):
        save(f"student,Q1,Q2\n{rows}\n", f"quiz{n}.csv")
        save(f"student,question,correct\nana,Q1,1\ns{n},Q1,0\n", f"log{n}.csv")
    quizzes, logs = (benchmark.load([f"{x}1.csv", f"{x}2.csv"]) for x in ("quiz", "log"))
    assert quizzes.student_ids == ["ana", "ben", "cem"]
    assert quizzes.question_ids == ["quiz1: Q1", "quiz1: Q2", "quiz2: Q1", "quiz2: Q2"]
    assert (logs.question_ids, logs.domain.students, len(logs)) == (["Q1"], 3, 4)


def coin_flips():
    rng, student = np.random.default_rng(0), np.arange(200).repeat(40)
    when = pd.Timestamp("2026-03-13 09:00") + pd.to_timedelta(
        np.tile(np.arange(40) // 10 * 86_400 + np.arange(40) * 61, 200), "s"
    )
    question = rng.integers(30, size=len(student))
    columns = {"student": student, "question": question, "skill": question % 4, "timestamp": when}
    return pd.DataFrame(columns | {"correct": rng.integers(2, size=len(student))})


FLIPS = coin_flips()
DAYS = FLIPS.assign(timestamp=FLIPS["timestamp"].dt.date)
LEAKY = {
    "sorted by outcome": DAYS.sort_values(["student", "timestamp", "correct"]),
    "each row twice": DAYS.loc[DAYS.index.repeat(2)],
    "two sections": pd.concat(
        [FLIPS.assign(section="A"), FLIPS[FLIPS["student"] % 4 == 0].assign(section="B")]
    ),
}


@pytest.mark.parametrize("name", LEAKY)
def test_coin_flips_stay_coin_flips_and_real_repeats_count(name):
    log = benchmark.load(save(LEAKY[name]))
    assert len(log) == len(FLIPS)
    for model in ("best-lr", "dkt"):
        area = benchmark.evaluate(model, log, seeds=[0])["auc"].item()
        assert area == pytest.approx(0.5, abs=0.04)


def test_names_after_the_points_still_show_the_attempts_and_the_mean():
    rows = csv.reader(io.StringIO((SCORES / "moodle-spanish-retake.csv").read_text("utf-8-sig")))
    log = benchmark.load(save(written(row[::-1] for row in rows)))
    assert (log.domain.students, len(log), log.answers.correct.sum()) == (8, 36, 20)


def test_a_list_of_skills_may_repeat_a_row_and_name_other_questions():
    skills = save("question,skills\nQ1,a;b\nQ1,a;b\nQ9,c\nQ2,\nQ3,b\n", "skills.csv")
    log = benchmark.load(save("student,Q1,Q2,Q3\nana,1,0,1\nben,0,1,1\n"), skills=skills)
    assert log.skill_names == ["a", "b", "(untagged)"]
    assert any(note.endswith("have no answers, such as Q9") for note in log.notes)


def test_an_order_that_cannot_be_read_is_refused():
    with pytest.raises(UserError, match="row 3, column order"):
        benchmark.load(save("student,question,correct,order\na,q,1,1\na,r,0,\u0663\n"))
