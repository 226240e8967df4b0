import json
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from safetensors.numpy import load_file

import benchmark
from baselines.reference.logistic import Rasch
from baselines.tracing.dkt import DKT
from benchmark.messages import UserError
from benchmark.models import registry
from benchmark.models.settings import full_settings
from edugraph_core.data import Queries
from edugraph_core.protocol import Model

from support.files import FIXTURES, PLUGIN, answer_table, save

TABLE = answer_table(students=41, answers=12)
TABLE["student"] = "pupil-" + TABLE["student"]
HISTORY = TABLE[TABLE["student"] == "pupil-s7"]
QUERIES = pd.DataFrame({"student": "pupil-s7", "question": TABLE["question"].unique()[:9]})
TRACING = [name for name, entry in registry.MODELS.items() if entry.kind == "tracing"]


def fitted(name, table=TABLE):
    quick = {"epochs": 1, "lr": 0.02}
    own = full_settings(name, {})
    return benchmark.fit(name, table, settings={k: v for k, v in quick.items() if k in own})


@pytest.fixture(autouse=True)
def one_split(monkeypatch):
    monkeypatch.setattr("benchmark.serving.training.FEW", 0)


def keeps(name):
    model = fitted(name)
    model.save("kept")
    again = benchmark.restore("kept")
    assert again.students == []
    prior = again.predict(QUERIES)
    assert prior == pytest.approx(model.predict(QUERIES.assign(student="nobody")), abs=1e-6)

    steps = []
    for row in range(len(HISTORY)):
        again.observe(HISTORY.iloc[[row]])
        steps += [again.mastery(["pupil-s7"])["mastery"]] if row == 4 else []
    everyone = pd.concat([TABLE[["student", "question"]], QUERIES])
    assert again.predict(QUERIES) == pytest.approx(model.predict(everyone)[-9:], abs=1e-4)
    path = model.trajectory("pupil-s7").set_index("step")["mastery"]
    assert path[5].tolist() == pytest.approx(steps[0].tolist(), abs=1e-4)
    assert path[12].tolist() == pytest.approx(again.mastery()["mastery"].tolist(), abs=1e-4)

    before = again.predict(QUERIES)
    again.observe(HISTORY[:1].assign(student="other", question="new", skills="novel"))
    assert (again.unseen_questions, again.unseen_skills) == (["new"], ["novel"])
    assert again.predict(QUERIES) == pytest.approx(before, abs=2e-3)
    assert 0 < again.predict(pd.DataFrame({"student": ["other"], "question": ["newer"]}))[0] < 1

    assert not any(b"pupil" in file.read_bytes() for file in Path("kept").iterdir())
    shapes = {n for array in load_file("kept/model.safetensors").values() for n in array.shape}
    assert not {41, len(TABLE)} & shapes
    return prior, before


@pytest.mark.parametrize("name", list(registry.MODELS))
def test_every_model_is_fitted_saved_restored_and_asked(name, cli):
    if registry.entry(name).saving:
        prior, informed = keeps(name)
        assert (prior != informed).any() or name == "question-mean"
        return
    assert "cannot be saved" in cli(f"fit {name} nothing.csv --out kept", code=2).err
    model = fitted(name)
    assert model.predict(QUERIES).shape == (9,)
    with pytest.raises(UserError, match="cannot be saved"):
        model.save("kept")
    if registry.entry(name).new_students:
        model.observe(HISTORY.assign(student="other", question="new"))
        assert model.mastery(["other"])["mastery"].between(0, 1).all()
        return
    with pytest.raises(UserError, match="cannot meet new students"):
        model.observe(HISTORY)


def test_plug_ins_are_kept_without_a_line_for_it():
    page = (Path(__file__).parents[3] / "docs/adding-a-model.md").read_text("utf-8")
    sources = [block.partition("```")[0] for block in page.split("```python\n")[1:]]
    for number, source in enumerate([*sources, PLUGIN]):
        known = dict(registry.MODELS)
        runpy.run_path(str(save(source, f"plugin{number}.py")))
        (name,) = (name for name, entry in registry.MODELS.items() if known.get(name) is not entry)
        keeps(name)


class KeepsItsStudents(Rasch):
    state, resume = Model.state, Model.resume

    def predict(self, answers):
        return 1 / (1 + np.exp(-self.fitted["student"][answers.student]))


def test_a_plug_in_whose_state_holds_its_students_is_never_saved():
    benchmark.register("keeps", KeepsItsStudents)
    model = fitted("keeps")
    assert model.predict(QUERIES).shape == (9,)
    with pytest.raises(UserError, match="cannot be restored"):
        model.save("kept")
    assert not Path("kept").exists()


@pytest.mark.parametrize("name", TRACING)
def test_looking_ahead_equals_a_copy_of_the_history_for_each_question(name):
    model, rng = fitted(name), np.random.default_rng(0)
    _, history, seen = model.history_of(model.students[:5])
    asked = Queries(rng.integers(5, size=60), rng.integers(13, size=60), rng.integers(30, size=60))
    expected = Model.predict_ahead(model.predictor.model, history, asked)
    assert model.predictor(history, asked) == pytest.approx(expected, abs=1e-5)
    assert seen.tolist() == [12] * 5


