"""The teacher's report, in a real browser."""

import os
import shutil

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from support.classes import diagnosed, simulate_class

NAMES = {"S0001": "<script>alert(1)</script>", "S0002": "=1+1", "S0003": "absent", "S0004": "brief"}
SKILL = "</script><img src=x onerror=alert(2)>"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    own = simulate_class("plain", 130, 0, paired=0, spread=1.2)
    own.gradebook.iloc[2, ::5], own.gradebook.iloc[3, 10::5] = np.nan, np.nan
    own.gradebook["Q002"] = 1
    own = own._replace(
        gradebook=own.gradebook.rename(NAMES),
        q_matrix=own.q_matrix.rename(columns={"Skill 01": SKILL}),
    )
    folder, found = tmp_path_factory.mktemp("report"), diagnosed(own, model="logistic")
    found.write(folder)
    return (folder / "report.html").as_uri(), found


@pytest.fixture
def page(report):
    """On a phone. Any dialog, error or request fails the test."""
    names = "chromium", "chromium-browser", "google-chrome"
    browser = next(filter(None, map(shutil.which, names)), None)
    if browser is None and not os.environ.get("CI"):
        pytest.skip("needs Chromium on the PATH")
    events = []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=browser).new_page(
            viewport={"width": 390, "height": 700},
            permissions=["clipboard-read", "clipboard-write"],
        )
        for event in ("dialog", "pageerror"):
            page.on(event, lambda happening: events.append(happening))
        page.on(
            "request", lambda request: request.url.startswith("file:") or events.append(request)
        )
        page.goto(report[0])
        yield page
        assert page.locator("img").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert events == []


def test_skills_are_ranked_and_each_lists_who_needs_help(page, report):
    found = report[1]
    ranked = found.skills.sort_values("mastery")["skill"].tolist()
    assert page.locator("#skills tbody button").all_text_contents() == ranked
    page.fill("#find-skill", "ONERROR")
    page.click("#skills tbody button")
    expect(page.locator("#skill-name")).to_be_in_viewport()
    assert "1 student: absent" in page.text_content("#unanswered")
    page.click("#helped .more button")
    assert page.locator("#helped tbody th").last.text_content() == "brieffew answers"

    page.click("#copy")
    expect(page.locator("#copied")).to_have_text("Copied.")
    copied = [
        line.split("\t")
        for line in page.evaluate("navigator.clipboard.readText()").splitlines()[1:]
    ]
    own = found.mastery.query("skill == @SKILL and answers > 0").set_index("student")
    assert "'=1+1" in [row[0] for row in copied]
    assert (len(copied), int(copied[0][1])) == (129, round(100 * own["mastery"].min()))
    for name, *numbers, _, _, standing in copied:
        cell = own.loc[name.lstrip("'")]
        expected = [100 * cell[column] for column in ("mastery", "low", "high")]
        assert (list(map(int, numbers)), standing) == (
            pytest.approx(expected, abs=0.51),
            cell["standing"],
        )


def test_a_student_is_chosen_by_keyboard_and_no_evidence_gives_no_estimate(page, report):
    page.focus("#students tbody button >> text=absent")
    page.keyboard.press("Enter")
    expect(page.locator("#sheet h2")).to_be_in_viewport()
    expect(page.locator("#student")).to_be_focused()
    assert (page.text_content("#sheet h2"), page.locator("#sheet .band").count()) == ("absent", 4)
    assert SKILL in page.text_content("#sheet .none")

    rows = report[1].mastery
    below = rows[rows["standing"] == "below"].iloc[0]
    page.fill("#search", below["student"])
    assert below["skill"] in page.text_content("#sheet p.below")
    page.fill("#search", "<script")
    assert page.text_content("#sheet h2") == NAMES["S0001"]
    assert page.locator("#questions tbody tr").first.inner_text().split()[0] == "Q002"


def test_printing_gives_the_summary_and_a_page_for_each_ticked_student(page):
    for name in ("brief", "S0007"):
        page.get_by_label(f"Print a page for {name}").check()
    assert page.pdf().count(b"/Type /Page\n") == 3
    page.emulate_media(media="print")
    shown = page.locator("main h2:visible").all_text_contents()
    assert shown == ["What to teach again", "Questions to check", "brief", "S0007"]
