"""EM over latent classes: the E-step on distinct answer patterns, and its acceleration."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from baselines.psychometric.categories import Categories
from edugraph_core.data import Answers, Floats, Ids, ranges

ENTRIES_AT_ONCE = 500_000
"""Patterns times classes. Their posteriors then stay in the processor's cache."""


class Tables(NamedTuple):
    log_chances: Floats
    """[categories, classes]."""
    log_shares: Floats
    """[classes]."""


class Counts(NamedTuple):
    """Expected under the posterior, or made up to serve as a prior."""

    answers: Floats
    """[categories, classes]."""
    students: Floats
    """[classes]."""


class Patterns:
    """[patterns, categories]: how often a student got each score on each question.

    Without `students`, equal patterns are merged. An unanswered question counts nowhere.
    """

    def __init__(
        self, answers: Answers, categories: Categories, students: Ids | None = None
    ) -> None:
        if students is None:
            row = np.cumsum(np.diff(answers.student, prepend=-1) != 0) - 1
        else:
            start, end = np.searchsorted(answers.student, [students, students + 1])
            row, taken = ranges(start, end - start)
            answers = answers[taken]
        rows = row[-1] + 1 if students is None else len(students)
        matrix, self.count = categories.counts(row, answers, rows), np.ones(rows)
        if students is None and matrix.nnz > 0.05 * rows * len(categories):  # a gradebook
            matrix = matrix.toarray()
            keys = matrix.view(f"V{8 * len(categories)}")[:, 0]
            _, first, count = np.unique(keys, return_index=True, return_counts=True)
            matrix, self.count = matrix[first], count.astype(float)
        self.matrix: Any = matrix
        self._parts: list[tuple[Any, Floats]] = []

    def _divided(self, classes: int) -> Iterator[tuple[Any, Floats]]:
        """Each part has to pass over the tables, so its size follows theirs. Stored by column, it
        passes over them in order, which on a large log is three times as fast.
        """
        size = max(ENTRIES_AT_ONCE // classes, self.matrix.shape[1] // 5)
        for first in range(0, len(self.count), size):
            rows = self.matrix[first : first + size]
            yield rows.tocsc() if sparse.issparse(rows) else rows, self.count[first : first + size]

    def parts(self, tables: Tables) -> Iterator[tuple[Any, Floats, Floats, Floats]]:
        """Some patterns at a time: they, their counts, posteriors and log likelihoods."""
        self._parts = self._parts or list(self._divided(len(tables.log_shares)))
        for rows, count in self._parts:
            joint = rows @ tables.log_chances
            joint += tables.log_shares
            top = joint.max(1, keepdims=True)
            joint -= top
            posterior = np.exp(np.maximum(joint, -200, out=joint), out=joint)
            total = posterior.sum(1, keepdims=True)
            posterior /= total
            yield rows, count, posterior, (top + np.log(total))[:, 0]

    def posterior(self, tables: Tables) -> Floats:
        return np.concatenate([part[2] for part in self.parts(tables)])

    def expected(self, tables: Tables, prior: Counts) -> tuple[Counts, float]:
        """The counts, with those of the prior, and the log likelihood without it."""
        answers, students, loglik = prior.answers.copy(), prior.students.copy(), 0.0
        for rows, count, posterior, own in self.parts(tables):
            students += count @ posterior
            posterior *= count[:, None]
            answers += rows.T @ posterior
            loglik += float(count @ own)
        return Counts(answers, students), loglik


def maximise(
    step: Callable[[Floats], tuple[Floats, float]],
    bounded: Callable[[Floats], Floats],
    values: Floats,
    tolerance: float,
    iterations: int,
) -> tuple[Floats, bool]:
    """EM, sped up by extrapolating from two steps (SQUAREM: Varadhan and Roland 2008).

    `step` gives the next values, and the log posterior of those that it was given. The result
    is the last values, and whether they converged.
    """
    longest = 1.0
    for _ in range(0, iterations, 3):
        first, _ = step(values)
        if np.abs(first - values).max() < tolerance:
            return first, True
        second, height = step(first)
        move, bend = first - values, second - 2 * first + values
        length = np.sqrt(move @ move / (bend @ bend + 1e-300)).clip(1, longest)
        leap, reached = step(bounded(values + 2 * length * move + length**2 * bend))
        if reached >= height:
            values, longest = leap, longest * (2 if length == longest else 1)
        else:
            values, longest = second, max(1, longest / 2)
    return values, False
