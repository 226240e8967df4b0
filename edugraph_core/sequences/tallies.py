"""Decayed sums over a student's earlier answers: overall, on a question and on a skill."""

import numpy as np
from numpy import ndarray

from edugraph_core.data import Answers, Domain, Floats, Ids, Queries, positions
from edugraph_core.graphs.compiled import compiled
from edugraph_core.sequences.history import Earlier


class Topics:
    """What some questions count toward: the whole, then the question, then each of its skills.

    A topic keeps its number when the domain gains questions or skills.
    """

    def __init__(self, domain: Domain, question: Ids) -> None:
        self.count = len(question)
        self.link_owner, self.link_skill = domain.skills_of(question)
        each = np.arange(self.count)
        self.owner = np.concatenate([each, each, self.link_owner])
        self.number = np.concatenate([0 * each, 1 + 2 * question, 2 + 2 * self.link_skill])

    def by_question(self, values: Floats) -> Floats:
        """[topics, columns] to [questions, 3 * columns], with the mean over a question's skills."""
        count = self.count
        on_skills = values[2 * count :]
        if len(on_skills) > count:
            first = np.flatnonzero(positions(self.link_owner) == 0)
            skills = np.bincount(self.link_owner).astype(values.dtype)
            on_skills = np.add.reduceat(on_skills, first) / skills[:, None]
        return np.concatenate([values[:count], values[count : 2 * count], on_skills], axis=1)


def tallies(
    domain: Domain, history: Answers, values: Floats, decay: Floats, asked: Queries
) -> Floats:
    """[topics of `asked`, columns]: the sum of `values` [answers, columns] over earlier answers.

    Each later answer on the topic multiplies a column by its `decay`. So 1 gives a plain sum,
    and 0 the last value.
    """
    own, wanted = Topics(domain, history.question), Topics(domain, asked.question)
    size = 1 + 2 * max(domain.questions, domain.skills)
    group = history.student[own.owner] * size + own.number
    at = asked.student[wanted.owner] * size + wanted.number, asked.seen[wanted.owner]
    earlier = Earlier(group, positions(history.student)[own.owner], at)
    sums = _running(group[earlier.order], own.owner[earlier.order], values, decay)
    return sums[np.where(earlier.end > earlier.start, earlier.end, 0)]


@compiled()
def _running(group: ndarray, row: ndarray, values: ndarray, decay: ndarray) -> ndarray:
    """A row of zeros, and then the sums after each item."""
    sums = np.zeros((len(group) + 1, len(decay)))
    for item in range(len(group)):
        before = item if item and group[item] == group[item - 1] else 0
        for column in range(len(decay)):
            sums[item + 1, column] = (
                sums[before, column] * decay[column] + values[row[item], column]
            )
    return sums
