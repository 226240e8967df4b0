"""A restored model reads a DataFrame as `fit` read it."""

import numpy as np
import pandas as pd
import pytest

import benchmark
from benchmark.data.readers.observed import Frame
from benchmark.data.readers.options import Reading
from benchmark.messages import UserError

from support.files import answer_table

TABLE = answer_table(students=12, answers=20)
EACH_SKILL = TABLE.assign(skills=TABLE["skills"].str.split(";")).explode("skills")
POINTS = np.random.default_rng(0).integers(5, size=len(TABLE))


def dated(layout):
    later = TABLE["timestamp"] + pd.Timedelta(days=5)  # some days could be months, and some not
    return TABLE.assign(timestamp=later.dt.strftime(layout))


FORMS = {
    "plain": TABLE,
    "all text": TABLE.astype(str),
    "bars": TABLE.assign(skills=TABLE["skills"].str.replace(";", "|")),
    "words": TABLE.assign(correct=TABLE["correct"].map({1: "Right", 0: "Wrong"})),
    "month first": dated("%m/%d/%Y %H:%M"),
    "day first": dated("%d/%m/%Y %H:%M"),
    "a zone": dated("%Y-%m-%dT%H:%M:%S+02:00"),
    "an unusual time": TABLE.rename(columns={"timestamp": "DateAnswered"}),
    "epoch": TABLE.assign(timestamp=TABLE["timestamp"].astype("int64")),
    "a counter": TABLE.assign(timestamp=range(len(TABLE))),
    "milliseconds": TABLE.assign(seconds=1500).rename(columns={"seconds": "response_time_ms"}),
    "minutes": TABLE.assign(seconds="1:05"),
    "points": TABLE.assign(correct=POINTS).rename(columns={"correct": "score"}),
    "marks": TABLE.assign(correct=POINTS, max_score=5).rename(columns={"correct": "score"}),
    "a key": TABLE.assign(response=np.where(TABLE["correct"], "a", "B"), key="A").drop(
        columns="correct"
    ),
    "test rows": TABLE.assign(split=np.where(POINTS, "train", "Test")),
}
JOINED = {
    "a row for each skill": EACH_SKILL,
    "with order numbers": EACH_SKILL.assign(order=range(len(EACH_SKILL))),
    "without an order": EACH_SKILL.drop(columns="timestamp"),
    "without questions": EACH_SKILL.drop(columns="question"),
    "each row twice": TABLE.loc[TABLE.index.repeat(2)],
}


def observed(frames, log):
    reading, found, links = Reading.of(log.reading), [], []
    for frame in frames:
        own = Frame(frame, reading).answers(partial_credit=True)
        names = {
            "student": np.take(own.students, own.answers.student),
            "question": np.take(own.questions, own.answers.question),
        }
        found += [pd.DataFrame(vars(own.answers) | names)] if len(own.answers) else []
        links.append(own.links())
    return pd.concat(found), pd.concat(links)


def assert_read_alike(frames, log):
    log = log if log.part is None else log.keep(log.part == 0, "test")
    found, links = observed(frames, log)
    by = ["student"] if log.domain.ordered else ["student", "question"]
    wanted = log.frame().astype({"student": str, "question": str}).reindex(columns=found.columns)
    ours, theirs = (x.sort_values(by, kind="stable", ignore_index=True) for x in (found, wanted))
    pd.testing.assert_frame_equal(ours, theirs, check_dtype=False, rtol=0, atol=1e-4)
    assert {*map(tuple, links.to_numpy())} == {*map(tuple, log.links().to_numpy())}


@pytest.mark.parametrize("form", [*FORMS, *JOINED])
def test_a_frame_is_read_as_in_training(form):
    frame = (FORMS | JOINED)[form]
    assert_read_alike([frame], benchmark.load(frame))


@pytest.mark.parametrize("form", FORMS)
def test_one_row_alone_is_read_as_it_is_among_the_others(form):
    frame = FORMS[form]
    reading = Reading.of(benchmark.load(frame).reading)
    whole = observed([frame[:3]], benchmark.load(frame))[0]
    for row in range(len(whole)):
        alone = Frame(frame.iloc[[row]], reading).answers(partial_credit=True).answers
        found = [alone.correct[0], alone.seconds[0], alone.timestamp[0]]
        assert found == pytest.approx(whole.iloc[row, 2:5].tolist(), abs=1e-3, nan_ok=True)


def test_a_restored_model_that_observes_its_own_frame_predicts_as_the_fitted_one(capsys):
    frame = EACH_SKILL.assign(split=np.where(EACH_SKILL.index % 9, "train", "test"))
    model = benchmark.fit("pfa", frame)
    model.save("kept")
    again = benchmark.restore("kept")
    capsys.readouterr()
    again.observe(frame)
    assert "marks it as a test row" in capsys.readouterr().err
    assert again.predict(TABLE) == pytest.approx(model.predict(TABLE))
    again.observe(TABLE[:1].assign(question="new", skills="skill 1|skill 2"))
    assert (again.unseen_questions, again.unseen_skills) == (["new"], [])
    for partial in (TABLE.assign(correct=0.5), benchmark.load(TABLE.assign(correct=0.5))):
        with pytest.raises(UserError, match="only right and wrong"):
            again.observe(partial)
