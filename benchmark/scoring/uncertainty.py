"""How a metric varies with the students, or questions, on whom it was measured."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from benchmark.scoring.metrics import calibration_bins, hits
from benchmark.scoring.paired import auc_samples, bootstrap_counts
from benchmark.scoring.ranking import Ranking
from edugraph_core.data import Floats, Ids
from edugraph_core.losses import log_losses

HIGHER_IS_BETTER = {
    "auc": True, "acc": True, "rmse": False, "log_loss": False, "calibration": False,
}  # fmt: skip
"""The metrics that models can be ranked on."""


class Terms(NamedTuple):
    """Every metric but AUC is `(sum over bins of |sum of values| / answers) ** power`."""

    values: Floats
    bins: Ids
    power: float = 1


def _terms(metric: str, correct: Floats, chance: Floats) -> Terms:
    chance, one_bin = chance.astype(float), np.zeros(len(chance), np.int64)
    if metric == "calibration":
        return Terms(chance - correct, calibration_bins(chance))
    if metric == "rmse":
        return Terms((chance - correct) ** 2, one_bin, 0.5)
    return Terms({"acc": hits, "log_loss": log_losses}[metric](correct, chance), one_bin)


def metric_samples(metric: str, correct: Floats, chance: Floats, unit: Ids, units: int) -> Floats:
    """The metric as it is, and then on each resample of the students or questions in `unit`."""
    if metric == "auc":
        return auc_samples(correct, chance, unit, units)
    (values, bins, power), counts = _terms(metric, correct, chance), bootstrap_counts(units)
    sums = sparse.csr_array((values, (bins, unit)), (bins.max() + 1, units)) @ counts
    answers = np.bincount(unit, minlength=units) @ counts
    return (np.abs(sums).sum(0) / np.where(answers > 0, answers, np.nan)) ** power


def influence(metric: str, correct: Floats, chance: Floats) -> Floats:
    """[answers]: the metric's derivative in each one's weight.

    Summed by student and squared, they give the bootstrap's variance without its resamples. For
    AUC that is DeLong's variance, in Obuchowski's form for clusters.
    """
    if metric == "auc":
        return _auc_influence(correct, chance)
    values, bins, power = _terms(metric, correct, chance)
    values = values * np.sign(np.bincount(bins, values))[bins]
    mean = values.mean()
    return power * max(mean, 1e-300) ** (power - 1) * (values - mean) / len(values)


def _auc_influence(correct: Floats, chance: Floats) -> Floats:
    ranking, found = Ranking(chance, correct), np.empty(len(chance))
    level, credit = ranking.level, correct[ranking.order].astype(float)
    right, wrong = np.bincount(level, credit), np.bincount(level, 1 - credit)
    beats = (wrong.cumsum() - wrong / 2) / wrong.sum()
    beaten = 1 - (right.cumsum() - right / 2) / right.sum()
    area = right @ beats / right.sum()
    as_right, as_wrong = (beats - area) / right.sum(), (beaten - area) / wrong.sum()
    found[ranking.order] = credit * as_right[level] + (1 - credit) * as_wrong[level]
    return found
