"""The models with one level for each student, against their definitions and against R's mirt."""

import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.special import expit, softmax
from scipy.stats import norm
from sklearn.metrics import log_loss

from benchmark.data.log import build_log
from benchmark.data.simulated import simulate
from benchmark.models.settings import model_class
from edugraph_core.data import Answers, Queries
from edugraph_core.predictor import Predictor
from edugraph_core.protocol import without_validation

from support.files import FIXTURES

FITS, ESTIMATES, STUDENTS = (
    pd.read_csv(FIXTURES / f"reference/scores-{name}.csv")
    for name in ("fits", "parameters", "students")
)
THETA = np.linspace(-6, 6, 61)
GRADED = "grm-mml", "gpcm-mml"


def log_of(credit):
    rows = credit.rename_axis(index="student", columns="question").stack().dropna()
    links = pd.DataFrame({"question": credit.columns, "skill": "all"})
    return build_log("exam", rows.rename("correct").reset_index(), links, ordered=False)


def fitted(name, log, **settings):
    kind = model_class(name)
    model = kind(kind.Config(**settings), log.domain, log.answers)
    model.fit(without_validation(), "cpu")
    model.state()
    return model, pd.DataFrame(model.estimates(log.skill_names))


def chances(name, own, theta=THETA):
    """[scores, levels], from one question's parameters in mirt's order."""
    a, *d = own
    if name == "3pl-mml":
        right = expit(d[1]) + (1 - expit(d[1])) * expit(a * theta + d[0])
        return np.array([1 - right, right])
    if name == "grm-mml":
        return -np.diff([1 + 0 * theta, *(expit(a * theta + x) for x in d), 0 * theta], axis=0)
    return softmax([k * a * theta + x for k, x in enumerate([0, *d])], axis=0)


def exam(name, students, seed=0):
    """Scores, a tenth of them missing. The last question is marked the wrong way round."""
    rng = np.random.default_rng(seed)
    theta, scores = rng.standard_normal(students), {}
    truth = [(1.2, 0.5), (1, 1, -1), (1.5, 1.5, 0, -1), (2, -0.5), (0.8, 0.5, -0.5), (-1, 0)]
    for q, own in enumerate(truth):
        below = chances(name, (*own[:2], -1.4) if name == "3pl-mml" else own, theta).cumsum(0)
        scores[q] = (rng.random(students) > below).sum(0)
    return pd.DataFrame(scores).mask(rng.random((students, len(truth))) < 0.1)


def joint(name, scores, parameters, theta=THETA):
    """[students, levels]."""
    found = np.tile(norm.pdf(theta) / norm.pdf(theta).sum(), (len(scores), 1))
    for (_, got), own in zip(scores.items(), parameters, strict=True):
        found[got.notna()] *= chances(name, own, theta)[got.dropna().astype(int)]
    return found


@pytest.mark.parametrize("fit", list(FITS.itertuples()), ids=lambda fit: f"{fit.data}-{fit.model}")
def test_the_estimates_and_levels_are_those_of_mirt(fit):
    folder = Path(os.environ.get("EDUGRAPH_EXAMS", "absent"))
    if not folder.is_dir():
        pytest.skip("needs EDUGRAPH_EXAMS; see docs/diagnosis-models.md")
    if fit.data == "sat12":
        chosen = pd.read_csv(folder / "sat12-options.csv", index_col=0)
        scores = (chosen == chosen.loc["Key"]).astype(float).mask(chosen.isna()).drop("Key")
    else:
        scores = pd.read_csv(folder / f"{fit.data}-gradebook.csv", index_col=0)
    log = log_of(scores / scores.max())
    model, ours = fitted(f"{fit.model}-mml", log)
    assert model.converged
    assert model.statistics()["loglik"] == pytest.approx(fit.loglik, abs=0.005)
    assert model.statistics()["parameters"] == fit.parameters
    own = "data == @fit.data and model == @fit.model"
    ours["parameter"] = ours["name"].replace({"slope": "a1", "intercept": "d"})
    ours["question"] = np.array(log.question_ids)[ours["question"]]
    both = ESTIMATES.query(own).merge(ours, "left", ["question", "parameter"])
    assert both["value_y"].tolist() == pytest.approx(both["value_x"].tolist(), abs=0.005)
    assert both["error"].tolist() == pytest.approx(both["se"].tolist(), rel=0.01)
    theirs = STUDENTS.query(own).set_index("student")[["level", "level_se"]]
    levels = pd.DataFrame(np.transpose(model.levels()), log.student_ids).loc[theirs.index]
    assert levels.to_numpy() == pytest.approx(theirs.to_numpy(), abs=0.001)


