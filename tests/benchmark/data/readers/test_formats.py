import json
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import benchmark
from benchmark.data.cleaning import first_attempts
from benchmark.messages import UserError

from support.damage import CASES, read_or_refuse
from support.files import EXPORTS, save

EXPECTED = pd.read_csv(EXPORTS / "expected.csv", keep_default_na=False).to_dict("records")
COUNTS = "students", "questions", "skills", "answers", "correct"
CLASS = pd.read_csv(EXPORTS / "gradebook.csv", index_col=0).to_numpy()


def answers(log):
    return log.frame()[["student", "question", "correct"]].to_numpy().tolist()


@pytest.mark.parametrize("line", EXPECTED, ids=lambda line: line["file"] + line["skills_file"])
def test_every_export_reads_as_expected(cli, line):
    skills = ["--skills", EXPORTS / line["skills_file"]] if line["skills_file"] else []
    result = cli("inspect --json", EXPORTS / line["file"], *skills, code=None)
    if result.code:
        assert (result.code, bool(line["or_stops_naming"])) == (2, True)
        assert line["or_stops_naming"] in result.err
        return
    facts = json.loads(result.out)
    assert [facts[name] for name in COUNTS] == [line[name] for name in COUNTS]
    assert line["order_column"] in ("", facts["columns"].get("order", "none"))

    log = benchmark.load(EXPORTS / line["file"], skills=skills[1] if skills else None)
    first = first_attempts(log).answers
    assert sorted(np.bincount(first.student, first.correct)) == sorted(CLASS.sum(1))
    if log.has_questions:
        assert sorted(np.bincount(first.question, first.correct)) == sorted(CLASS.sum(0))


@pytest.mark.parametrize("name", ["three-lines.csv", "four-lines.csv", "matrix-bare.txt"])
def test_a_title_and_another_way_to_write_numbers_change_no_shape(name):
    text = re.sub(r"(\d+)", r"\1.0", (EXPORTS / name).read_text("utf-8"))
    found = benchmark.load(save("Spring term\n\n" + text))
    assert answers(found) == answers(benchmark.load(EXPORTS / name))


def test_the_format_is_named_and_can_be_overridden(cli):
    assert "Format: moodle" in cli("inspect", EXPORTS / "moodle-grades.csv").out
    assert (
        "Format: skills-only"
        in cli("inspect --format skills-only", EXPORTS / "a-row-for-each-skill.csv").out
    )
    assert "no header like" in cli("inspect --format moodle", EXPORTS / "pykt.csv", code=2).err
    assert "google-forms" in cli("inspect --format forms", EXPORTS / "pykt.csv", code=2).err


def test_collapsed_skills_take_the_names_that_the_file_gives():
    log = benchmark.load(EXPORTS / "assistments-collapsed.csv")
    assert log.links().to_numpy().tolist()[1:3] == [["901", "Add"], ["901", "Skill 12"]]


def test_a_step_may_start_with_a_quotation_mark_and_another_skill_model_can_be_chosen():
    text = (EXPORTS / "datashop-steps.txt").read_text("utf-8").replace("\tR1C1", '\t"x = 1')
    log = benchmark.load(save(text), columns={"skill": "KC (Single-KC)"})
    assert (len(log), log.skill_names) == (32, ["Single-KC"])


def test_pykt_pieces_padding_and_folds():
    log = benchmark.load(
        save(
            "fold,uid,concepts,responses,is_repeat,selectmasks\n"
            '1,7,"4,5,6","1,1,0","0,1,0","1,1,1"\n1,7,"6,4,-1","0,1,-1","0,0,-1","-1,1,-1"\n'
            '0,8,"4","1","0","1"\n-1,9,"5","0","0","1"\n'
        )
    )
    assert answers(log)[:3] == [["7", "4+5", 1], ["7", "6", 0], ["7", "4", 1]]
    assert log.part.tolist() == [0, 0, 0, 1, 2]


def test_lines_of_any_length_and_a_broken_student():
    text = "1\n5\n1\n" * 60 + f"30000\n{'2,' * 30000}\n{'0,' * 30000}\n"
    assert np.bincount(benchmark.load(save(text)).answers.student).max() == 30000
    with pytest.raises(UserError, match="row 184"):
        benchmark.load(save(text + "2\n1,2\n1\n"))


@pytest.mark.parametrize("layout", ["%d", "%.18e"])
def test_a_matrix_from_numpy(layout):
    np.savetxt("matrix.txt", CLASS, layout)
    assert benchmark.load("matrix.txt").answers.correct.tolist() == CLASS.ravel().tolist()


