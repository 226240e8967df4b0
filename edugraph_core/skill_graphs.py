"""Graphs between skills, counted from training answers."""

import numpy as np
from scipy import sparse

from edugraph_core.data import Answers, Domain, Floats


def skill_matrix(domain: Domain) -> sparse.csr_array:
    """The Q-matrix: [questions, skills]."""
    links = domain.link_question, domain.link_skill
    return sparse.csr_array((np.ones(len(links[0])), links), (domain.questions, domain.skills))


def transition_counts(domain: Domain, answers: Answers, *, both_correct: bool = False) -> Floats:
    """[i, j]: how often a student's answer on skill i is followed at once by one on skill j."""
    follows = answers.student[1:] == answers.student[:-1]
    if both_correct:
        follows &= (answers.correct[1:] == 1) & (answers.correct[:-1] == 1)
    skills = skill_matrix(domain)
    before, after = skills[answers.question[:-1][follows]], skills[answers.question[1:][follows]]
    return (before.T @ after).toarray()


def row_normalised(counts: Floats) -> Floats:
    """Each row's share among the other skills; a row with no counts stays 0."""
    others = counts * (1 - np.eye(len(counts)))
    return others / np.maximum(others.sum(1, keepdims=True), 1)
