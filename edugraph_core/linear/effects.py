"""What training answers say about each question, allowing for the students who gave them."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit

from edugraph_core.data import Answers, Domain, Floats
from edugraph_core.linear.matrices import one_hot, sparse_matrix
from edugraph_core.skill_graphs import skill_matrix

SWEEPS = 12


class Effects(NamedTuple):
    overall: Floats
    skill: Floats
    question: Floats
    """A question's departure from its skills' mean; 0 without answers."""
    question_without_student: Floats
    """For each training row: its question's effect, had this student never answered it."""
    student: Floats
    """For each training row: its student's effects, overall and on its skills."""


def question_effects(
    domain: Domain, train: Answers, values: Floats, std: float, *, binary: bool
) -> Effects:
    """Fit value = overall + skills + student + student on skill + question, under normal priors.

    `binary` values get a logistic link; others should have a deviation near 1. Each sweep takes a
    Newton step for one group after another. One more step, away from a student's own answers,
    gives the question's effect without them: a model that trains on that effect learns to trust it
    as much as it deserves on answers that it has not seen.
    """
    size, skills = len(train), skill_matrix(domain)
    shares = sparse.csr_array(skills / skills.sum(1)[:, None])
    groups = [
        (one_hot(np.zeros(size, np.int64), 1), 10.0),
        (shares[train.question], 1.0),
        (one_hot(train.student, domain.students), 0.8),
        (_student_on_skill(domain, train), 0.6),
        (one_hot(train.question, domain.questions), std),
    ]
    effects, fitted = [np.zeros(design.shape[1]) for design, _ in groups], np.zeros(size)

    def error_and_weight() -> tuple[Floats, Floats]:
        mean = expit(fitted) if binary else fitted
        return values - mean, mean * (1 - mean) if binary else np.ones(size)

    for _ in range(SWEEPS):
        for effect, (design, prior) in zip(effects, groups, strict=True):
            error, weight = error_and_weight()
            step = (error @ design - effect / prior**2) / (weight @ design + 1 / prior**2)
            effect += step.clip(-1, 1, out=step)
            fitted += design @ step

    error, weight = error_and_weight()
    student = groups[2][0] @ effects[2] + groups[3][0] @ effects[3]
    precision = (weight @ groups[-1][0] + 1 / std**2)[train.question]
    groups.clear()  # on a large log they take over a gigabyte
    pair = np.unique(train.student * domain.questions + train.question, return_inverse=True)[1]
    precision -= np.bincount(pair, weight)[pair]
    without = effects[-1][train.question] - np.bincount(pair, error)[pair] / precision
    return Effects(effects[0], effects[1], effects[-1], without, student)


def _student_on_skill(domain: Domain, train: Answers) -> sparse.csr_array:
    answer, cell = domain.cells_of(train)
    cells, cell = np.unique(cell, return_inverse=True)
    return sparse_matrix(1 / np.bincount(answer)[answer], answer, cell, (len(train), len(cells)))
