"""What a tutor needs of a kept model."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import benchmark
from benchmark.data.simulated import simulate
from benchmark.messages import UserError
from benchmark.models import registry
from benchmark.models.presets import save_preset
from benchmark.models.settings import full_settings
from benchmark.serving.training import compared
from edugraph_core.data import Queries

from support.files import FIXTURES


def table_of(students, questions, skills, answers, seed=0):
    log = simulate(students, questions, skills, answers, seed).log
    rows = log.frame().astype({"student": str, "question": str}).drop(columns="source_row")
    skills = log.links().astype(str).groupby("question")["skill"].agg(";".join)
    return rows.assign(skills=rows["question"].map(skills), question="q" + rows["question"])


TABLE = table_of(60, 24, 4, 20)
IS_LATE = TABLE["skills"].str.contains("4")
HISTORY = TABLE[TABLE["student"] == "7"]
QUERIES = pd.DataFrame({"student": "7", "question": TABLE["question"].unique()})


@pytest.fixture(autouse=True)
def one_split(monkeypatch):
    monkeypatch.setattr("benchmark.serving.training.FEW", 0)


def fitted(name, table=TABLE, epochs=2):
    settings = {"epochs": epochs} if "epochs" in full_settings(name, {}) else {}
    return benchmark.fit(name, table, settings=settings)


def from_the_whole_history(model, queries):
    known, history, seen = model.history_of(["7"])
    zeros = np.zeros(len(queries), int)
    question = queries["question"].map(known.vocabulary.number).to_numpy()
    when = queries["timestamp"].to_numpy()
    return known.predictor(history, Queries(zeros, seen[zeros], question, when))


@pytest.mark.parametrize("name", ["gckt-plus", "dkt", "bkt"])
def test_each_answer_is_read_once_and_gives_what_the_whole_history_gives(name, monkeypatch):
    model, read = fitted(name), []
    model.forget("7")
    kind = type(model.trained)
    remember = kind.remember
    monkeypatch.setattr(kind, "remember", lambda *a: read.append(len(a[2])) or remember(*a))
    rows = pd.concat([HISTORY, HISTORY[:1].assign(question="new", skills="novel;skill 1")])
    wrong = HISTORY[:1].assign(correct=0, timestamp=np.nan)
    parts = rows[:7], *(rows.iloc[[n]] for n in range(7, 18)), rows[18:], *[wrong] * 11
    for part in parts:
        model.observe(part)
        queries = QUERIES.assign(timestamp=1.7e9 + np.resize([np.nan, 2e5, 4e6], len(QUERIES)))
        assert model.predict(queries) == pytest.approx(
            from_the_whole_history(model, queries), abs=1e-5
        )
    assert read == list(map(len, parts))


@pytest.mark.parametrize("name", ["gckt-plus", "das3h"])
def test_a_query_is_asked_at_its_timestamp_or_else_straight_away(name):
    model, last = fitted(name), pd.to_datetime(HISTORY["timestamp"].iloc[-1], unit="s")
    assert model.predict(QUERIES.assign(timestamp=last)) == pytest.approx(model.predict(QUERIES))
    later = model.predict(QUERIES.assign(timestamp=last + pd.Timedelta(days=30)))
    assert np.abs(later - model.predict(QUERIES)).max() > 1e-3


@pytest.mark.parametrize("name", ["gckt-plus", "dkt", "sakt", "best-lr"])
def test_a_new_students_chance_is_calibrated_where_first_answers_go_worse(name):
    table = table_of(400, 24, 4, 6)
    first = ~table["student"].duplicated()
    table.loc[first, "correct"] *= np.arange(first.sum()) % 2
    asked = table[first].assign(student="newcomer")
    chance = fitted(name, table, 12 if name == "gckt-plus" else 1).predict(asked)
    assert chance.mean() == pytest.approx(asked["correct"].mean(), abs=0.04)
    assert roc_auc_score(asked["correct"], chance) > 0.58


@pytest.mark.parametrize("name", ["pfa", "best-lr", "history-logistic", "das3h", "gckt-plus"])
def test_a_history_far_longer_than_any_in_training_is_not_extrapolated(name):
    model = fitted(name, table_of(300, 24, 4, 20), 8)
    rng, chance = np.random.default_rng(0), {}
    for length in (20, 1000):
        correct = rng.permutation(np.arange(length) % 20 < 7)
        rows = {"question": rng.choice(QUERIES["question"], length), "correct": correct}
        model.observe(pd.DataFrame(rows).assign(student=f"of {length}"))
        chance[length] = model.predict(QUERIES.assign(student=f"of {length}")).mean()
    assert 0.25 < chance[1000] < min(0.56, chance[20] + 0.1)


def test_a_students_answers_are_stored_observed_again_and_forgotten():
    model = fitted("gckt-plus")
    model.observe(HISTORY[:2].assign(question="new", skills="novel;skill 1", timestamp=np.nan))
    model.save("kept")
    stored, before = model.answers(["7"]), model.predict(QUERIES)
    assert stored["question"].tolist() == [*HISTORY["question"], "new", "new"]
    stored.to_csv("stored.csv", index=False)
    for rows in (stored, pd.read_csv("stored.csv")):
        again = benchmark.restore("kept")
        again.observe(rows)
        assert again.predict(QUERIES) == pytest.approx(before, abs=1e-6)
        pd.testing.assert_frame_equal(again.answers(), stored)
    model.forget(["7", "nobody"])
    assert ("7" not in model.students, len(model.answers("7"))) == (True, 0)
    assert len(model.answers()) == len(TABLE) - len(HISTORY)
    assert model.predict(QUERIES) == pytest.approx(model.predict(QUERIES.assign(student="new")))


def test_stored_answers_are_not_judged_against_the_pass_mark_again():
    model = benchmark.fit("pfa", TABLE.assign(correct=5 * TABLE["correct"]), pass_mark=3)
    model.observe(model.answers("7").assign(student="copy"))
    assert model.answers("copy")["correct"].tolist() == HISTORY["correct"].astype(bool).tolist()


@pytest.mark.parametrize("name", [n for n, entry in registry.MODELS.items() if entry.new_students])
def test_every_model_that_meets_new_students_is_updated(name):
    model = fitted(name, TABLE[~IS_LATE], 1)
    known = QUERIES[QUERIES["question"].isin(TABLE["question"][~IS_LATE])]
    before, newer = model.predict(known), model.update(TABLE[IS_LATE])
    assert model.predict(known) == pytest.approx(before)
    assert (len(model.answers()), len(newer.answers())) == ((~IS_LATE).sum(), len(TABLE))
    assert (newer.unseen_questions, newer.vocabulary.skills[-1]) == ([], "skill 4")
    assert np.isfinite(newer.predict(QUERIES)).all()


@pytest.mark.parametrize("restored", [False, True])
@pytest.mark.parametrize("name", ["gckt-plus", "best-lr", "bkt"])
def test_an_update_learns_that_a_new_skill_is_hard_and_keeps_what_it_knew(name, restored):
    model, known = fitted(name, TABLE[~IS_LATE], 8), TABLE[~IS_LATE].assign(student="newcomer")
    if restored:
        model.save("kept")
        model = benchmark.restore("kept")
    late = TABLE.groupby("student").tail(4).assign(skills="hard", timestamp=1.8e9)
    late = late.assign(
        question=np.random.default_rng(0).choice(list("abcd"), 240),
        correct=np.arange(240) % 11 == 0,
    )
    model.update(late).save("newer")
    newer = benchmark.restore("newer")
    assert newer.predict(late.assign(student="newcomer")).mean() < 0.3
    tolerance = 1e-6 if restored else 0.1
    assert np.abs(newer.predict(known) - model.predict(known)).mean() < tolerance


def test_an_update_takes_no_answer_twice_and_a_known_question_gains_a_skill():
    model = fitted("gckt-plus", TABLE[~IS_LATE])
    model.save("kept")
    model = benchmark.restore("kept")
    model.observe(HISTORY.drop(columns="skills"))
    newer = model.update(HISTORY).update(HISTORY)
    assert len(newer.answers()) == len(HISTORY)
    assert sum(newer.saved.about.answers) == (~IS_LATE).sum() + len(HISTORY)
    assert newer.answers()["skills"].tolist() == HISTORY["skills"].tolist()
    row = TABLE[~IS_LATE][:1]
    newest = newer.update(row.assign(student="another", skills="further"))
    assert newest.answers("another")["skills"].item() == row["skills"].item() + ";further"


def test_an_old_gckt_plus_asks_to_be_fitted_afresh():
    with pytest.raises(UserError, match="fit it afresh"):
        benchmark.restore(FIXTURES / "saved-format-2/gckt-plus").update(HISTORY)


def test_bkt_is_classical_whatever_the_preset_and_names_what_it_knows():
    spec = compared("bkt", benchmark.load(TABLE), 0, {})
    save_preset("bkt", spec.log, spec.split, 0, {"forgets": True}, 12)
    model = benchmark.fit("bkt", TABLE)
    prior, learn, forget, guess, slip = model.parameters.set_index("skill").loc["skill 1"]
    assert (list(model.parameters)[1:], forget) == (
        ["prior", "learn", "forget", "guess", "slip"],
        0,
    )
    model.observe(TABLE[TABLE["skills"] == "skill 1"][:1].assign(student="one", correct=1))
    posterior = prior * (1 - slip) / (prior * (1 - slip) + (1 - prior) * guess)
    assert model.mastery(["newcomer", "one"]).query("skill == 'skill 1'")["known"].tolist() == (
        pytest.approx([prior, posterior + (1 - posterior) * learn])
    )
    assert benchmark.fit("bkt:forgets=true", TABLE).parameters["forget"].min() > 0
    with pytest.raises(UserError, match="no names"):
        _ = fitted("dkt").parameters


def test_a_preset_that_was_tuned_for_the_earlier_gckt_plus_still_opens():
    spec = compared("gckt-plus", benchmark.load(TABLE), 0, {})
    old = benchmark.restore(FIXTURES / "saved-format-2/gckt-plus-vectors").saved.about.settings
    save_preset("gckt-plus", spec.log, spec.split, 0, old | {"epochs": 1}, 12)
    assert benchmark.fit("gckt-plus", TABLE).saved.about.settings["width"] == old["width"]
