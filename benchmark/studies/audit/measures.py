"""What the claims measure. Each gives a run's value as it is, and then on each resample."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from benchmark.runs.resampled import Sampler, resampled_auc, resampled_units
from benchmark.runs.result import Result
from benchmark.scoring.clusters import cluster_scores
from benchmark.scoring.metrics import doa_samples
from benchmark.scoring.paired import RESAMPLES, bootstrap_counts
from benchmark.studies.audit.claims import PUBLISHED
from benchmark.studies.figure_numbers import MARKED, clustered_questions, skill_numbers
from benchmark.studies.papers import published_auc
from edugraph_core.data import Floats

NEIGHBOURS = 10


class Measure(NamedTuple):
    title: str
    of_model: Sampler
    level: str = ""
    """What the model is held to, if not to a rival."""
    of_level: Sampler | None = None
    allowance: float = 0.0
    """How far short it may fall."""


def _fixed(value: Callable[[Result], float]) -> Sampler:
    """For what resampling cannot move, so that the seeds alone give its variance."""
    return lambda result: np.full(1 + RESAMPLES, value(result))


def _published(result: Result) -> float:
    spec = result.spec
    return published_auc(spec.model, spec.log.name, spec.split.name)


def _mean_over_answers(result: Result, *, of_hits: bool) -> Floats:
    """Accuracy, or else the scoring rate."""
    outcome = result.outcome()
    correct = result.spec.log.answers.correct[outcome.rows]
    unit, units = resampled_units(result, outcome.rows)
    values = (outcome.chance >= 0.5) == correct if of_hits else correct
    counts = bootstrap_counts(units)
    return np.bincount(unit, values, units) @ counts / (np.bincount(unit, None, units) @ counts)


def _log_clusters(result: Result, score: str, sign: int = 1) -> Floats:
    """In logarithms, so that a difference is a ratio. Questions are resampled."""
    points, _, skill = clustered_questions(result)
    counts = bootstrap_counts(len(points)).T
    return sign * np.log([cluster_scores(points, skill, c)[score] for c in counts])


def _doa(result: Result, *, of_mean: bool = False) -> Floats:
    log, outcome = result.spec.log, result.outcome()
    mastery, answers = outcome.mastery[int(of_mean)], log.answers[outcome.rows]
    parts = np.array_split(bootstrap_counts(log.domain.students), 4, axis=1)
    return np.concatenate([doa_samples(mastery, answers, log.domain, part) for part in parts])


def _neighbours_scores(result: Result) -> Floats:
    """The correlation of a student's mean score with that of the nearest students."""
    from sklearn.neighbors import NearestNeighbors

    answers, points = result.spec.log.answers, result.model().embeddings()["student"]
    score = np.bincount(answers.student, answers.correct) / np.bincount(answers.student)
    nearest = NearestNeighbors(n_neighbors=NEIGHBOURS).fit(points).kneighbors()[1]
    both = score, score[nearest].mean(1)
    covariances = (np.cov(both, aweights=c) for c in bootstrap_counts(len(score)).T)
    return np.array([c[0, 1] / np.sqrt(c[0, 0] * c[1, 1]) for c in covariances])


def _skills_nearness(result: Result) -> float:
    """The share of all pairs of skills that lie further apart than the named pairs, less a half."""
    from scipy.spatial.distance import pdist

    points = result.model().embeddings()["skill"]
    named = points[np.array(skill_numbers(result.spec.log, MARKED)) % len(points)]
    apart = np.linalg.norm(named[::2] - named[1::2], axis=1)
    return float((pdist(points) > apart[:, None]).mean() - 0.5)


_CHANCE = "chance", _fixed(lambda _: 0.0)
_SPREAD = partial(_log_clusters, score="calinski_harabasz")
MEASURES = {
    "auc": Measure("AUC", resampled_auc),
    PUBLISHED: Measure("AUC", resampled_auc, "the published AUC", _fixed(_published), 0.01),
    "accuracy_over_rate": Measure(
        "accuracy",
        partial(_mean_over_answers, of_hits=True),
        "the scoring rate",
        partial(_mean_over_answers, of_hits=False),
    ),
    "neighbours_scores": Measure("correlation", _neighbours_scores, *_CHANCE),
    "clusters_over_chance": Measure("log Calinski-Harabasz", _SPREAD, *_CHANCE),
    "log_calinski_harabasz": Measure("log Calinski-Harabasz", _SPREAD),
    "tightness": Measure("minus log cohesion", partial(_log_clusters, score="cohesion", sign=-1)),
    "skills_nearness": Measure("share of pairs", _fixed(_skills_nearness), *_CHANCE),
    "doa": Measure("DOA", _doa),
    "doa_over_mean": Measure("DOA", _doa, "its mean over skills", partial(_doa, of_mean=True)),
}
