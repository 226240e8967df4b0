"""The teacher's report, in a real browser."""

import os
import shutil

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import Error, expect, sync_playwright

import benchmark

from support.classes import chosen_options, diagnosed, simulate_class

NAMES = {
    "S0001": "<script>alert(1)</script>",
    "S0002": "=1+1",
    "S0003": "absent",
    "S0004": "brief",
    "S0005": "Élodie Sørensdóttir",
}
SKILL = "</script><img src=x onerror=alert(2)>"
WARNING = "no basis for a grade"


@pytest.fixture(scope="module")
def found():
    own = simulate_class("plain", 130, 0, paired=0, spread=1.2)
    own.gradebook.iloc[2, ::5], own.gradebook.iloc[3, 10::5] = np.nan, np.nan
    own.gradebook["Q002"], own.gradebook["Q003"] = 1, np.nan
    own.gradebook.loc["S0009", "Q003"] = 0
    own = own._replace(
        gradebook=own.gradebook.rename(NAMES),
        q_matrix=own.q_matrix.rename(columns={"Skill 01": SKILL}),
    )
    return diagnosed(own)


@pytest.fixture(scope="module")
def browser():
    """Chromium from the PATH, or else Chrome from wherever the system keeps it."""
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)
    with sync_playwright() as playwright:
        try:
            yield playwright.chromium.launch(
                **{"executable_path": path} if path else {"channel": "chrome"}
            )
        except Error:
            if os.environ.get("CI"):
                raise
            pytest.skip("needs Chrome or Chromium")


