"""EM over latent classes: the E-step on distinct answer patterns, and the observed information."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit, log_expit

from edugraph_core.data import Answers, Floats, Ids, ranges

ENTRIES_AT_ONCE = 2_000_000
MOST_PARAMETERS, MOST_PRODUCTS = 4000, 1e12
"""Past either, the information matrix takes too long, and standard errors are left out."""


class Expected(NamedTuple):
    right: Floats
    given: Floats
    """Each [questions, classes]: the expected numbers of right answers, and of answers."""
    students: Floats
    """[classes]."""
    loglik: float


class Patterns:
    """[patterns, 2 questions]: counts of right answers, and then of wrong ones.

    Without `students`, equal patterns are merged. An unanswered question counts as neither.
    """

    def __init__(self, answers: Answers, questions: int, students: Ids | None = None) -> None:
        if students is None:
            row = np.cumsum(np.diff(answers.student, prepend=-1) != 0) - 1
        else:
            start, end = np.searchsorted(answers.student, [students, students + 1])
            row, taken = ranges(start, end - start)
            answers = answers[taken]
        shape = row[-1] + 1 if students is None else len(students), 2 * questions
        column = answers.question + questions * (answers.correct == 0)
        self.matrix: Any = sparse.csr_array((np.ones(len(row)), (row, column)), shape)
        self.count = np.ones(shape[0])
        if len(row) > 0.05 * shape[0] * shape[1]:  # a gradebook
            self.matrix = self.matrix.toarray()
            if students is None:
                keys = self.matrix.view(f"V{8 * shape[1]}")[:, 0]
                _, first, count = np.unique(keys, return_index=True, return_counts=True)
                self.matrix, self.count = self.matrix[first], count.astype(float)
        self.right, wrong = np.split(self.count @ self.matrix, 2)
        self.answers = self.right + wrong

    def _parts(
        self, logits: Floats, log_shares: Floats
    ) -> Iterator[tuple[Any, Floats, Floats, Floats]]:
        """Some patterns at a time: they, their counts, posteriors and log likelihoods."""
        of_right = log_expit(logits)
        table = np.concatenate([of_right, of_right - logits])
        size = max(1, ENTRIES_AT_ONCE // max(len(log_shares), len(table) // 8))
        for first in range(0, len(self.count), size):
            rows = self.matrix[first : first + size] if size < len(self.count) else self.matrix
            joint = rows @ table
            joint += log_shares
            top = joint.max(1, keepdims=True)
            joint -= top
            posterior = np.exp(np.maximum(joint, -200, out=joint), out=joint)
            total = posterior.sum(1, keepdims=True)
            posterior /= total
            yield rows, self.count[first : first + size], posterior, (top + np.log(total))[:, 0]

    def posterior(self, logits: Floats, log_shares: Floats) -> Floats:
        return np.concatenate([part[2] for part in self._parts(logits, log_shares)])

    def expected(self, logits: Floats, log_shares: Floats) -> Expected:
        counts, students, loglik = np.zeros((2, *logits.shape)), np.zeros(len(log_shares)), 0.0
        for rows, count, posterior, own in self._parts(logits, log_shares):
            students += count @ posterior
            posterior *= count[:, None]
            counts += (rows.T @ posterior).reshape(counts.shape)
            loglik += float(count @ own)
        return Expected(counts[0], counts.sum(0), students, loglik)

    def standard_errors(
        self, logits: Floats, log_shares: Floats, question: Ids, moves: Floats, share_moves: Floats
    ) -> Floats:
        """From the observed information: that of known classes, less what is missing (Louis 1982).

        It is NaN for a parameter about which the answers say nothing, as at a bound.
        """
        size, chance, shares = len(question) + len(share_moves), expit(logits), np.exp(log_shares)
        if size > MOST_PARAMETERS or size**2 * len(shares) * len(self.count) > MOST_PRODUCTS:
            return np.full(size, np.nan)
        own, further = slice(len(question)), slice(len(question), size)
        centred = share_moves - (share_moves @ shares)[:, None]
        expected, information = self.expected(logits, log_shares), np.zeros((size, size))
        curve = (expected.given * chance * (1 - chance))[question]
        information[own, own] = (curve * moves) @ moves.T * (question[:, None] == question)
        information[further, further] = (
            (self.count.sum() * shares - expected.students) * centred @ centred.T
        )
        for rows, count, posterior, _ in self._parts(logits, log_shares):
            right, wrong = np.split(rows.toarray() if sparse.issparse(rows) else rows, 2, axis=1)
            right, given = right[:, question], (right + wrong)[:, question]
            mean = right * (posterior @ moves.T) - given * (
                posterior @ (chance[question] * moves).T
            )
            mean = np.hstack([mean, posterior @ centred.T])
            information += mean.T * count @ mean
            for c, weight in enumerate((posterior * count[:, None]).T):
                likely = np.flatnonzero(weight > 1e-7)
                score = (right[likely] - given[likely] * chance[question, c]) * moves[:, c]
                across = np.outer(weight[likely] @ score, centred[:, c])
                score *= np.sqrt(weight[likely, None])
                information[own, own] -= score.T @ score
                information[own, further] -= across
                information[further, own] -= across.T
        informed = information.diagonal() > 1e-3
        variance = np.full(size, np.nan)
        inverse = np.linalg.pinv(information[np.ix_(informed, informed)], 1e-9, hermitian=True)
        variance[informed] = inverse.diagonal()
        return np.sqrt(np.where(variance > 0, variance, np.nan))


def maximise(
    step: Callable[[Floats], tuple[Floats, float]],
    bounded: Callable[[Floats], Floats],
    values: Floats,
    tolerance: float,
    iterations: int,
) -> tuple[Floats, float, bool]:
    """EM, sped up by extrapolating from two steps (SQUAREM: Varadhan and Roland 2008).

    `step` gives the next values, and the log likelihood of those that it was given. The result
    is the last values, their log likelihood, and whether they converged.
    """
    longest = 1.0
    for _ in range(0, iterations, 3):
        first, _ = step(values)
        if np.abs(first - values).max() < tolerance:
            break
        second, loglik = step(first)
        move, bend = first - values, second - 2 * first + values
        length = np.sqrt(move @ move / (bend @ bend + 1e-300)).clip(1, longest)
        leap, reached = step(bounded(values + 2 * length * move + length**2 * bend))
        if reached >= loglik:
            values, longest = leap, longest * (2 if length == longest else 1)
        else:
            values, longest = second, max(1, longest / 2)
    after, loglik = step(values)
    return values, loglik, bool(np.abs(after - values).max() < tolerance)
