"""The marginal-likelihood models against their definitions, and against R's mirt and CDM."""

import itertools
import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from scipy.stats import norm

import benchmark
from benchmark.data.simulated import simulate
from benchmark.models.settings import model_class
from edugraph_core.protocol import without_validation

from support.classes import simulate_class
from support.files import FIXTURES, save

FITS, ESTIMATES = (
    pd.read_csv(FIXTURES / f"reference/{name}.csv") for name in ("fits", "parameters")
)
MODELS = "rasch-mml", "2pl-mml", "dina-mml", "gdina-mml"


def fitted(name, log):
    kind = model_class(name)
    model = kind(kind.Config(), log.domain, log.answers)
    model.fit(without_validation(), "cpu")
    model.state()
    rows = pd.DataFrame(model.estimates(log.skill_names))
    rows["question"] = rows["question"].map(dict(enumerate(log.question_ids)))
    return model, rows.rename(columns={"name": "parameter"})


@pytest.mark.parametrize("fit", list(FITS.itertuples()), ids=lambda fit: f"{fit.data}-{fit.model}")
def test_the_estimates_are_those_of_r(fit):
    """The exams are real students' answers, so they are not part of the project."""
    folder = Path(os.environ.get("EDUGRAPH_EXAMS", "absent"))
    if not folder.is_dir():
        pytest.skip("needs EDUGRAPH_EXAMS; see docs/diagnosis-models.md")
    skills = folder / f"{fit.data}-qmatrix.csv"
    log = benchmark.load(
        folder / f"{fit.data}-gradebook.csv", skills=skills if skills.exists() else None
    )
    model, ours = fitted(f"{fit.model}-mml", log)
    assert model.statistics()["loglik"] == pytest.approx(fit.loglik, abs=0.05)
    assert model.statistics()["parameters"] == fit.parameters
    theirs = ESTIMATES[(ESTIMATES["data"] == fit.data) & (ESTIMATES["model"] == fit.model)]
    both = theirs.merge(ours, "left", ["question", "parameter"])
    assert both["value_y"].tolist() == pytest.approx(both["value_x"].tolist(), abs=0.01)
    if fit.model in ("rasch", "2pl"):
        own = both.dropna(subset="question")
        assert own["error"].tolist() == pytest.approx(own["se"].tolist(), rel=0.02)


def likelihood(marks, chances, shares):
    """Student by student; an unanswered question is left out."""
    each = np.where(marks[:, :, None] == 1, chances, 1 - chances)
    return np.log(np.where(np.isnan(marks)[:, :, None], 1, each).prod(1) @ shares).sum()


def definition(name, own, rows):
    """The free parameters, and from them each question's chance in each class, and the shares."""
    value = rows.set_index(["parameter", "question"])["value"]
    if name == "2pl-mml":
        theta = np.linspace(-6, 6, 61)
        return np.append(value["slope"], value["intercept"]), lambda x: (
            expit(x[:8, None] * theta + x[8:, None]),
            norm.pdf(theta) / norm.pdf(theta).sum(),
        )
    profiles = np.array(list(itertools.product([0, 1], repeat=2)))
    has_all = (profiles >= own.q_matrix.to_numpy()[:, None]).all(2)
    return np.append(value["guess"], value["slip"]), lambda x: (
        np.where(has_all, 1 - x[8:16, None], x[:8, None]),
        np.append(x[16:], 1 - x[16:].sum()),
    )


@pytest.mark.parametrize(
    ("name", "generator"), [("2pl-mml", "plain"), ("dina-mml", "yes-or-no skills")]
)
def test_the_fit_is_the_peak_of_the_likelihood_and_its_errors_follow_the_curvature(name, generator):
    own = simulate_class(generator, 500, 0, skills=2, each=4, paired=0.4)
    marks = own.gradebook.mask(np.random.default_rng(0).random((500, 8)) < 0.1)
    model, rows = fitted(name, benchmark.load(marks, skills=own.q_matrix))
    best, tables = definition(name, own, rows)
    if name == "dina-mml":
        order = np.lexsort(model.fitted["skills"].T[::-1])
        best = np.append(best, np.exp(model.fitted["log_shares"])[order][:3])

    def height(*steps):
        return likelihood(marks.to_numpy(), *tables(best + sum(steps)))

    assert height() == pytest.approx(model.statistics()["loglik"])
    steps = 1e-4 * np.eye(len(best))
    assert max(abs(height(a) - height(-a)) / 2e-4 for a in steps) < 0.01
    curvature = [
        [height(a, -b) + height(-a, b) - height(a, b) - height(-a, -b) for a in steps]
        for b in steps
    ]
    errors = np.sqrt(np.linalg.inv(np.array(curvature) / 4e-8).diagonal())
    ours = rows.dropna(subset="question").sort_values(
        "parameter", kind="stable", ascending=name != "2pl-mml"
    )
    assert ours["error"].tolist() == pytest.approx(errors[:16].tolist(), rel=0.01)


def test_a_wider_model_fits_at_least_as_well_and_sparse_logs_as_dense_ones():
    log = simulate(300, 30, 3, 12).log
    found = {name: fitted(name, log)[0].statistics()["loglik"] for name in MODELS}
    assert found["rasch-mml"] < found["2pl-mml"]
    assert found["dina-mml"] < found["gdina-mml"]
    wide = replace(log, domain=replace(log.domain, questions=900))
    assert fitted("rasch-mml", wide)[0].statistics()["loglik"] == pytest.approx(found["rasch-mml"])


@pytest.mark.parametrize("name", MODELS)
def test_questions_that_everyone_gets_right_or_wrong_keep_the_fit_finite(name):
    own = simulate_class("plain", 12, 0, skills=2, each=4)
    model, rows = fitted(
        name, benchmark.load(own.gradebook.assign(Q001=1, Q002=0), skills=own.q_matrix)
    )
    assert np.isfinite([*rows["value"], model.statistics()["loglik"]]).all()


def test_too_many_skills_are_refused(cli):
    own = simulate_class("plain", 30, 0, skills=13, each=2)
    files = save(own.gradebook.to_csv()), save(own.q_matrix.to_csv(), "q.csv")
    assert (
        "limit of 12 skills"
        in cli("diagnose --model dina-mml {} --skills {}".format(*files), code=2).err
    )
