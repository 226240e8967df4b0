"""The bifactor model against its equations, integrated on a grid."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import norm

from baselines.bifactor.estimation import BifactorConfig
from baselines.bifactor.model import Bifactor
from baselines.bifactor.posterior import bend
from edugraph_core.data import Answers, Domain
from edugraph_core.protocol import without_validation

SKILLS, EACH = 4, 10
SKILL = np.arange(SKILLS * EACH) % SKILLS


def fitted(credit, ordered=False, question=None):
    student, column = np.indices(credit.shape).reshape(2, -1)
    question = column if question is None else question.ravel()
    answers = Answers(student, question, credit.ravel().astype(np.float32), np.nan * student)
    domain = Domain(len(credit), len(SKILL), SKILLS, np.arange(len(SKILL)), SKILL, ordered)
    model = Bifactor(BifactorConfig(), domain, answers)
    model.fit(without_validation(), "cpu")
    assert model.converged
    return model


def drawn(students, seed, skew=0.0):
    """The generator, each answer's logit, and the questions' intercepts."""
    rng = np.random.default_rng(seed)
    u = rng.normal(size=(students, 1)) + 0.6 * rng.normal(size=(students, SKILLS))
    intercept = rng.normal(0.3, 0.8, len(SKILL))
    return rng, intercept + (u + skew * bend(u))[:, SKILL], intercept


@pytest.mark.parametrize("skew", [0, 0.5])
def test_the_posterior_is_close_to_the_exact_one(skew):
    rng, logit, _ = drawn(600, 0, skew)
    credit = rng.random(logit.shape) < expit(logit)
    model = fitted(credit)
    found, g, u = model.cautious, np.linspace(-5, 5, 101), np.linspace(-8, 8, 641)
    chance = expit(found.intercept + np.outer(u + found.skew * bend(u), found.slope))
    level, error = model.levels()
    gaps = []
    for student in range(25):
        each = np.where(credit[student], chance, 1 - chance)
        joint = [
            norm.pdf(u, found.loading[k] * g[:, None], found.spread[k] ** 0.5)
            * each[:, k == SKILL].prod(1)
            for k in range(SKILLS)
        ]
        of_g = norm.pdf(g) * np.prod([table.sum(1) for table in joint], 0)
        of_g /= of_g.sum()
        assert level[student] == pytest.approx(of_g @ g, abs=0.15)
        assert error[student] == pytest.approx((of_g @ g**2 - (of_g @ g) ** 2) ** 0.5, rel=0.15)
        for k, table in enumerate(joint):
            of_u, share = (of_g / table.sum(1)) @ table, chance[:, k == SKILL].mean(1)
            exact = [of_u @ share, *np.interp([0.05, 0.95], of_u.cumsum(), share)]
            gaps.append(np.ravel(model.mastery_of(np.array([student]), np.array([k]))) - exact)
    assert (np.abs(gaps).mean(0) < [0.008, 0.02, 0.02]).all()
    assert np.abs(gaps).max() < 0.06


def test_it_recovers_the_parameters_and_finds_skew_only_where_there_is_some():
    rng, logit, intercept = drawn(3000, 1)
    found = fitted(rng.random(logit.shape) < expit(logit)).parameters
    assert found.intercept == pytest.approx(intercept, abs=0.2)
    assert found.common[:2] == pytest.approx([1, 0.36], abs=0.08)
    assert (found.dispersion == 1).all()
    assert found.skew < 0.1
    rng, logit, _ = drawn(3000, 1, skew=0.5)
    assert fitted(rng.random(logit.shape) < expit(logit)).parameters.skew > 0.25


@pytest.mark.parametrize("marks", [2, 10])
def test_a_question_of_n_independent_marks_weighs_as_n_answers(marks):
    rng, logit, _ = drawn(500, 2)
    found = fitted(rng.binomial(marks, expit(logit)) / marks).parameters
    assert np.median(1 / found.dispersion) == pytest.approx(marks, rel=0.1)


def test_mastery_is_the_mean_prediction_on_the_skills_questions():
    rng, logit, _ = drawn(100, 3, skew=0.5)
    model = fitted(rng.random(logit.shape) < expit(logit), ordered=True)
    chance = model.predict(model.train.hidden()).reshape(100, EACH, SKILLS)
    assert model.mastery() == pytest.approx(chance.mean(1), abs=0.006)


def test_learning_is_found_and_a_test_that_gets_harder_is_not_forgetting():
    rng, logit, _ = drawn(500, 4)
    taken = rng.permuted(np.tile(np.arange(len(SKILL)), (500, 1)), axis=1)
    gain = np.linspace(0, 1.5, len(SKILL))
    credit = rng.random(logit.shape) < expit(np.take_along_axis(logit, taken, 1) + gain)
    learned = fitted(credit, ordered=True, question=taken)
    assert learned.mastery().mean() == pytest.approx(expit(logit + 1.5).mean(), abs=0.02)

    credit = rng.random(logit.shape) < expit(logit - gain)
    assert fitted(credit, ordered=True).mastery().mean() == pytest.approx(credit.mean(), abs=0.01)

    long = learned.train.prefixes(np.zeros(1, np.int64), np.array([40]))[np.arange(2000) % 40]
    long = replace(long, correct=(rng.random(2000) < 0.35).astype(np.float32))
    assert learned.given(long, 1).mastery().mean() == pytest.approx(0.35, abs=0.08)
