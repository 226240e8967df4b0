from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given

from baselines.tracing.best_lr import BestLR
from baselines.tracing.bkt import BKT, BKTConfig
from baselines.tracing.bkt_em import expected_counts
from baselines.tracing.das3h import DAS3H
from baselines.tracing.pfa import PFA
from edugraph_core.data import Answers, Domain, Queries
from edugraph_core.protocol import without_validation

from support import standard_models
from support.graphs import random_data, seeds


def assert_predicts(model, answers, literal):
    for chance in (model.predict(answers), model.predict_ahead(answers, Queries.of(answers))):
        assert chance == pytest.approx(literal)


@pytest.mark.parametrize("regression", [PFA, BestLR, DAS3H])
@given(seed=seeds)
def test_a_regression_equals_its_equation(regression, seed):
    domain, answers = random_data(seed)
    model, rng = (
        regression(regression.Config(skill_std=0.4), domain, answers),
        np.random.default_rng(seed),
    )
    widths = {name: block.shape[1] for name, block in model.features(answers).items()}
    model.load({name: rng.normal(size=n) for name, n in (widths | {"intercept": 1}).items()})
    assert ("question" in widths) == (regression is not PFA)
    literal = standard_models.das3h if regression is DAS3H else standard_models.best_lr
    assert_predicts(model, answers, list(literal(model, answers)))


@given(seeds)
def test_bkt_equals_its_update_rule(seed):
    domain, answers = random_data(seed)
    model = BKT(BKTConfig(), domain, answers)
    model.load({"parameters": np.random.default_rng(seed).uniform(0.01, 0.49, (domain.skills, 5))})
    assert_predicts(model, answers, list(standard_models.bkt(model, answers)))


@given(seeds)
def test_baum_welch_equals_a_sum_over_every_path(seed):
    rng = np.random.default_rng(seed)
    parameters, correct = rng.uniform(0.01, 0.49, (5, 2)), rng.integers(2, size=8).astype(float)
    start, copies = np.array([0, 1, 4, 8]), np.array([1.0, 3, 2])
    events, chances = np.zeros((2, 5))
    for (first, end), weight in zip(pairwise(start), copies, strict=True):
        paths = dict(standard_models.bkt_paths(parameters[:, 1], correct[first:end]))
        for path, chance in paths.items():
            moves, seen = list(pairwise(path)), list(zip(path, correct[first:end], strict=True))
            share = weight * chance / sum(paths.values())
            counts = (
                moves.count((0, 1)),
                moves.count((1, 0)),
                seen.count((0, 1)),
                seen.count((1, 0)),
            )
            events += share * np.array([path[0], *counts])
            counts = path[:-1].count(0), path[:-1].count(1), path.count(0), path.count(1)
            chances += share * np.array([1, *counts])
    found = expected_counts(start, correct, copies, parameters)
    assert np.array(found)[:, :, 1] == pytest.approx(np.array([events, chances]))


@pytest.mark.parametrize("forget", [0, 0.1])
def test_bkt_recovers_the_parameters_that_made_the_answers(forget):
    rng, students, truth = np.random.default_rng(0), 5_000, [0.3, 0.2, forget, 0.15, 0.08]
    known, columns = rng.random(students) < 0.3, []
    for _ in range(12):
        columns.append(rng.random(students) < np.where(known, 0.92, 0.15))
        known = rng.random(students) < np.where(known, 1 - forget, 0.2)
    student = np.arange(students).repeat(12)
    answers = Answers(student, 0 * student, np.ravel(columns, "F").astype("f"), 1.0 + 0 * student)
    domain = Domain(students, 1, 1, np.zeros(1, int), np.zeros(1, int), ordered=True)
    model = BKT(BKTConfig(forgets=bool(forget)), domain, answers)
    model.fit(without_validation(), "cpu")
    assert model.parameters[0] == pytest.approx(truth, abs=0.02)
