"""Paired differences between two models, their uncertainty, and the rule for a verdict."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np

from benchmark.scoring.ranking import Ranking
from edugraph_core.data import Floats, Ids

RESAMPLES = 200
ALPHA = 0.05
NEGLIGIBLE = 0.002
HOLDS, FAILS, UNCLEAR = "holds", "does not hold", "inconclusive"


@lru_cache(maxsize=4)
def bootstrap_counts(units: int) -> Floats:
    """[units, 1 + resamples]: ones, and then how often each resample draws each unit.

    It depends on the number of units alone, so all models and seeds on a data set share it.
    """
    draws = np.random.default_rng(0).integers(units, size=(RESAMPLES, units))
    return np.column_stack([np.ones(units), *(np.bincount(d, minlength=units) for d in draws)])


def auc_samples(correct: Floats, chance: Floats, unit: Ids, units: int) -> Floats:
    """AUC as it is, and then on each resample of the students or questions in `unit`."""
    ranking, counts = Ranking(chance, correct), bootstrap_counts(units)
    parts = [ranking.count(unit, part) for part in np.array_split(counts, 8, axis=1)]
    wins, pairs = np.concatenate(parts, axis=2)[:, 0]
    return wins / np.where(pairs > 0, pairs, np.nan)


@dataclass(frozen=True)
class Difference:
    """A mean difference over seeds, with the two parts of its standard error."""

    difference: float
    bootstrap_error: float
    seed_error: float
    seeds: int

    @classmethod
    def of(cls, samples: Floats, folds: int | None = None) -> "Difference":
        """From [seeds, 1 + resamples] paired differences."""
        mean, seed_error = samples.mean(0), _seed_error(samples[:, 0], folds)
        return cls(float(mean[0]), float(np.nanstd(mean[1:], ddof=1)), seed_error, len(samples))

    @classmethod
    def by_seed(cls, differences: Floats) -> "Difference":
        """Where the predictions are not at hand, so that the test set counts as given."""
        return cls(float(differences.mean()), 0, _seed_error(differences), len(differences))

    @property
    def draws(self) -> int:
        """The degrees of freedom of `bootstrap_error`."""
        return RESAMPLES

    @property
    def error(self) -> float:
        return float(np.hypot(self.bootstrap_error, self.seed_error))

    @property
    def freedom(self) -> float:
        """Welch and Satterthwaite's degrees of freedom: a few seeds give a rough variance."""
        rough = self.seed_error**4 / max(1, self.seeds - 1) + self.bootstrap_error**4 / self.draws
        return self.error**4 / rough if rough else np.inf

    def interval(self, comparisons: int) -> tuple[float, float]:
        """95% for all of `comparisons` together, by Bonferroni."""
        from scipy.special import stdtrit

        half = stdtrit(self.freedom, 1 - ALPHA / 2 / comparisons) * self.error
        return self.difference - half, self.difference + half

    def p_value(self, comparisons: int) -> float:
        from scipy.special import stdtr

        if not self.error:
            return float(self.difference == 0)
        tail = stdtr(self.freedom, -abs(self.difference) / self.error)
        return float(np.minimum(1, 2 * comparisons * tail))

    def judged(self, comparisons: int) -> dict[str, float]:
        low, high = self.interval(comparisons)
        return {"low": low, "high": high, "p": self.p_value(comparisons)}

    def verdict(self, comparisons: int) -> str:
        low, high = self.interval(comparisons)
        return HOLDS if low > 0 else FAILS if high < NEGLIGIBLE else UNCLEAR


@dataclass(frozen=True)
class LinearisedDifference(Difference):
    """With the variance that a bootstrap of the units would estimate, from their influence."""

    units: int

    @classmethod
    def from_influence(cls, by_seed: Floats, by_unit: Floats, folds: int | None) -> Self:
        units = len(by_unit)
        error = float(np.sqrt(by_unit @ by_unit * units / max(1, units - 1)))
        return cls(float(by_seed.mean()), error, _seed_error(by_seed, folds), len(by_seed), units)

    @property
    def draws(self) -> int:
        return self.units - 1


def _seed_error(differences: Floats, folds: int | None = None) -> float:
    """Folds share their training rows, so their mean varies more than that of separate runs: by
    test rows over training rows, times the variance (Nadeau and Bengio 2003).
    """
    share = 1 / len(differences) + (1 / (folds - 1) if folds else 0)
    return float(differences.std(ddof=1) * share**0.5) if len(differences) > 1 else 0.0