@pytest.fixture
def opened(browser, tmp_path):
    """Opens a diagnosis on a phone. Any dialog, error or request fails the test."""
    events, permissions = [], ["clipboard-read", "clipboard-write"]
    page = browser.new_page(viewport={"width": 390, "height": 700}, permissions=permissions)
    for event in ("dialog", "pageerror"):
        page.on(event, lambda happening: events.append(happening))
    page.on("request", lambda request: request.url.startswith("file:") or events.append(request))
    page.add_init_script("window.print = () => {}")

    def open_report(diagnosis):
        diagnosis.write(tmp_path / "out")
        page.goto((tmp_path / "out/report.html").as_uri())
        return page

    yield open_report
    assert page.locator("img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert events == []
    page.close()


def column(page, table, place):
    return page.locator(f"#{table} tbody tr > :nth-child({place})").all_inner_texts()


def printed(page, button=None):
    """The text of each printed part."""
    if button:
        page.click(button)
    pages = page.pdf().count(b"/Type /Page\n")
    parts = page.locator("#paper article").all_text_contents()
    assert pages >= len(parts)
    return parts


def test_a_skills_list_is_what_it_says_and_can_be_handed_on(opened, found):
    page = opened(found)
    ranked = found.skills.sort_values("mastery")
    assert page.locator("#skills tbody button").all_text_contents() == ranked["skill"].tolist()
    first = (100 * ranked.iloc[0][["mastery", "low", "high"]]).astype(float)
    assert column(page, "skills", 2)[0] == "{:.0f}% ({:.0f}\u2013{:.0f})".format(*first)

    page.evaluate("document.querySelector('#list').parentElement.scrollTop = 200")
    page.fill("#find-skill", "ONERROR")
    page.click("#skills tbody button")
    expect(page.locator("#skill-name")).to_be_in_viewport()
    assert page.evaluate("document.querySelector('#list').parentElement.scrollTop") == 0
    assert "1 student: absent" in page.text_content("#unanswered")
    own = found.mastery.query("skill == @SKILL and answers > 0").set_index("student")
    percents = sorted((100 * own["mastery"]).round())
    for cut in (50, 30):
        page.select_option("#cut", str(cut))
        shown = [int(text.partition("%")[0]) for text in column(page, "list", 2)]
        assert shown == [each for each in percents if each < cut]
        assert column(page, "skills", 4) == [str(len(shown))]

    page.select_option("#cut", label="Everyone")
    page.click("#list .more button")
    expect(page.locator("#list tbody tr").nth(100)).to_be_focused()
    page.click("#copy")
    expect(page.locator("#copied")).to_have_text("Copied.")
    title, _, *lines = page.evaluate("navigator.clipboard.readText()").splitlines()
    copied = [line.split("\t") for line in lines]
    assert SKILL in title
    assert "'=1+1" in [row[0] for row in copied]
    assert [int(row[1]) for row in copied] == percents
    for name, *numbers, _, _, standing in copied:
        cell = own.loc[name.lstrip("'")]
        expected = [100 * cell[each] for each in ("mastery", "low", "high")]
        assert list(map(int, numbers)) == pytest.approx(expected, abs=0.51)
        assert standing == cell["standing"]


def test_a_students_sheet_has_what_to_work_on_first_and_the_answers_behind_it(opened, found):
    page, rows = opened(found), found.mastery
    page.focus("#students tbody button >> text=absent")
    page.keyboard.press("Enter")
    expect(page.locator("#sheet h2")).to_be_in_viewport()
    expect(page.locator("#student")).to_be_focused()
    assert (page.text_content("#sheet h2"), page.locator("#sheet .band").count()) == ("absent", 4)
    assert SKILL in page.text_content("#sheet .none")
    page.click("#student .back")
    expect(page.locator("#students button >> text=absent")).to_be_focused()

    below = rows.query("standing == 'below' and student.str.startswith('S')").iloc[0]
    page.fill("#search", below["student"])
    assert below["skill"] in page.text_content("#sheet p.below")
    assert "below their overall level" in column(page, "sheet", 1)[0]
    answers = found.log.frame().query("student == @below.student")
    assert f"Overall: {answers['correct'].mean():.0%}" in page.text_content("#sheet")
    missed = "; ".join(page.locator("#sheet .missed").all_text_contents()).replace("Missed: ", "")
    assert sorted(missed.split("; ")) == list(answers.query("correct == 0")["question"])


def test_search_finds_names_without_accents_and_leaves_no_one_else_on_screen(opened, found):
    page = opened(found)
    for typed, name in (("elodie sorensdottir", NAMES["S0005"]), ("<script", NAMES["S0001"])):
        page.fill("#search", typed)
        assert page.text_content("#sheet h2") == name
    page.fill("#search", "nobody")
    assert page.text_content("#sheet") == "No student has that name."

    page.fill("#search", "brief")
    page.select_option("#cut", "30")
    page.check("#tick-all")
    page.goto("about:blank")
    page.go_back()
    is_kept = page.input_value("#search") == "brief"
    assert len(column(page, "students", 2)) == (1 if is_kept else 100)
    assert page.is_checked("#tick-all") == page.is_enabled("#print") == is_kept
    assert f"under {page.input_value('#cut')}%" in page.text_content("#skill-note")


def test_questions_are_ranked_by_their_evidence(opened, found):
    page = opened(found)
    names = [text.split()[0] for text in column(page, "questions", 1)]
    assert names[0] == "Q002"
    assert names.index("Q003") > 20  # its one answer was wrong
    assert page.text_content("#check-note").startswith("59 of 60 questions had enough answers")


def test_it_prints_what_was_asked_for(opened, found):
    page = opened(found)
    page.click("#students button >> text=absent")
    (summary,) = printed(page)
    hardest = found.questions.query("answers > 100").sort_values("share_correct").iloc[0]
    assert all(text in summary for text in (found.headline, WARNING, hardest["question"]))
    assert not any(name in summary for name in found.students["student"])

    for name in ("brief", "S0007"):
        page.get_by_label(f"Print a page for {name}").check()
    assert printed(page, "#print-summary") == [summary]
    pages = printed(page, "#print")
    assert [(WARNING in text, "brief" in text) for text in pages] == [(True, True), (True, False)]
    assert printed(page) == [summary, *pages]
    (own,), (names,) = printed(page, "#print-student"), printed(page, "#print-skill")
    assert "absent" in own
    assert page.text_content("#skill-name") in names
    expect(page.locator("#print-skill")).to_be_focused()


def test_a_test_that_cannot_tell_skills_apart_does_not(opened):
    own = simulate_class("guessing", 60, 0, spread=0, each=4)
    chosen, key = chosen_options(own)
    table = pd.concat([key.to_frame("Key").T, chosen]).rename_axis("student")
    found = benchmark.diagnose(
        table, skills=own.q_matrix.set_axis(key.index).rename_axis("question")
    )
    page = opened(found)
    assert "cannot tell" in page.text_content("#headline")
    assert page.locator("#skills button").count() == 0
    assert page.text_content("#skill-name") == "Who needs help overall"
    assert len(column(page, "list", 2)) == (found.students["share"] < 0.495).sum()

    page.fill("#search", "S0007")
    assert page.locator("#sheet .dot").count() == 0
    wrong = chosen.loc["S0007"][chosen.loc["S0007"] != key]
    expected = {f"{name} (chose {option}, key {key[name]})" for name, option in wrong.items()}
    assert {text.splitlines()[0] for text in column(page, "sheet", 1)} == expected
    page.fill("#find-question", "Q20")
    share = (chosen["Q20"] == key["Q20"]).mean()
    assert f"{key['Q20']}\u00a0{share:.0%}\u00a0(key)" in page.text_content("#questions")


def test_partial_credit_and_several_quizzes_are_shown(opened):
    marks = np.random.default_rng(0).integers(5, size=(2, 30, 6))
    marks[:, 0] = [[4, 4, 4, 4, 4, 1], [4] * 6]
    ids, names = pd.Index([f"S{n}" for n in range(30)], name="student"), list("ABCDEF")
    for number, each in enumerate(marks, 1):
        pd.DataFrame(each, ids, [f"Question {x}" for x in names]).to_csv(f"quiz{number}.csv")
    page = opened(benchmark.diagnose(["quiz1.csv", "quiz2.csv"]))
    assert column(page, "quizzes", 1) == ["quiz1", "quiz2"]
    page.fill("#search", "S0")
    assert "quiz1: 88%; quiz2: 100%" in page.text_content("#sheet")
    assert column(page, "sheet", 1) == ["quiz1: Question F (1 of 4)"]
