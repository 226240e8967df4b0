"""Mastery: the share of a skill's own questions that a student is expected to get right."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from edugraph_core.data import Answers, Domain, Floats, Ids, Queries, pieces
from edugraph_core.predictor import Predictor

MOST_QUESTIONS = 30
PAIRS = 3_000_000
"""Work goes in parts of this many predictions."""


def standing_for_skills(domain: Domain, difficulty: Floats) -> tuple[Ids, sparse.csr_array]:
    """Some questions, and their weights [questions, skills] in each skill's mean.

    A skill with many questions has some stand for all, evenly spread in difficulty. Questions that
    the model has not seen count only for a skill that has no others.
    """
    known = domain.link_question < len(difficulty)
    has_known = np.bincount(domain.link_skill[known], minlength=domain.skills) > 0
    used = known | ~has_known[domain.link_skill]
    question, skill = domain.link_question[used], domain.link_skill[used]
    order = np.lexsort([np.append(difficulty, 0)[question.clip(max=len(difficulty))], skill])
    counts = np.bincount(skill, minlength=domain.skills)
    taken = counts.clip(max=MOST_QUESTIONS)
    owner = np.repeat(np.arange(domain.skills), taken)
    middle = (np.arange(len(owner)) - (np.cumsum(taken) - taken)[owner] + 0.5) / taken[owner]
    place = (np.cumsum(counts) - counts)[owner] + (middle * counts[owner]).astype(np.int64)
    questions, row = np.unique(question[order][place], return_inverse=True)
    return questions, sparse.csr_array(
        (1 / taken[owner], (row, owner)), (len(questions), domain.skills)
    )


def expected_shares(
    predict: Callable[[Queries], Floats],
    domain: Domain,
    difficulty: Floats,
    student: Ids,
    seen: Ids,
) -> Floats:
    """[students, skills], each student after `seen` of their answers."""
    questions, weights = standing_for_skills(domain, difficulty)
    blocks = [np.empty((0, domain.skills))]
    for some in pieces(np.full(len(student), len(questions)), PAIRS) if len(student) else ():
        who, after = (np.repeat(column[some], len(questions)) for column in (student, seen))
        asked = Queries(who, after, np.tile(questions, some.stop - some.start))
        blocks.append(predict(asked).reshape(-1, len(questions)) @ weights)
    return np.concatenate(blocks)


def reported_mastery(predictor: Predictor, history: Answers, student: Ids, seen: Ids) -> Floats:
    """[students, skills], as the model's own `reported_mastery` has it."""
    blocks = []
    for some in pieces(seen + 1, PAIRS):
        count = some.stop - some.start
        model: Any = predictor.given(history.prefixes(student[some], seen[some]), count)
        blocks.append(model.reported_mastery()[:count].astype(np.float64))
    return np.concatenate(blocks)
