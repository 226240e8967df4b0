"""Item response models with one level for each student: their M-step, and their posterior."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import log_softmax

from baselines.psychometric.information import Design
from baselines.psychometric.marginal import MarginalModel
from baselines.psychometric.patterns import Counts, Tables
from edugraph_core.data import Floats, Ids
from edugraph_core.protocol import Estimate

LEVEL, SPACING = np.linspace(-6, 6, 61, retstep=True)
"""The quadrature points of R's mirt."""
LARGEST = 15
"""A question that parts a class perfectly has no finite estimate, so what a parameter has beyond
this is penalised by half its square. A hard bound would stall the M-step."""
MADE_UP_ANSWERS, MADE_UP_SPREAD = 6, 3
"""The prior: answers to each question, from students whose levels have this deviation."""
TAILS = 0.05, 0.95
SCORES_AT_ONCE = 200_000
HALVINGS = 8


class Block(NamedTuple):
    """Some questions with equally many categories."""

    questions: Ids
    categories: Ids
    """[questions, k]."""
    places: Ids
    """[questions, parameters]: where each is among the values."""


class LevelModel(MarginalModel):
    """A subclass defines one kind of question, through `own`: [questions, parameters].

    The values are every question's first parameter, then every second one, and so on.
    """

    centre: ClassVar[Floats] = np.zeros(1)
    precision: ClassVar[Floats] = np.zeros(1)
    """A normal prior on each of a question's parameters, however many answers it has."""

    @abstractmethod
    def names(self, categories: int) -> list[str]:
        """Those of a question's parameters."""

    @abstractmethod
    def first(self, counts: Floats) -> Floats:
        """Where to start, from each category's answers [questions, k]."""

    @abstractmethod
    def log_chances(self, own: Floats) -> Floats:
        """[questions, k, levels]."""

    @abstractmethod
    def scores(self, own: Floats, chances: Floats) -> Floats:
        """The derivatives of `log_chances`: [questions, parameters, k, levels]."""

    def largest(self, parameters: int) -> Floats:
        return np.full(parameters, LARGEST, float)

    def allowed(self, own: Floats) -> Floats:
        """Only a leap of the accelerated EM goes this far."""
        largest = 2 * self.largest(own.shape[1])
        return own.clip(-largest, largest)

    def log_shares(self, values: Floats) -> Floats:
        return log_softmax(-(LEVEL**2) / 2)

    @cached_property
    def blocks(self) -> list[Block]:
        sizes = self.categories.sizes
        parameters = np.array([len(self.names(k)) for k in range(sizes.max() + 1)])[sizes]
        has = np.arange(parameters.max())[:, None] < parameters
        places, first = np.cumsum(has).reshape(has.shape).T - 1, np.cumsum(sizes) - sizes
        blocks = []
        for k in np.unique(sizes):
            questions, width = np.flatnonzero(sizes == k), len(self.names(k))
            most = SCORES_AT_ONCE // (width * k * len(LEVEL))
            for some in np.split(questions, range(most, len(questions), most)):
                blocks.append(Block(some, first[some, None] + np.arange(k), places[some, :width]))
        return blocks

    def free_parameters(self) -> int:
        return sum(block.places.size for block in self.blocks)

    def start(self, counts: Floats) -> Floats:
        values = np.ones(self.free_parameters())
        for _, categories, places in self.blocks:
            values[places] = self.first(counts[categories] + 0.5)
        return values

    def bounded(self, values: Floats) -> Floats:
        values = values.copy()
        for block in self.blocks:
            values[block.places] = self.allowed(values[block.places])
        return values

    def tables(self, values: Floats) -> Tables:
        log_chances = np.empty((len(self.categories), len(LEVEL)))
        for _, categories, places in self.blocks:
            log_chances[categories] = self.log_chances(values[places])
        return Tables(log_chances, self.log_shares(values))

    def made_up(self, mean_credit: float) -> Counts:
        """A typical question is the start of one that is answered like the log as a whole."""
        credit = self.categories.credit
        counts = 1000 * mean_credit**credit * (1 - mean_credit) ** (1 - credit)
        students = log_softmax(-((LEVEL / MADE_UP_SPREAD) ** 2) / 2)
        answers = MADE_UP_ANSWERS * np.exp(self.tables(self.start(counts)).log_chances + students)
        return Counts(answers, np.zeros(len(LEVEL)))

    def penalty(self, values: Floats) -> float:
        return sum(self._penalties(values[block.places]).sum() for block in self.blocks)

    def _excess(self, own: Floats) -> Floats:
        return np.sign(own) * np.maximum(np.abs(own) - self.largest(own.shape[1]), 0)

    def _penalties(self, own: Floats) -> Floats:
        return (self.precision * (own - self.centre) ** 2 + self._excess(own) ** 2).sum(1) / 2

    def _gradient(self, own: Floats, scores: Floats, counts: Floats) -> Floats:
        pull = self.precision * (own - self.centre) + self._excess(own)
        return np.einsum("qjkc,qkc->qj", scores, counts) - pull

    def improved(self, values: Floats, expected: Counts, tables: Tables) -> Floats:
        values = values.copy()
        for _, categories, places in self.blocks:
            counts, log_chances = expected.answers[categories], tables.log_chances[categories]
            values[places] = self._climbed(values[places], counts, log_chances)
        return values

    def _climbed(self, own: Floats, counts: Floats, log_chances: Floats) -> Floats:
        """One step of Fisher scoring for each question, halved where it overshoots."""
        chances = np.exp(log_chances)
        scores = self.scores(own, chances)
        flat = scores.reshape(*own.shape, -1)
        weights = (chances * counts.sum(1, keepdims=True)).reshape(len(own), 1, -1)
        gradient = self._gradient(own, scores, counts)
        ridge = self.precision + (self._excess(own) != 0) + 1e-6
        information = (flat * weights) @ flat.mT + ridge[:, None] * np.eye(own.shape[1])
        step = np.linalg.solve(information, gradient[..., None])[..., 0]
        step /= (np.abs(step).max(1, keepdims=True) / counts.shape[1]).clip(1)
        found, left = self.allowed(own + step), np.arange(len(own))
        for _ in range(HALVINGS):
            new, old = found[left], own[left]
            gain = np.einsum("qkc,qkc->q", counts[left], self.log_chances(new) - log_chances[left])
            gain -= self._penalties(new) - self._penalties(old)
            promised = (gradient[left] * (new - old)).sum(1)
            left = left[(gain < promised / 4) & (np.abs(new - old).max(1) > 1e-7)]
            if not len(left):
                break
            found[left] = (found[left] + own[left]) / 2
        return found

    def design(self, values: Floats, expected: Counts) -> Design:
        """The curvature is the central difference of the gradient."""

        def scores_at(own: Floats) -> Floats:
            return self.scores(own, np.exp(self.log_chances(own)))

        size, most = sum(b.places.size for b in self.blocks), self.categories.sizes.max()
        category, scores = np.zeros((size, most), np.int64), np.zeros((size, most, len(LEVEL)))
        curvature = np.zeros((size, size))
        for _, categories, places in self.blocks:
            own, counts, k = values[places], expected.answers[categories], categories.shape[1]
            category[places] = categories[:, None, np.arange(most) % k]
            scores[places, :k] = scores_at(own)
            for place, step in zip(places.T, 1e-5 * np.eye(own.shape[1]), strict=True):
                down, up = (
                    self._gradient(x, scores_at(x), counts) for x in (own - step, own + step)
                )
                curvature[place[:, None], places] = (down - up) / 2e-5
        return Design(category, scores, curvature, np.empty((0, len(LEVEL))))

    def estimates(self, skill_names: Sequence[str]) -> list[Estimate]:
        values, errors = self.fitted["values"], self.fitted["errors"]
        found = {
            place: Estimate(question, name, values[place], errors[place])
            for questions, categories, places in self.blocks
            for question, own in zip(questions.tolist(), places.tolist(), strict=True)
            for name, place in zip(self.names(categories.shape[1]), own, strict=True)
        }
        return [found[place] for place in sorted(found)]

    def levels(self) -> tuple[Floats, Floats]:
        """Each student's posterior mean and deviation, which is at least that of a grid cell."""
        powers = np.column_stack([LEVEL, LEVEL**2])
        mean, square = np.concatenate([part @ powers for part in self.posteriors()]).T
        return mean, np.sqrt((square - mean**2).clip(SPACING**2 / 12))

    def interval(self, questions: Ids, weights: sparse.sparray) -> tuple[Floats, Floats]:
        """The central 90% of the posterior of the weighted mean credit expected on `questions`.

        `weights` is [questions, skills], and each end [students, skills]: NaN for a skill with no
        weight. Credit need not rise with the level, so the levels go in each skill's own order.
        """
        total = np.asarray(weights.sum(0)).reshape(-1, 1)
        curves = weights.T @ self.expected_credit[questions] / np.where(total > 0, total, np.nan)
        orders, kind = np.unique(curves.argsort(kind="stable"), axis=0, return_inverse=True)
        curves.sort()
        ends, first = np.empty((2, self.students, len(curves))), 0
        for posterior in self.posteriors():
            some, first = slice(first, first + len(posterior)), first + len(posterior)
            for n, order in enumerate(orders):
                skills = np.flatnonzero(kind == n)
                own = curves[skills].T
                for end, tail in zip(ends, TAILS, strict=True):
                    below, beyond = _quantile(posterior[:, order], tail)
                    end[some, skills] = own[below] + beyond[:, None] * np.diff(own, axis=0)[below]
        return ends[0], ends[1]


def _quantile(posterior: Floats, tail: float) -> tuple[Ids, Floats]:
    """A grid point, and a share of the way to the next. Each point's mass fills its cell."""
    reached, rows = posterior.cumsum(1), np.arange(len(posterior))
    cell = (reached < tail).sum(1)
    place = cell + 0.5 - (reached[rows, cell] - tail) / posterior[rows, cell]
    below = place.astype(np.int64).clip(0, len(LEVEL) - 2)
    return below, (place - below).clip(0, 1)
