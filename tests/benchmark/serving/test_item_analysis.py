"""What `diagnose` says of questions, their options, their keys and their skills."""

import numpy as np
import pandas as pd
import pytest

import benchmark

from support.classes import chosen_options, diagnosed, mistagging, simulate_class


def test_questions_get_their_discrimination_and_flags():
    own = simulate_class("plain", 80, 0)
    marks = own.gradebook
    marks["Q001"], marks["Q002"], marks["Q003"] = 1, 0, 1 - marks["Q003"]
    marks.loc["S0005":, "Q060"] = np.nan
    found = diagnosed(own)
    questions = found.questions.set_index("question")
    rest = {q: marks.drop(columns=q).mean(axis=1) for q in marks.columns[2:]}
    expected = [marks[q].corr(others) for q, others in rest.items()]
    assert questions["discrimination"][2:].tolist() == pytest.approx(
        expected, abs=1e-4, nan_ok=True
    )
    flags = questions["flag"][questions["flag"] != ""].str.split().str[0].to_dict()
    assert flags == {"Q001": "everyone", "Q002": "no", "Q003": "strong"}
    assert found.summary["questions_checked"] == 59


def test_options_are_counted_and_a_wrong_key_is_found():
    own = simulate_class("guessing", 600, 0, each=4)
    chosen, key = chosen_options(own)
    true, key["Q10"] = key["Q10"], "ABCD".replace(key["Q10"], "")[0]
    found = benchmark.diagnose(pd.concat([key.to_frame("Key").T, chosen]).rename_axis("student"))
    assert found.questions["question"].tolist() == [f"Q{n}" for n in range(1, 21)]
    suggested = found.questions.set_index("question")["suggested_key"]
    assert suggested[suggested != ""].to_dict() == {"Q10": true}

    marks = chosen == key
    assert len(found.options) == chosen.nunique().sum()
    for question, option, is_key, share, discrimination in found.options.to_numpy():
        took, rest = chosen[question] == option, marks.drop(columns=question).mean(axis=1)
        assert is_key == (key[question] == option)
        assert [share, discrimination] == pytest.approx([took.mean(), took.corr(rest)], abs=1e-4)


def test_a_question_with_the_wrong_skill_is_found():
    found = mistagging("plain", 1000, range(2))
    assert found["found"] >= 0.8
    assert found["false"] <= 0.02
