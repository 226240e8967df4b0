"""Decayed sums over a student's earlier answers: overall, on a question and on a skill."""

import numpy as np
from numpy import ndarray

from edugraph_core.data import Answers, Domain, Floats, Ids, Queries, positions
from edugraph_core.graphs.compiled import compiled
from edugraph_core.sequences.history import chained


class Topics:
    """What some questions count toward: the whole, then the question, then each of its skills.

    A topic keeps its number when the domain gains questions or skills.
    """

    def __init__(self, domain: Domain, question: Ids) -> None:
        self.question, self.count = question, len(question)
        self.link_owner, self.link_skill = domain.skills_of(question)
        each = np.arange(self.count)
        self.owner = np.concatenate([each, each, self.link_owner])
        self.number = np.concatenate([0 * each, 1 + 2 * question, 2 + 2 * self.link_skill])

    def over_skills(self, values: Floats, combine: np.ufunc) -> Floats:
        """[links, ...] to [questions, ...]."""
        if len(values) == self.count:
            return values
        return combine.reduceat(values, self.link_owner.searchsorted(np.arange(self.count)))

    def mean_over_skills(self, values: Floats) -> Floats:
        """[links, columns] to [questions, columns]."""
        return self.over_skills(values, np.add) / np.bincount(self.link_owner)[:, None]

    def by_question(self, values: Floats) -> Floats:
        """[topics, columns] to [questions, 3 * columns], with the mean over a question's skills."""
        count = self.count
        on_skills = self.mean_over_skills(values[2 * count :])
        return np.concatenate([values[:count], values[count : 2 * count], on_skills], axis=1)


def tallies(
    domain: Domain, history: Answers, kept: Floats, added: Floats, asked: Queries | None
) -> Floats:
    """[topics of `asked`, columns]: the sums just before each query, or each answer itself.

    An answer multiplies its topics' sums by `kept`, and adds `added`: both [answers, columns].
    So keeping 1 gives a plain sum, and keeping 0 the last value.
    """
    own, size = Topics(domain, history.question), 1 + 2 * max(domain.questions, domain.skills)
    group = history.student[own.owner] * size + own.number
    at = None
    if asked is not None:
        wanted = Topics(domain, asked.question)
        at = asked.student[wanted.owner] * size + wanted.number, asked.seen[wanted.owner]
    previous, last = chained(group, positions(history.student)[own.owner], at)
    return scan(previous, own.owner, kept, added)[last]


@compiled()
def scan(previous: ndarray, row: ndarray, kept: ndarray, added: ndarray) -> ndarray:
    """sums[i] = sums[previous[i]] * kept[row[i]] + added[row[i]]. A last row of zeros is for -1."""
    sums = np.zeros((len(previous) + 1, added.shape[1]), added.dtype)
    for item, before in enumerate(previous):
        after, so_far, keep, add = sums[item], sums[before], kept[row[item]], added[row[item]]
        for column in range(len(after)):
            after[column] = so_far[column] * keep[column] + add[column]
    return sums


class Running:
    """The same sums for one student, by topic, as their answers arrive."""

    def __init__(self, columns: int) -> None:
        self.zeros, self.sums = np.zeros(columns), dict[int, Floats]()

    def add(self, topic: Ids, row: Ids, kept: Floats, added: Floats) -> None:
        for number, answer in zip(topic.tolist(), row.tolist(), strict=True):
            self.sums[number] = self.sums.get(number, self.zeros) * kept[answer] + added[answer]

    def __getitem__(self, topic: Ids) -> Floats:
        return np.array([self.sums.get(number, self.zeros) for number in topic.tolist()])