@pytest.mark.parametrize("name", ["3pl-mml", *GRADED])
def test_the_fit_is_the_peak_and_its_errors_follow_the_curvature(name):
    scores = exam(name, 600)
    model, rows = fitted(name, log_of(scores / scores.max()))
    rows = rows.sort_values("question", kind="stable")
    best, edges = rows["value"].to_numpy(), np.flatnonzero(np.diff(rows["question"])) + 1
    guesses = (rows["name"] == "logit(g)").to_numpy()
    distinct = scores.value_counts(dropna=False)
    patterns = distinct.index.to_frame(index=False)

    def loglik(values):
        return np.log(joint(name, patterns, np.split(values, edges)).sum(1)) @ distinct.to_numpy()

    def height(*steps):
        values = best + sum(steps)
        return loglik(values) + norm.logpdf(values[guesses], -1.4, 0.5).sum()

    assert loglik(best) == pytest.approx(model.statistics()["loglik"])
    steps = 1e-3 * np.eye(len(best))
    assert max(abs(height(a) - height(-a)) / 2e-3 for a in steps) < 0.01
    curvature = np.zeros((len(best), len(best)))
    for i, j in zip(*np.tril_indices(len(best)), strict=True):
        curvature[i, j] = curvature[j, i] = (
            2 * height() - height(steps[i], steps[j]) - height(-steps[i], -steps[j])
        ) / 1e-6
    own = curvature.diagonal() / 4
    errors = np.sqrt(np.linalg.inv((curvature - own - own[:, None]) / 2).diagonal())
    assert rows["error"].tolist() == pytest.approx(errors.tolist(), rel=0.01)


@pytest.mark.parametrize("name", ["3pl-mml", *GRADED])
def test_credit_levels_and_intervals_are_those_of_the_posterior_also_once_restored(name):
    scores = exam(name, 400)
    log = log_of(scores / scores.max())
    model, rows = fitted(name, log)
    parameters = [own["value"] for _, own in rows.groupby("question")]
    fine = np.linspace(-6, 6, 2401)
    posterior = joint(name, scores, parameters, fine)
    posterior /= posterior.sum(1, keepdims=True)
    tables = [chances(name, own, fine) for own in parameters]
    credit = np.array([np.linspace(0, 1, len(table)) @ table for table in tables])
    questions = np.array([5, 0, 2, 3])
    weights = np.array([[1, 0, 1, 0], [0, 1, 0, 0], [0, 3, 0, 0], [0, 0, 1, 0]])
    ends = [
        [np.quantile(curve, [0.05, 0.95], weights=own, method="inverted_cdf") for own in posterior]
        for curve in (weights.T @ credit[questions])[:3] / weights.sum(0)[:3, None]
    ]
    predictor = Predictor(type(model), model.config, log.domain, model.state(), tracing=False)
    wider = predictor.extended(log.domain.with_question([0]))
    for each in (model, wider.given(log.answers, 400)):
        pairs = Answers.unanswered(*np.indices((400, 6)).reshape(2, -1))
        assert each.predict(pairs) == pytest.approx((posterior @ credit.T).ravel(), abs=1e-4)
        mean, error = each.levels()
        assert mean == pytest.approx(posterior @ fine, abs=1e-4)
        assert error**2 == pytest.approx(posterior @ fine**2 - mean**2, abs=1e-4)
        found = np.array(each.interval(questions, sparse.csr_array(weights)))
        assert found[..., :3] == pytest.approx(np.transpose(ends), abs=0.02)
        assert np.isnan(found[..., 3]).all()