def test_a_new_students_ability_is_the_mode_of_its_posterior():
    model = benchmark.fit("irt", TABLE, settings={"parameters": 1})
    state, number = model.saved.state, model.vocabulary.number
    hard = state["questions"][0]
    grid = np.linspace(-4, 4, 8001)[:, None]
    logits = 1.702 * (grid - hard[HISTORY["question"].map(number)])
    prior = (grid[:, 0] - state["prior/ability/mean"]) / state["prior/ability/factor"][0]
    density = (logits * HISTORY["correct"].to_numpy() - np.logaddexp(0, logits)).sum(
        1
    ) - prior**2 / 2
    best = 1.702 * (grid[density.argmax()] - hard[QUERIES["question"].map(number)])
    assert model.predict(QUERIES) == pytest.approx(1 / (1 + np.exp(-best)), abs=2e-3)


def test_mastery_is_the_mean_chance_on_the_skills_own_questions():
    model = fitted("gckt-plus")
    links = TABLE.assign(skill=TABLE["skills"].str.split(";")).explode("skill")
    links = links[["question", "skill"]].drop_duplicates().assign(student="pupil-s7")
    expected = links.assign(chance=model.predict(links)).groupby("skill")["chance"].mean()
    assert model.mastery("pupil-s7")["mastery"].tolist() == pytest.approx(expected.tolist())


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"correct": [1, 0.5]}, "not 0 or 1"),
        ({"correct": [1, None]}, "no answer"),
        ({"student": ["a", None]}, "no student"),
        ({"seconds": ["3", "soon"]}, "response time"),
    ],
)
def test_bad_answers_are_refused_whole(change, cause):
    model = fitted("question-mean")
    with pytest.raises(UserError, match=cause):
        model.observe(HISTORY[:2].assign(student="a").assign(**change))
    assert "a" not in model.students


def test_nothing_asked_gives_nothing_and_a_score_is_not_taken_for_an_outcome():
    model = benchmark.fit("rasch", TABLE.assign(correct=5 * TABLE["correct"]), pass_mark=3)
    model.observe(HISTORY[:0])
    found = model.predict(QUERIES[:0]), model.mastery([]), model.trajectory("nobody")
    assert list(map(len, found)) == [0, 0, 0]
    with pytest.raises(UserError, match="True and False"):
        model.observe(HISTORY.assign(correct=1))
    model.observe(HISTORY[:2].assign(student="new", correct=[4, 2]))
    assert model.history_of(["new"])[1].correct.tolist() == [1, 0]


def test_a_tiny_log_is_fitted_and_marked_test_rows_are_not():
    assert fitted("irt", TABLE[:3].assign(correct=[1, 0, 1])).saved.about.accuracy is None
    marked = TABLE.assign(split=np.where(TABLE["student"] == "pupil-s7", "test", "train"))
    assert "pupil-s7" not in fitted("rasch", marked).students


def test_the_commands_give_what_python_gives(cli):
    save(TABLE.rename(columns={"student": "who"}))
    cli("fit dkt:epochs=1 answers.csv --column student=who --out kept")
    asked = pd.concat([QUERIES, pd.DataFrame({"student": ["=1+1"], "question": ["new"]})])
    result = cli("predict kept answers.csv --queries", save(asked.to_csv(sep=";"), "asked.csv"))
    assert "1 questions are new" in result.err
    found = pd.read_csv(save(result.out, "found.csv"))
    model = benchmark.restore("kept")
    model.observe(TABLE)
    assert (list(found), found["student"].iloc[-1]) == (["student", "question", "chance"], "'=1+1")
    assert found["chance"].tolist() == pytest.approx(model.predict(asked).tolist(), abs=1e-5)
    assert cli("trajectory kept answers.csv pupil-s7 --picture s.png").out.count("\n") == 37
    assert Path("s.png").read_bytes()[1:4] == b"PNG"


def test_the_picture_marks_right_and_wrong_and_takes_names_as_text():
    table = TABLE.assign(skills=r"$\broken{$")
    (axes,) = (figure := fitted("dkt", table).plot_trajectory("pupil-s7")).axes
    figure.savefig("picture.png")
    right = HISTORY["correct"].sum()
    assert [len(marks.get_offsets()) for marks in axes.collections] == [right, 12 - right]


@pytest.mark.parametrize("damage", [None, [], {"x": 1}, "shorter"])
def test_any_damage_to_a_saved_model_is_a_plain_error(damage):
    old = FIXTURES / "saved-format-1"
    described = json.loads((old / "model.json").read_text("utf-8"))
    Path("kept").mkdir()
    save((old / "model.safetensors").read_bytes(), "kept/model.safetensors")
    for key, value in described.items():
        if (damage == "shorter" and not isinstance(value, list)) or (key, damage) == (
            "accuracy",
            None,
        ):
            continue
        save(
            json.dumps(described | {key: value[:-1] if damage == "shorter" else damage}),
            "kept/model.json",
        )
        with pytest.raises(UserError, match="kept"):
            benchmark.restore("kept")


def test_a_subclass_with_its_own_forward_looks_ahead_by_copies():
    class Shy(DKT):
        def forward(self, steps):
            return super().forward(steps)[: len(steps)] / 2

    benchmark.register("shy", Shy)
    keeps("shy")
