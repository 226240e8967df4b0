"""Layouts that no format names. Each is the same class, and must read as its points."""

import numpy as np
import pandas as pd
import pytest

import benchmark
from benchmark.messages import UserError

from support.files import save

MARKS = np.array([1, 2, 1, 4, 3])
POINTS = np.array(
    [
        [1, 2, 1, 4, 3], [1, 2, 0, 3, 3], [1, 0, 1, 4, 1], [0, 2, 1, 2, 2], [1, 1, 0, 0, 3],
        [0, 2, 0, 1, 0], [1, 0, 1, 3, 2], [0, 0, 0, 2, 1], [1, 1, 1, 0, 0], [0, 0, 0, 0, 0],
    ]
)  # fmt: skip
RIGHT = (POINTS == MARKS).astype(int)
FIRST = ["Ana", "Ben", "Cem", "Dia", "Eli", "Fay", "Gus", "Hoa", "Ivo", "Ana"]
LAST = ["Ruiz", "Ruiz", "Kaya", "Sow", "Levi", "Ng", "Berg", "Tran", "Horak", "Lind"]
NAMES = [f"{first} {last}" for first, last in zip(FIRST, LAST, strict=True)]
IDS = [40117, 40382, 40009, 40551, 40230, 40764, 40498, 40105, 40876, 40643]
EMAILS = [f"{name.replace(' ', '.').lower()}@example.org" for name in NAMES]
TOPICS = ["Brüche", "Dreisatz", "Flächen", "Terme", "Winkel"]
KEY = np.array(list("BDACB"))
CHOSEN = np.where(RIGHT, KEY, np.array(list("ACBDA" + "CABAD")).reshape(2, 5)[np.arange(10) % 2])
SECONDS = np.random.default_rng(0).integers(5, 200, POINTS.shape)
WHEN = pd.date_range("2026-03-16 09:00", periods=10, freq="7min")
TOTAL = POINTS.sum(1)


def sheet(before, kinds, after=(), rows=(), *, blocked=False, separator=","):
    """`kinds` maps a header, with {n} or {topic} in it, to its cells as [students, questions]."""
    cells = {header: np.broadcast_to(x, POINTS.shape) for header, x in kinds.items()}
    pairs = [(header, n) for n in range(5) for header in kinds]
    pairs = sorted(pairs, key=lambda pair: list(kinds).index(pair[0])) if blocked else pairs
    own = [(h.format(n=n + 1, topic=TOPICS[n], m=MARKS[n]), cells[h][:, n]) for h, n in pairs]
    headers, columns = zip(*before.items(), *own, *dict(after).items(), strict=True)
    frame = pd.DataFrame(dict(enumerate(columns))).set_axis(headers, axis=1)
    lines = frame.to_csv(index=False, sep=separator).splitlines()
    for place, line in dict(rows).items():
        lines.insert(place, line)
    return "\n".join(lines)


def listing(values):
    return ",".join(f"{value:g}" for value in values)


