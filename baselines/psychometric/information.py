"""Standard errors from the observed information of a latent class model (Louis 1982)."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from baselines.psychometric.patterns import Patterns, Tables
from edugraph_core.data import Floats, Ids

MOST_PARAMETERS, MOST_PRODUCTS = 4000, 5e11
"""Past either, the information matrix takes too long, and standard errors are left out."""
SCATTERING = 400
"""To add to scattered entries of a matrix costs as much as this many products for each."""
SCORES_AT_ONCE = 200_000


class Design(NamedTuple):
    """How the parameters move the tables. The questions' parameters come first."""

    category: Ids
    """[parameters, k]: the categories of each one's question. Any further ones have no score."""
    scores: Floats
    """[parameters, k, classes]: the derivatives of those categories' log chances."""
    curvature: Floats
    """[parameters, parameters]: the information, were each student's class known."""
    share_scores: np.ndarray
    """[further parameters, classes]: the derivatives of the log shares, but for a constant."""


def standard_errors(
    patterns: Patterns, tables: Tables, students: float, values: int, of: Callable[[], Design]
) -> Floats:
    """The information of known classes, less the variance of the score under each posterior.

    `students` counts those of the prior too. The result is NaN for a parameter about which the
    answers say nothing, as at a bound.
    """
    shares = np.exp(tables.log_shares)
    if values > MOST_PARAMETERS or _products(patterns, values, len(shares)) > MOST_PRODUCTS:
        return np.full(values, np.nan)
    category, scores, own, further = of()
    across = np.zeros((len(own), len(shares)))
    of_shares = students * (np.diag(shares) - np.outer(shares, shares))
    for rows, count, posterior, _ in patterns.parts(tables):
        weight = count[:, None] * posterior
        of_shares -= np.diag(weight.sum(0)) - weight.T @ posterior
        for some, met, answers in _groups(rows, category, posterior):
            likely = np.flatnonzero(posterior[some].max(0) > 1e-8)
            cells = np.ix_(some, likely)
            score = answers @ scores[met][:, :, likely]  # [parameters, patterns, classes]
            score -= np.einsum("jpc,pc->jp", score, posterior[cells])[:, :, None]
            across[np.ix_(met, likely)] -= np.einsum("jpc,pc->jc", score, weight[cells])
            score *= np.sqrt(weight[cells])
            score = score.reshape(len(met), -1)
            own[np.ix_(met, met)] -= score @ score.T
    across = across @ further.T
    information = np.block([[own, across], [across.T, further @ of_shares @ further.T]])
    informed = np.flatnonzero(information.diagonal() > 1e-3)
    information = information[np.ix_(informed, informed)]
    information[np.diag_indices(len(informed))] += 1e-8
    variance = np.full(len(own) + len(further), np.nan)
    variance[informed] = np.linalg.inv(information).diagonal()
    return np.sqrt(np.where(variance > 0, variance, np.nan))


def _products(patterns: Patterns, values: int, classes: int) -> float:
    rows = patterns.matrix
    if not sparse.issparse(rows):
        return len(rows) * values**2 * classes
    met = (np.diff(rows.indptr) * 2 * values / rows.shape[1]).clip(max=values)
    return float(met @ met) * (classes + SCATTERING)


def _groups(rows: Any, category: Ids, posterior: Floats) -> Iterator[tuple[Ids, Ids, Floats]]:
    """Some patterns, the parameters that they meet, and their answers [parameters, patterns, k].

    In a gradebook, patterns with like posteriors go together. In a log, each meets few questions.
    """
    if sparse.issparse(rows):
        rows = rows.tocsr()
        for pattern in range(rows.shape[0]):
            own, counts = slice(*rows.indptr[pattern : pattern + 2]), np.zeros(rows.shape[1])
            counts[rows.indices[own]] = rows.data[own]
            answers = counts[category]
            met = np.flatnonzero(answers @ np.ones(category.shape[1]))
            yield np.array([pattern]), met, answers[met, None]
    else:
        size = max(8, SCORES_AT_ONCE // len(category) // posterior.shape[1])
        for some in np.split(np.argsort(posterior.argmax(1)), range(size, len(rows), size)):
            yield some, np.arange(len(category)), rows[some][:, category].swapaxes(0, 1).copy()
