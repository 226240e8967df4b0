from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given

from baselines.reference.boosted import DECAYS, Boosted, BoostedConfig
from benchmark.data.simulated import simulate
from edugraph_core.data import Answers, Domain, Queries
from edugraph_core.protocol import without_validation

from support.graphs import random_data, seeds
from support.per_step import moments, skills_of


def summary(past, now, step):
    """Of (residual, outcome, time, step) for each earlier answer on a topic."""
    means = []
    for decay in DECAYS:
        weights = [decay**age for age in range(len(past))][::-1]
        means.append(np.dot(weights, [answer[0] for answer in past]) / (sum(weights) + 1))
    last = [past[-1][1], now - past[-1][2], step - past[-1][3]] if past else [-1, -1, -1]
    return [*means, len(past), *last]


@given(seeds)
def test_the_features_of_a_history_equal_their_definition(seed):
    domain, answers = random_data(seed)
    model = Boosted(BoostedConfig(), domain, answers)
    counted = model.counted(answers)
    found = model.features(counted, answers, Queries.of(answers))
    for student in np.unique(answers.student):
        own, rows, past = answers[answers.student == student], found[answers.student == student], []
        for step, (now, then) in enumerate(moments(own)):
            question, right = own.question[step], own.correct[step]
            skills = skills_of(domain, question)
            overall = summary([x for *_, x in past], now, step)
            same = summary([x for q, _, x in past if q == question], now, step)
            each = [summary([x for _, ks, x in past if k in ks], now, step) for k in skills]
            assert rows[step, 7:] == pytest.approx([*overall, *same, *np.mean(each, 0)])
            past.append((question, skills, (right - rows[step, 0], right, then, step)))


def test_shrunken_residuals_by_hand():
    domain = Domain(2, 2, 1, np.array([0, 1]), np.array([0, 0]), ordered=True)
    correct = np.array([1, 1, 1, 0], "f")
    answers = Answers(np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1]), correct, correct)
    model = Boosted(BoostedConfig(smoothing=2), domain, answers)
    found = model.features(model.counted(answers), answers, Queries.of(answers))[1, :6]
    skill = (3 - 4 * 2 / 3) / (4 + 2)
    question = (1 - 2 * (2 / 3 + skill)) / (2 + 2)
    chance = 2 / 3 + skill + question
    assert found == pytest.approx([chance, skill, question, 2, (1 - 2 * chance) / 4, 2])


def test_no_training_row_sees_its_own_outcome():
    """Each question is answered once, by a coin flip, so its residual would give that away."""
    answers = simulate(100, 20, 1, 20).log.answers
    each, flips = np.arange(len(answers)), np.random.default_rng(0).integers(2, size=len(answers))
    answers = replace(answers, question=each, correct=flips.astype("f"))
    model = Boosted(BoostedConfig(), Domain(100, len(each), 1, each, 0 * each, True), answers)
    losses = []
    model.fit(losses.append, "cpu")
    assert losses[0] > 0.6


def test_it_learns_from_the_time_between_answers():
    log, rng = simulate(100, 20, 4, 30).log, np.random.default_rng(0)
    is_late = rng.random(len(log)) < 0.5
    timestamp = np.cumsum(np.where(is_late, 1e6, 60))
    answers = replace(log.answers, correct=(~is_late).astype("f"), timestamp=timestamp)
    model = Boosted(BoostedConfig(trees=60), log.domain, answers)
    model.fit(without_validation(), "cpu")
    asked = Queries(*np.array([[0, 0], [30, 30], [0, 0]]), timestamp[29] + np.array([60, 1e6]))
    assert model.predict_ahead(answers, asked) == pytest.approx([1, 0], abs=0.15)
