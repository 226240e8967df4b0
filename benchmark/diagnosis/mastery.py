"""Mastery and difficulty as chances, from a fitted model."""

from typing import Any

import numpy as np
from scipy.special import expit, logit

from benchmark.data.log import AnswerLog
from benchmark.diagnosis.saved import SavedModel
from edugraph_core.data import Answers, Floats, Ids

TYPICAL_QUESTIONS = 15
PAIRS_AT_MOST = 500_000
"""Difficulty is a mean over as many students as keeps the predictions under this."""


def typical_chances(model: Any, log: AnswerLog, saved: SavedModel) -> Floats:
    """[students, skills]: the chance on a typical question of each skill."""
    domain = log.domain
    if getattr(model, "inductive", False):
        alone = logit(model.mastery().astype(np.float64).clip(1e-7, 1 - 1e-7))
        return expit(alone @ _typical_mix(saved, domain.skills).T)
    students, rng = np.arange(domain.students), np.random.default_rng(0)
    of_skills = (domain.link_question[domain.link_skill == k] for k in range(domain.skills))
    asked = (rng.permutation(questions)[:TYPICAL_QUESTIONS] for questions in of_skills)
    return np.column_stack([chances(model, students, questions).mean(1) for questions in asked])


def _typical_mix(saved: SavedModel, skills: int) -> Floats:
    """[k, j]: skill j's mean share of the questions that have skill k.

    A skill that is only ever asked together with others says nothing of a question on it alone.
    """
    mix = np.zeros((skills, skills))
    for own in saved.question_skills:
        mix[np.ix_(own, own)] += 1 / len(own)
    mix += np.diag(~mix.any(1))  # a skill that is new to the model
    return mix / mix.sum(1, keepdims=True)


def chances(model: Any, students: Ids, questions: Ids) -> Floats:
    """[students, questions]: the predicted chance of each pair."""
    student, question = np.repeat(students, len(questions)), np.tile(questions, len(students))
    unknown = np.full(len(student), np.nan, np.float32)
    return model.predict(Answers(student, question, unknown, unknown)).reshape(len(students), -1)


def difficulty(model: Any, log: AnswerLog) -> Floats:
    """The share of these students who would be expected to get each question wrong."""
    domain = log.domain
    most = max(20, PAIRS_AT_MOST // domain.questions)
    students = np.sort(np.random.default_rng(0).permutation(domain.students)[:most])
    return 1 - chances(model, students, np.arange(domain.questions)).mean(0, dtype=np.float64)