WITH_POINTS = {
    "two names, topics, a sum and a grade": sheet(
        {"Nachname": LAST, "Vorname": FIRST},
        {"{topic}": POINTS},
        {"Insgesamt": TOTAL, "Prozent": (100 * TOTAL / 11).round(1)},
        separator=";",
    ),
    "marks and means in another language": sheet(
        {"Oppilas": NAMES, "Tunnus": IDS},
        {"Tehtävä {n}": POINTS},
        {"Yhteensä": TOTAL},
        {
            1: f"Enimmäispisteet,,{listing(MARKS)},11",
            12: f"Keskiarvo,,{listing(POINTS.mean(0))},5.1",
        },
    ),
    "a foot of statistics under names": sheet(
        {"Elev": NAMES},
        {"Uppgift {n}": POINTS},
        rows={11: f"Medel,{listing(POINTS.mean(0))}", 12: f"Störst,{listing(MARKS)}"},
    ),
    "groups with no known word": sheet(
        {"Öğrenci No": IDS},
        {"Cevap {n}": CHOSEN, "Puanı {n}": POINTS, "Tam {n}": MARKS},
    ),
    "groups in Japanese": sheet(
        {"学籍番号": IDS, "氏名": NAMES},
        {"問{n}解答": CHOSEN, "問{n}得点": POINTS, "問{n}配点": MARKS},
    ),
    "a form with numbers for answers": sheet(
        {"Tunnus": range(1, 11), "Alku": WHEN, "Sähköposti": EMAILS, "Yhteensä": TOTAL},
        {"{topic}?": SECONDS % 7, "Pisteet – {topic}?": POINTS, "Palaute – {topic}?": ""},
    ),
    "points and seconds": sheet({"pid": IDS}, {"q{n}_acc": POINTS, "q{n}_rt": SECONDS}),
    "points, then seconds": sheet(
        {"pid": IDS}, {"item{n}": POINTS, "time{n}": SECONDS}, blocked=True
    ),
    "marks in brackets": sheet(
        {
            "Name": NAMES,
            "Email": EMAILS,
            "Total Score": TOTAL,
            "Max Points": 11,
            "Status": "Graded",
        },
        {"{n}: {topic} ({m}.0 pts)": POINTS},
        {"View Count": SECONDS[:, 0] % 3},
    ),
    "one header for all the points": sheet(
        {"Learner": NAMES}, {"What of {topic}?": CHOSEN, "Mark": POINTS, "Out of": MARKS}
    ),
    "no header of its own": sheet({"Learner": NAMES}, {"Given": CHOSEN, "Earned": POINTS}),
    "two rows of headers": "No,Name,Q1,,Q2,,Q3,,Q4,,Q5,\n"
    + sheet({"": IDS, " ": NAMES}, {"Answer": CHOSEN, "Score": POINTS}),
    "six columns a question": sheet(
        {"Username": EMAILS, "Last Name": LAST, "First Name": FIRST},
        {
            "Question ID {n}": [f"Question ID {n + 1}" for n in range(5)],
            "Question {n}": TOPICS,
            "Answer {n}": CHOSEN,
            "Possible Points {n}": MARKS,
            "Auto Score {n}": POINTS,
            "Manual Score {n}": "",
        },
    ),
    "subtotals at the end": sheet(
        {"Code": IDS},
        {"{topic}": POINTS},
        {"Rechnen": POINTS[:, :2].sum(1), "Geometrie": POINTS[:, 2:].sum(1), "Alles": TOTAL},
    ),
    "subtotals by skill": sheet(
        {"Code": IDS},
        {"Q{n}": POINTS},
        {"Number": POINTS[:, ::2].sum(1), "Shape": POINTS[:, 1::2].sum(1)},
    ),
    "a scaled total first": sheet(
        {
            "Nom": LAST,
            "Prénom": FIRST,
            "Courriel": EMAILS,
            "Note/20,00": (20 * TOTAL / 11).round(2),
        },
        {"Q. {n} /{m},00": POINTS},
    ),
    "ids after the names": sheet(
        {"Sukunimi": LAST, "Etunimi": FIRST, "Opiskelijanumero": IDS, "Ikä": 14 + RIGHT[:, 0]},
        {"T{n}": POINTS},
    ),
    "no header": "\n".join(map(listing, POINTS)),
    "numbers for headers": sheet({"Who": NAMES}, {"{n}": POINTS}, {"Σ": TOTAL}),
}
RIGHT_OR_WRONG = {
    "a scanner's four columns": sheet(
        {"Quiz": "Unit 3", "Student First Name": FIRST, "Student Last Name": LAST, "Card": IDS},
        {"#{n} Student Response": CHOSEN, "#{n} Primary Answer": KEY, "#{n} Mark": RIGHT},
    ),
    "responses beside their keys": sheet(
        {"Email address": EMAILS, "Started": WHEN.strftime("%d %B %Y %H:%M")},
        {"Response {n}": CHOSEN, "Right answer {n}": KEY},
    ),
    "numbered options beside their keys": sheet(
        {"Nr": IDS},
        {"Gewählt{n}": CHOSEN.view(np.int32) - 64, "Soll{n}": KEY.view(np.int32) - 64},
    ),
    "a key row in another language": sheet(
        {"Tunnus": IDS}, {"K{n}": CHOSEN}, {"Oikein": RIGHT.sum(1)}, {1: f"Avain,{','.join(KEY)},"}
    ),
    "options, then marks": sheet({"id": IDS}, {"R{n}": CHOSEN, "S{n}": RIGHT}, blocked=True),
    "a spreadsheet's words": sheet({"Schüler": NAMES}, {"A{n}": np.where(RIGHT, "WAHR", "FALSCH")}),
    "from R, with names": '"a1" "a2" "a3" "a4" "a5"\n'
    + "\n".join(f'"{n}" {listing(x).replace(",", " ")}' for n, x in zip(NAMES, RIGHT, strict=True)),
}


