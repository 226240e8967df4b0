"""A run's metric on each bootstrap resample, from its stored predictions."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from benchmark.runs.result import Result
from benchmark.scoring.paired import Difference, auc_samples
from benchmark.scoring.uncertainty import metric_samples
from edugraph_core.data import Floats, Ids

Sampler = Callable[[Result], Floats]
"""Gives the metric as it is, and then on each resample."""


def resampled_units(result: Result, rows: Ids) -> tuple[Ids, int]:
    """Each row's student, or its question where those were held out, and how many there are."""
    answers, domain = result.spec.log.answers, result.spec.log.domain
    if result.spec.split.name == "cold-question":
        return answers.question[rows], domain.questions
    return answers.student[rows], domain.students


def auc_on(result: Result, rows: Ids, chance: Floats) -> Floats:
    return auc_samples(result.correct(rows), chance, *resampled_units(result, rows))


@cache
def sampler_of(metric: str) -> Sampler:
    def sampler(result: Result) -> Floats:
        rows, chance = result.predictions()
        return metric_samples(metric, result.correct(rows), chance, *resampled_units(result, rows))

    return sampler


resampled_auc = sampler_of("auc")


class Resampler:
    """Remembers each run's samples, as one run takes part in many differences."""

    def __init__(self) -> None:
        self.known: dict[tuple[Sampler, str], Floats] = {}

    def samples(self, sampler: Sampler, results: Sequence[Result]) -> Floats:
        for result in results:
            if (sampler, result.spec.key) not in self.known:
                self.known[sampler, result.spec.key] = sampler(result)
        return np.array([self.known[sampler, result.spec.key] for result in results])

    def difference(
        self,
        ours: Sequence[Result],
        theirs: Sequence[Result],
        samplers: tuple[Sampler, Sampler] = (resampled_auc, resampled_auc),
    ) -> Difference:
        """Seed by seed. If any run failed, there is no difference to report."""
        if any(result.error for result in (*ours, *theirs)):
            return Difference(np.nan, np.nan, np.nan, 0)
        paired = self.samples(samplers[0], ours) - self.samples(samplers[1], theirs)
        return Difference.of(paired, ours[0].spec.split.folds)
