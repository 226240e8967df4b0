import gzip
import json
from pathlib import Path

import pytest

import benchmark
from benchmark.data.readers import options
from benchmark.messages import UserError

from support.files import answer_table, save

TABLE = answer_table(students=24).sample(frac=1, random_state=0)
TEXT = TABLE.to_csv(index=False)


def contents(log):
    return log.fingerprint, log.student_ids, log.question_ids, log.skill_names


def dated(layout):
    return TABLE.assign(timestamp=TABLE["timestamp"].dt.strftime(layout))


def marked(right, wrong):
    return TABLE.assign(correct=TABLE["correct"].map({1: right, 0: wrong}))


FORMS = {
    "tabs": TABLE.to_csv(index=False, sep="\t"),
    "semicolons and decimal commas": TABLE.astype({"correct": float}).to_csv(
        index=False, sep=";", decimal=","
    ),
    "separator line": "sep=;\n" + TABLE.to_csv(index=False, sep=";"),
    "byte-order mark and CRLF": "\ufeff" + TEXT.replace("\n", "\r\n"),
    "stray spaces": TEXT.replace(",", " , "),
    "no-break spaces": TEXT.replace("skill ", "skill\u00a0", 9),
    "empty rows": "\n" + TEXT.replace("\n", "\n\n,,,,,\n", 9),
    "trailing separators": TEXT.replace("\n", ",,\n"),
    "title": "Weekly export, class 7b\n\n" + TEXT,
    "padded title": "Export,,,,,\nMade,2025-04-01,,,,\n" + TEXT,
    "two overlapping exports": TABLE[:150].to_csv(index=False) + TABLE[99:].to_csv(index=False),
    "index column": TABLE.to_csv(),
    "other headers": TABLE.set_axis(
        ["User ID", "ITEM_ID", "Score", "Skills", "Start Time", "timeTaken"], axis=1
    ),
    "true and false": marked("TRUE", "False"),
    "words": marked("CORRECT", "INCORRECT"),
    "percentages": marked("100%", "0%"),
    "day first": dated("%d/%m/%Y %H:%M"),
    "month first": dated("%m/%d/%y %I:%M %p"),
    "dots": dated("%d.%m.%Y %H:%M:%S"),
    "month names": dated("%d %b %Y %H:%M"),
    "time zone": dated("%Y-%m-%dT%H:%M:%S+02:00"),
    "date and time apart": dated("%H:%M")
    .rename(columns={"timestamp": "time"})
    .assign(date=TABLE["timestamp"].dt.date),
    "epoch": TABLE.assign(timestamp=TABLE["timestamp"].astype("int64")),
    "a row for each skill": TABLE.assign(skills=TABLE["skills"].str.split(";")).explode("skills"),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_log_as_people_save_it_equals_the_clean_one(form):
    assert contents(benchmark.load(save(FORMS[form]))) == contents(benchmark.load(save(TEXT)))


def test_every_container_gives_the_same_log():
    TABLE.to_excel("log.xlsx", index=False, startrow=2)
    TABLE.assign(skills=TABLE["skills"].str.split(";")).to_parquet("log.parquet")
    sources = TABLE, "log.xlsx", "log.parquet", save(gzip.compress(TEXT.encode()), "log.csv.gz")
    assert all(contents(benchmark.load(s)) == contents(benchmark.load(save(TEXT))) for s in sources)


HEAD = "student,question,correct"


def test_ids_are_text_and_every_row_is_accounted_for():
    log = benchmark.load(
        save(f"Title\n{HEAD},skill\n007,1,1,a\n7,1,0,b\n\nNA,01,1,\n,1,1,a\n7,2,,a\n")
    )
    assert log.frame()[["student", "question", "source_row"]].to_numpy().tolist() == [
        ["007", "1", 3],
        ["7", "1", 4],
        ["NA", "01", 6],
    ]
    assert log.links().to_numpy().tolist() == [["01", "(untagged)"], ["1", "a"], ["1", "b"]]
    assert log.account()[:2] == ["1 rows left out: no student", "1 rows left out: no answer"]


def test_the_official_2009_layout():
    header = "order_id,user_id,problem_id,correct,ms_first_response,skill_id,skill_name,position\n"
    log = benchmark.load(
        save(header + "10,u,p,1,2500,1,Area,1\n9,u,q,0,900,2,,2\n10,u,p,1,2500,3,Ratio,1\n")
    )
    assert log.frame()[["question", "seconds"]].round(1).astype(str).to_numpy().tolist() == [
        ["q", "0.9"],
        ["p", "2.5"],
    ]
    assert log.skill_names == ["Area", "Ratio", "Skill 2"]


def test_the_official_2017_layout_keeps_repeats():
    log = benchmark.load(
        save(
            "studentId,problemId,skill,correct,startTime,timeTaken\n8,5,area,1,1096470351,4\n8,5,area,0,1096470301,49\n"
        )
    )
    assert log.answers.correct.tolist() == [0, 1]


def test_a_log_saved_newest_first_reverses_within_a_day():
    log = benchmark.load(
        save(f"{HEAD},date\ns,c,1,2025-01-02\ns,b,1,2025-01-01\ns,a,0,2025-01-01\n")
    )
    assert log.frame()["question"].tolist() == ["a", "b", "c"]


def test_equal_rows_on_a_bare_date_are_two_attempts():
    assert (
        len(benchmark.load(save(f"{HEAD},date\n" + "s,a,0,2025-01-01\ns,b,0,2025-01-01\n" * 2)))
        == 4
    )


def test_options_cover_the_rest(cli):
    path = save(
        "who,unit,step,mark,kc,term\na,1,x,0.7,p~~q,fall\na,1,y,0.2,q,fall\nb,1,x,1,p,spring\n"
    )
    line = "inspect --json --column student=who --column question=unit+step --column correct=mark"
    facts = json.loads(
        cli(f"{line} --skill-separator ~~ --keep term=fall,winter --pass-mark 0.5", path).out
    )
    assert [facts[name] for name in ("students", "questions", "skills", "answers", "correct")] == [
        1,
        2,
        2,
        2,
        1,
    ]
    assert facts["columns"]["question"] == "unit+step"


GRADEBOOK = "student,Q1,Q2,Q3\nana,1,,0\nben,0,1,1\n"
Q_MATRIX = "question,add,sub\nQ1,1,0\nQ2,1,1\nQ3,0,0\n"


@pytest.mark.parametrize(
    ("gradebook", "q_matrix"),
    [
        (GRADEBOOK, Q_MATRIX),
        (GRADEBOOK, "item;skill\nq1;add\nq2;add\nq2;sub\nq9;add\n"),
        ("Quiz 4\n,Q1,Q2,Q3\nana,1.0,NA,0\nben,FALSE,true,1\n", "Map\n\n,add,sub\nQ1,x,\nQ2,x,x\n"),
        (
            "Student;Name;Q1;Q2;Q3;Total\nana;A;1;-;0;1\nben;B;0;1;1;2\nAverage;;0,5;1;0,5;1,5\n",
            Q_MATRIX,
        ),
    ],
)
def test_a_gradebook_and_its_q_matrix(gradebook, q_matrix):
    log = benchmark.load(save(gradebook), skills=save(q_matrix, "q.csv"))
    assert log.frame()[["student", "question", "correct"]].to_numpy().tolist() == [
        ["ana", "Q1", 1], ["ana", "Q3", 0], ["ben", "Q1", 0], ["ben", "Q2", 1], ["ben", "Q3", 1],
    ]  # fmt: skip
    assert log.links().to_numpy().tolist() == [
        ["Q1", "add"],
        ["Q2", "add"],
        ["Q2", "sub"],
        ["Q3", "(untagged)"],
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (f"{HEAD}\ns,q,hint\n", "row 2.*neither right nor wrong"),
        (f"{HEAD}\nJos\u00e9,q,1\n".encode("latin-1"), "--encoding"),
        (f"{HEAD}\ns,q,1\n".encode("utf-16"), "--encoding"),
        (f"{HEAD},date\ns,q,1,01/02/2025\ns,r,1,02/01/2025\n", "day first or month first"),
        (f"{HEAD},date\ns,q,1,2025-01-01\ns,r,1,soon\n", "row 3.*'soon'"),
        (f"{HEAD},date\ns,q,1,2025-01-01\ns,r,1,\n", "row 3.*without an order"),
        (f"{HEAD},time\ns,q,1,12.5\ns,r,1,3.1\ns,t,1,8\n", "--column seconds=time"),
        (f'{HEAD},seconds\ns,q,1,"1,234"\n', "decimal comma or a thousands mark"),
        (f"{HEAD},seconds\ns,q,1,1.234\ns,r,1,850\n", "decimal point or a thousands mark"),
        (f"{HEAD},order_id\ns,q,1,5\ns,q,0,5\n", "row 3.*another outcome"),
        (f"{HEAD},split\ns,q,1,fold1\n", "not train, validation or test"),
        (f"{HEAD}\ns,q,1\nSmith, Jo,q,1\n", "row 3"),
        (f"{HEAD}\n" + "s,q,1\n" * 200 + "Smith, Jo,q,1\n", "row 202.*more cells"),
        (f'{HEAD}\n"s,q,1\nt,q,0\n', "quotation mark"),
        (f"{HEAD},Correct\ns,q,1,0\n", "could each be the correct"),
        ("student,question,answer\ns,q,1\n", "--column correct=NAME"),
        ("student,Q1,Q2\nana,1,0\nana,0,0\n", "row 3.*two rows"),
        (",student,Q1,Q2\n0,ana,1,0\n1,ana,0,0\n", "row 3.*two rows"),
        ("student,Q1,Q1\nana,1,0\n", "two columns named 'Q1'"),
        ("student,Q1,Q2\nana,1,1\nben,0,1O\ncy,1,0\n", "row 3, column Q2: '1O'"),
        (f"{HEAD}\n", "no rows"),
        ("", "no columns"),
    ],
)
def test_bad_or_ambiguous_input_names_its_cause(content, cause):
    with pytest.raises(UserError, match=cause):
        benchmark.load(save(content))


@pytest.mark.parametrize("name", ["x.xlsx", "x.parquet", "x.csv.gz"])
def test_a_damaged_container_is_a_plain_error(name):
    with pytest.raises(UserError, match="cannot read"):
        benchmark.load(save("not what its name says", name))


@pytest.mark.parametrize("what", ["bytes", "rows", "columns", "skills", "student-skill pairs"])
def test_input_past_a_limit_is_refused(what, monkeypatch):
    monkeypatch.setitem(options.LIMITS, what, 2)
    with pytest.raises(UserError, match=f"limit of 2 {what}"):
        benchmark.load(save(TEXT))


def test_no_command_writes_over_its_input(cli):
    assert "replace an input" in cli("inspect --export answers.csv", save(TEXT), code=2).err
    assert "replace an input" in cli("diagnose --out .", save(TEXT, "mastery.csv"), code=2).err
    assert Path("answers.csv").read_bytes() == Path("mastery.csv").read_bytes() == TEXT.encode()