def by_row(log):
    rows = log.frame().astype({"question": str})
    return rows.pivot(index="source_row", columns="question", values="correct").to_numpy()


@pytest.mark.parametrize("name", WITH_POINTS | RIGHT_OR_WRONG)
def test_a_layout_that_no_format_names(name):
    log = benchmark.load(save((WITH_POINTS | RIGHT_OR_WRONG)[name]))
    assert log.domain.students == 10
    assert by_row(log) == pytest.approx(POINTS / MARKS if name in WITH_POINTS else RIGHT)
    assert not any("differs" in note for note in log.notes)


def test_parts_of_a_question_are_each_a_question():
    for kinds in (["{n}a", "{n}b"], ["Pre {n}", "Post {n}"], ["Q{n}", "Q{n}b"]):
        text = sheet({"id": IDS}, dict(zip(kinds, (RIGHT, RIGHT[::-1]), strict=True)))
        assert benchmark.load(save(text)).domain.questions == 10


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (sheet({"id": IDS}, {"Q{n}": RIGHT, "Q{n} lippu": RIGHT[::-1]}), r"--ignore '\* lippu'"),
        (sheet({"id": IDS}, {"Q{n}": POINTS}, {"Poissa": POINTS[::-1, 4]}), "column Poissa"),
        (sheet({"id": IDS}, {"Q{n}": CHOSEN}), "--key"),
        (sheet({"id": IDS}, {"Q{n}": np.where(SECONDS < 40, 9, POINTS // 2)}), "--missing=9"),
        (
            "rivi,oppilas,tehtävä,oikein\n"
            + "".join(f"{n},{n // 20},{n % 20},{n % 3 % 2}\n" for n in range(99)),
            "--column question",
        ),
        ("".join(f"{n // 9},{n % 9},{n % 2},{20 + n}\n" for n in range(99)), "header"),
    ],
)
def test_what_the_values_cannot_place_stops(text, cause):
    for options in ({}, {"pass_mark": 1}):
        with pytest.raises(UserError, match=cause):
            benchmark.load(save(text), **options)


def test_a_total_is_a_checksum():
    for header in ("Total", "Kaikki"):
        text = sheet({"id": IDS}, {"Q{n}": POINTS}, {header: TOTAL + (np.arange(10) == 2)})
        log = benchmark.load(save(text))
        assert log.domain.questions == 5
        assert any("40009 has 8, and their questions add up to 7" in note for note in log.notes)


def test_a_column_that_the_total_includes_is_a_question():
    text = sheet({"id": IDS}, {"Q{n}": RIGHT}, {"Essee": TOTAL, "Kaikki": RIGHT.sum(1) + TOTAL})
    assert benchmark.load(save(text)).question_columns[-1] == "Essee"


def test_an_unmarked_essay_is_left_out_and_options_are_kept():
    essays = np.array([f"I think {name}" for name in NAMES])[:, None]
    is_essay = np.arange(5) == 4
    text = sheet(
        {"name": NAMES, "id": IDS},
        {"70{n}: {topic}": np.where(is_essay, essays, CHOSEN), "{m}.0": RIGHT * MARKS * ~is_essay},
    )
    log = benchmark.load(save(text))
    assert log.domain.questions == 4
    assert any("essays: 705: Winkel" in note for note in log.notes)
    assert np.take(log.option_names, log.key).tolist() == list("BDAC")
    assert np.take(log.option_names, log.option).tolist()[4:8] == CHOSEN[0, :4].tolist()


def test_forms_with_other_keys_have_their_own_questions(cli):
    keys = np.where(np.arange(10)[:, None] < 5, KEY, KEY[::-1])
    text = sheet(
        {"id": IDS, "Serie": list("AAAAABBBBB")},
        {"Stu{n}": np.where(RIGHT, keys, "E"), "Key{n}": keys, "Pt{n}": RIGHT},
    )
    assert benchmark.load(save(text)).question_ids[4:6] == ["A: Pt5", "B: Pt1"]
    assert "2 groups that share no question" in cli("inspect answers.csv").out
