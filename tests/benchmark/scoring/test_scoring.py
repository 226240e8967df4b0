import itertools

import numpy as np
import pytest
from hypothesis import given
from scipy.special import expit
from sklearn import metrics

from benchmark.scoring.clusters import cluster_scores
from benchmark.scoring.metrics import calibration_error, doa_samples, score
from benchmark.scoring.paired import (
    FAILS,
    HOLDS,
    UNCLEAR,
    Difference,
    auc_samples,
    bootstrap_counts,
)

from support.graphs import random_data, seeds


def tied_predictions(seed, size=60):
    rng = np.random.default_rng(seed)
    return np.append([0, 1], rng.integers(2, size=size - 2)), rng.integers(1, 10, size) / 10


@given(seeds)
def test_metrics_equal_scikit_learns(seed):
    correct, chance = tied_predictions(seed)
    ours = score(correct, chance)
    assert ours["auc"] == pytest.approx(metrics.roc_auc_score(correct, chance))
    assert ours["acc"] == pytest.approx(metrics.accuracy_score(correct, chance >= 0.5))
    assert ours["rmse"] == pytest.approx(metrics.root_mean_squared_error(correct, chance))
    assert ours["log_loss"] == pytest.approx(metrics.log_loss(correct, chance))


def test_calibration_by_hand():
    # Two rows at 0.25 are half right, and two at 0.95 are both right.
    chance = np.array([0.25, 0.25, 0.95, 0.95])
    assert calibration_error(np.array([0, 1, 1, 1]), chance) == pytest.approx((0.25 + 0.05) / 2)


@given(seeds)
def test_doa_equals_a_brute_force_count(seed):
    domain, answers = random_data(seed)
    rng = np.random.default_rng(seed)
    mastery = rng.integers(3, size=(domain.students, domain.skills)) / 2
    counts = np.column_stack([np.ones(domain.students), rng.integers(1, 4, domain.students)])
    of_links = mastery.ravel()[domain.cells_of(answers)[1]]
    for weight, found in zip(counts.T, doa_samples(of_links, answers, domain, counts), strict=True):
        shares = []
        for k in range(domain.skills):
            wins = pairs = 0
            for i, j in itertools.permutations(range(len(answers)), 2):
                (a, b), q = answers.student[[i, j]], answers.question[i]
                on_skill = k in domain.link_skill[domain.link_question == q]
                if (
                    on_skill
                    and q == answers.question[j]
                    and answers.correct[i] > answers.correct[j]
                ):
                    pairs += weight[a] * weight[b]
                    wins += weight[a] * weight[b] * (np.sign(mastery[a, k] - mastery[b, k]) + 1) / 2
            shares += [wins / pairs] if pairs else []
        assert found == pytest.approx(np.mean(shares) if shares else np.nan, nan_ok=True)


@given(seeds)
def test_calinski_harabasz_equals_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    points, labels, counts = rng.normal(size=(40, 3)), np.arange(40) % 4, rng.integers(3, size=40)
    expected = metrics.calinski_harabasz_score(points.repeat(counts, 0), labels.repeat(counts))
    assert cluster_scores(points, labels, counts)["calinski_harabasz"] == pytest.approx(expected)


def test_cohesion_and_separation_by_hand():
    scores = cluster_scores(np.array([[0.0], [2], [7], [13]]), np.array([0, 0, 1, 1]))
    assert (scores["cohesion"], scores["separation"]) == (2, 4.5)


def test_a_resampled_auc_is_the_auc_of_the_resample():
    correct, chance = tied_predictions(0)
    student = np.arange(60) % 12
    weight = bootstrap_counts(12)[student, 7]
    expected = metrics.roc_auc_score(correct, chance, sample_weight=weight)
    assert auc_samples(correct, chance, student, 12)[7] == pytest.approx(expected)


def planted(seed, first_noise, second_noise):
    """Two models that see the truth through noise, each drawn afresh for five seeds."""
    rng = np.random.default_rng(seed)
    student = np.repeat(np.arange(100), 10)
    truth = rng.normal(size=100)[student] + rng.normal(size=1000)
    correct = rng.random(1000) < expit(truth)
    first, second = (
        np.array(
            [
                auc_samples(correct, truth + rng.normal(0, noise, 1000), student, 100)
                for _ in range(5)
            ]
        )
        for noise in (first_noise, second_noise)
    )
    return Difference.of(first - second)


def test_a_planted_difference_is_found():
    assert planted(0, 0.2, 1.2).verdict(10) == HOLDS
    assert planted(0, 1.2, 0.2).verdict(10) == FAILS
    assert planted(0, 0.2, 1.2).p_value(10) < 0.05


def test_a_model_is_not_favoured_over_itself_with_other_starts():
    assert HOLDS not in [planted(seed, 0.5, 0.5).verdict(1) for seed in range(20)]


def test_the_verdict_rule_by_hand():
    assert Difference(0.001, 0.0002, 0, 5).verdict(1) == HOLDS
    assert Difference(0.0, 0.0005, 0, 5).verdict(1) == FAILS
    assert Difference(0.0, 0.002, 0, 5).verdict(1) == UNCLEAR
    assert Difference(0.01, 0.004, 0, 5).verdict(1) == HOLDS
    assert Difference(0.01, 0.004, 0, 5).verdict(20) == UNCLEAR
    assert Difference(0, 0, 1, 5).interval(1)[1] == pytest.approx(2.776, abs=1e-3)  # t, 4 degrees


def test_partial_credit_counts_as_that_share_of_a_right_answer():
    rng = np.random.default_rng(0)
    credit, chance = rng.integers(4, size=200) / 3, rng.integers(1, 20, size=200) / 20
    both = np.repeat([1, 0], 200), np.tile(chance, 2)
    weight, found = {"sample_weight": np.append(credit, 1 - credit)}, score(credit, chance)
    assert found["auc"] == pytest.approx(metrics.roc_auc_score(*both, **weight))
    assert found["log_loss"] == pytest.approx(metrics.log_loss(*both, **weight))
    assert found["acc"] == pytest.approx(metrics.accuracy_score(both[0], both[1] >= 0.5, **weight))