@pytest.mark.parametrize(
    "text",
    [
        "Student,Q1,Q2\nPoints possible,4,10\nana,4,4\nben,1,10\n",
        "Student,Q1 (4 pts),Q2 /10\nana,4,4\nben,1,10\n",
        "Student,Q1,Q2\nana,4 / 4,4 / 10\nben,1 / 4,10 / 10\n",
        "student,question,score,max_score\nana,1,4,4\nana,2,4,10\nben,1,1,4\nben,2,10,10\n",
    ],
)
def test_with_marks_the_pass_mark_is_a_share(text):
    assert benchmark.load(save(text)).answers.correct.tolist() == pytest.approx([1, 0.4, 0.25, 1])
    with pytest.raises(UserError, match=r"partial credit.*share.*--pass-mark"):
        benchmark.fit("irt", save(text))
    assert benchmark.load(save(text), pass_mark=0.5).answers.correct.tolist() == [1, 0, 0, 1]
    assert benchmark.load(save(text), pass_mark=0.4).answers.correct.tolist() == [1, 1, 0, 1]
    with pytest.raises(UserError, match="share"):
        benchmark.load(save(text), pass_mark=4)


def test_without_marks_the_pass_mark_is_a_score():
    text = "Student,Q1,Q2\nPoints possible,4,10\nana,4,4\nben,1,10\n"
    for log in (
        benchmark.load(save(text), pass_mark=4, columns={"marks": ""}),
        benchmark.load(save(text.replace("Points possible,4,10\n", "")), pass_mark=4),
    ):
        assert log.answers.correct.tolist() == [1, 1, 0, 1]


def test_extras_are_known_without_a_row_of_marks_and_max_can_be_a_student():
    text = (
        "Name,repeater,Q1,Q2,Q3,Gesamt\nMax,1,1,1,1,3\nMin,0,0,1,0,1\nJo,0,1,0,0,1\nAl,1,1,0,1,2\n"
        "Mittel,,0.75,0.5,0.5,\n"
    )
    with pytest.raises(UserError, match="--ignore 'repeater'"):
        benchmark.load(save(text), ignore="Gesamt")
    assert benchmark.load(save(text)).question_ids == ["Q1", "Q2", "Q3"]
    log = benchmark.load(save(text), skills=save("item,skill\nQ1,a\nQ2,b\n", "q.csv"))
    assert (log.student_ids, log.question_ids) == (["Al", "Jo", "Max", "Min"], ["Q1", "Q2", "Q3"])


def test_a_q_matrix_may_name_questions_without_their_marks_and_a_skill_may_be_called_mean():
    q_matrix = save("item,Mean,Sum,Total\nQ1,1,0,1\nq2,1,1,2\nQ. 3,0,1,1\nTotal,2,2,4\n", "q.csv")
    links = benchmark.load(EXPORTS / "moodle-grades.csv", skills=q_matrix).links()
    assert links["skill"].tolist() == ["Mean", "Mean", "Sum", "Sum", "(untagged)"]


def test_a_student_may_be_called_key_and_a_question_mean():
    text = "Name,Mean,Ratio\nAl,1,0\nBo,0,0\nKey,0,1\nLu,1,1\nMo,1,1\n"
    assert benchmark.load(save(text)).answers.correct.tolist() == [1, 0, 0, 0, 0, 1, 1, 1, 1, 1]


def test_a_form_with_a_named_time_zone_and_questions_of_one_title():
    log = benchmark.load(
        save(
            "Timestamp,Username" + ",Question,Question [Score],Question [Feedback]" * 2 + "\n"
            "2026/03/17 9:10:00 AM EDT,a,x,1.00 / 1,,y,1.00 / 1,\n"
            "2026/03/06 1:10:00 PM EST,a,z,0.00 / 1,,,-- / 1,\n"
        )
    )
    assert answers(first_attempts(log)) == [["a", "Question", 0], ["a", "Question (2)", 1]]


def test_an_ignored_name_leaves_the_ids():
    log = benchmark.load(EXPORTS / "canvas-gradebook.csv", ignore=["Student"], pass_mark=10)
    assert log.student_ids[0] == "300"


def test_namesakes_in_canvas_stay_two_students():
    text = (
        (EXPORTS / "canvas-quiz.csv").read_text("utf-8").replace("Given1 Family1", "Given0 Family0")
    )
    assert benchmark.load(save(text)).student_ids[:2] == [
        f"Given0 Family0 ({n})" for n in (300, 301)
    ]


@settings(max_examples=8)
@given(st.lists(st.lists(st.integers(0, 1), min_size=3, max_size=3), min_size=3, max_size=9))
def test_any_class_reads_alike_in_every_shape(matrix):
    rows = [",".join(map(str, row)) for row in matrix]
    shapes = [
        "\n".join(rows),
        "A,B,C\n" + "\n".join(rows),
        "".join(f"3\n1,2,3\n{row}\n" for row in rows),
        "".join(f"{s},{s + 10}\n1,2,3\n1,1,2\n{row}\n" for s, row in enumerate(rows)),
        "uid,questions,responses\n" + "".join(f'{s},"1,2,3","{r}"\n' for s, r in enumerate(rows)),
        "ID,A,B,C\nKey,b,b,b\n"
        + "".join(f"s{s},{r.replace('1', 'B').replace('0', 'C')}\n" for s, r in enumerate(rows)),
    ]
    for text in shapes:
        assert benchmark.load(save(text)).answers.correct.reshape(-1, 3).tolist() == matrix


@settings(max_examples=50)
@given(CASES)
def test_any_file_and_options_give_a_log_or_a_user_error(case):
    read_or_refuse(case, ".")