@pytest.mark.parametrize("name", GRADED)
def test_empty_categories_and_fractional_marks_count_by_rank_and_predict_their_own_credit(name):
    scores = exam(name, 400)
    credit = scores / scores.max()
    uneven = credit.copy()
    uneven[2] = scores[2].map({0: 0.1, 1: 0.25, 2: 0.3, 3: 0.9})
    even, _ = fitted(name, log_of(credit))
    model, rows = fitted(name, log := log_of(uneven))
    assert model.statistics() == pytest.approx(even.statistics())
    listed = rows[rows["name"].str.startswith("credit")]
    assert listed["value"].tolist() == pytest.approx([0.1, 0.25, 0.3, 0.9])
    on_it = log.answers[log.answers.question == 2]
    assert model.predict(on_it).mean() == pytest.approx(uneven[2].mean(), abs=0.002)
    got = np.array([0, 0.1, 0.2, 0.25, 0.3, 0.6, 0.9, 1], np.float32)
    newcomers = replace(Answers.unanswered(np.arange(8), np.full(8, 2)), correct=got)
    rise = np.diff(model.given(newcomers, 8).levels()[0])
    assert (rise[1:-1] > 0).all()
    assert rise[[0, -1]] == pytest.approx(0, abs=1e-12)


@pytest.mark.parametrize("name", GRADED)
@pytest.mark.parametrize(("students", "prior"), [(8, 1), (300, 1), (300, 0)])
def test_awkward_questions_leave_the_fit_finite_and_near_their_means(name, students, prior):
    scores = exam(name, students)
    credit = scores / scores.max()
    noise = np.random.default_rng(1).random(students)
    credit[6], credit[7], credit[8], credit[9] = 1, 0, 0.5, (credit.mean(axis=1) + noise) / 2
    model, rows = fitted(name, log := log_of(credit), prior=prior, iterations=300)
    assert model.converged or not prior
    assert np.isfinite([*rows["value"], *model.statistics().values()]).all()
    means = pd.Series(model.predict(log.answers)).groupby(log.answers.question).mean()
    assert means.tolist() == pytest.approx(credit.mean().tolist(), abs=2.8 / students + 0.005)
    wider = Predictor(type(model), model.config, log.domain, model.state(), False).extended(
        log.domain.with_question([0])
    )
    student = np.arange(3)
    history = replace(Answers.unanswered(student, np.full(3, 10)), correct=student / 2)
    assert (np.diff(wider(history, Queries(student, student * 0 + 1, student * 0))) > 0).all()


@pytest.mark.parametrize("name", ["2pl-mml", "3pl-mml", "dina-mml"])
def test_the_prior_keeps_a_sparse_log_ahead_of_its_own_mean(name):
    log = simulate(200, 200, 8, 25).log
    held = np.random.default_rng(0).random(len(log)) < 0.2
    train, test = replace(log, answers=log.answers[~held]), log.answers[held]
    model, plain = fitted(name, train)[0], fitted(name, train, prior=0, iterations=60)[0]
    constant = log_loss(test.correct, np.full(len(test), train.answers.correct.mean()))
    assert model.converged
    assert log_loss(test.correct, model.predict(test)) < constant - 0.04
    assert log_loss(test.correct, plain.predict(test)) > constant


@pytest.mark.parametrize("name", ["rasch-mml", "3pl-mml", "grm-mml"])
def test_a_sparse_log_has_the_errors_of_a_gradebook(name):
    scores = exam(name if name in GRADED else "3pl-mml", 400)
    log = log_of(scores / scores.max())
    _, dense = fitted(name, log)
    model, rows = fitted(name, replace(log, domain=replace(log.domain, questions=100)))
    assert sparse.issparse(model.patterns.matrix)
    both = dense.merge(rows, "left", ["question", "name"])
    assert both["error_y"].tolist() == pytest.approx(both["error_x"].tolist(), rel=1e-3)


def test_they_import_no_torch():
    modules = ", ".join(f"baselines.psychometric.{m}_mml" for m in ("irt", "graded", "dina"))
    program = f"import sys, {modules}; print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "False"
