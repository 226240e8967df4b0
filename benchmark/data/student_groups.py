"""Students who can be compared: those whom shared questions link."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from benchmark.data.log import AnswerLog
from edugraph_core.data import Ids


def student_groups(log: AnswerLog) -> Ids:
    """[students]: each one's group, from 0 for the largest. No two groups share a question."""
    students, answers = log.domain.students, log.answers
    nodes = students + log.domain.questions
    starts = np.searchsorted(answers.student, np.arange(nodes + 1))
    graph = sparse.csr_array((np.ones(len(log)), students + answers.question, starts), (nodes,) * 2)
    group = connected_components(graph, directed=False)[1][:students]
    return np.argsort(np.argsort(-np.bincount(group), kind="stable"))[group]


def group_notes(log: AnswerLog) -> list[str]:
    group = student_groups(log)
    if not group.any():
        return []
    first, other = (log.student_ids[(group == number).argmax()] for number in (0, 1))
    return [
        f"the students fall into {group.max() + 1:,} groups that share no question, so levels "
        f"cannot be compared from one group to another, as between {first} and {other}"
    ]
