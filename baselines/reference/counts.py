"""The base of the logistic regressions on a student's earlier right and wrong answers."""

from abc import abstractmethod

import numpy as np
from scipy import sparse
from scipy.special import expit

from baselines.reference.penalised import Blocks, PenalisedLogistic, Stds
from edugraph_core.data import Answers, Domain, Floats, Ids, Queries, positions
from edugraph_core.linear.matrices import sparse_matrix
from edugraph_core.protocol import Validate, Weights
from edugraph_core.rates import fitted_shift
from edugraph_core.sequences.history import Earlier

OVERALL, QUESTION, SKILL = range(3)
ALL = slice(None)
Topics = tuple[Ids | slice, Ids | int]
"""Some rows, and the topic that each counts toward."""


class Counts:
    """Right and wrong answers before each of `asked`, or before each answer itself.

    `most` is [2, kinds]: the most answers of a kind that a training student has, and the usual
    number. Right and wrong shrink in proportion to the first. In a history that is longer than any
    in training they shrink as it does, but not below the second.
    """

    def __init__(
        self, domain: Domain, answers: Answers, most: Floats, asked: Queries | None = None
    ) -> None:
        self.domain, self.answers, self.most, self.is_own = domain, answers, most, asked is None
        self.asked = asked or Queries.of(answers)
        self.question = self.asked.question
        self.link_question, self.link_skill = domain.skills_of(self.question)
        self.place = positions(answers.student)
        self.outcomes = np.stack([answers.correct, 1 - answers.correct], axis=1)

    def _among(
        self, kind: int, given: Topics, wanted: Topics, skipped: Ids | None = None
    ) -> Floats:
        """Over the student's answers on the same topic, without their first `skipped` of all."""
        (row, topic), (query, wanted_topic) = given, wanted
        topics = max(self.domain.questions, self.domain.skills)
        group, outcomes = self.answers.student[row] * topics + topic, self.outcomes[row]
        student, seen = self.asked.student[query] * topics + wanted_topic, self.asked.seen[query]
        counts = Earlier(group, self.place[row], None if self.is_own else (student, seen)).sums(
            outcomes
        )
        if skipped is not None:
            older = student, np.minimum(skipped[query], seen)
            counts -= Earlier(group, self.place[row], older).sums(outcomes)
        total, (most, usual) = counts[:, 0] + counts[:, 1], self.most[:, kind]
        too_long = (seen / self.most[0, OVERALL]).clip(min=1)
        counts /= (total / (total / too_long).clip(usual, most)).clip(min=1)[:, None]
        return counts

    def overall(self) -> Floats:
        """[questions, 2]."""
        return self._among(OVERALL, (ALL, 0), (ALL, 0))

    def on_question(self) -> Floats:
        """[questions, 2]."""
        return self._among(QUESTION, (ALL, self.answers.question), (ALL, self.question))

    def on_skill(self, skipped: Ids | None = None) -> Floats:
        """[links, 2]: a link is one skill of one question."""
        links = self.domain.skills_of(self.answers.question)
        return self._among(SKILL, links, (self.link_question, self.link_skill), skipped)

    def by_skill(self, of_links: Floats, *, mean: bool = False) -> list[sparse.csr_array]:
        """Each column of `of_links` as [questions, skills]; with `mean`, shared among them."""
        links, shape = (
            (self.link_question, self.link_skill),
            (len(self.question), self.domain.skills),
        )
        if mean:
            of_links /= np.bincount(self.link_question)[self.link_question, None]
        return [sparse_matrix(x, *links, shape) for x in of_links.T]


class CountsLogistic(PenalisedLogistic):
    """Its terms grow without end, so it takes no count as higher than any that it trained on.

    Nor can they single out a student's first answer, which gets an intercept of its own afterwards.
    """

    def __init__(self, config: Stds, domain: Domain, train: Answers) -> None:
        super().__init__(config, domain, train)
        groups = (
            train.student,
            train.student * domain.questions + train.question,
            domain.cells_of(train)[1],
        )
        sizes = [np.unique_counts(group).counts for group in groups]
        self.most = np.array([[each.max(), each.mean()] for each in sizes]).T.copy()
        self.first = np.zeros(1)

    @abstractmethod
    def blocks(self, counts: Counts) -> Blocks:
        """The features of the questions that `counts` is about."""

    def features(self, answers: Answers) -> Blocks:
        return self.blocks(Counts(self.domain, answers, self.most))

    def fit(self, validate: Validate, device: str) -> None:
        super().fit(validate, device)
        first = self.train[positions(self.train.student) == 0]
        self.first = np.array([fitted_shift(self.logits(self.features(first)), first.correct)])

    def predict(self, answers: Answers) -> Floats:
        is_first = positions(answers.student) == 0
        return expit(self.logits(self.features(answers)) + self.first * is_first)

    def predict_ahead(self, history: Answers, asked: Queries) -> Floats:
        blocks = self.blocks(Counts(self.domain, history, self.most, asked))
        return expit(self.logits(blocks) + self.first * (asked.seen == 0))

    def weights(self) -> Weights:
        return super().weights() | {"most": self.most, "first": self.first}

    def load(self, weights: Weights) -> None:
        weights = dict(weights)
        self.most, self.first = weights.pop("most", self.most), weights.pop("first", self.first)
        super().load(weights)
