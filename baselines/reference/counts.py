"""The base of the logistic regressions on a student's earlier right and wrong answers."""

from abc import abstractmethod

import numpy as np
from scipy import sparse
from scipy.special import expit

from baselines.reference.penalised import Blocks, PenalisedLogistic
from edugraph_core.data import Answers, Domain, Floats, Ids, Queries, positions
from edugraph_core.linear.matrices import sparse_matrix
from edugraph_core.sequences.history import Earlier


class Counts:
    """Right and wrong answers so far: before each answer itself, or before each of `asked`."""

    def __init__(self, domain: Domain, answers: Answers, asked: Queries | None) -> None:
        self.domain, self.answers, self.asked = domain, answers, asked
        self.question = (answers if asked is None else asked).question
        self.link_question, self.link_skill = domain.skills_of(self.question)
        self.place = positions(answers.student)
        self.outcomes = np.stack([answers.correct, 1 - answers.correct], axis=1)

    def _among(
        self, row: Ids | slice, topic: Ids | int, wanted: tuple[Ids | slice, Ids | int], topics: int
    ) -> Floats:
        """Over the student's answers on the same topic. `row` and `topic` describe the answers, and
        `wanted` the questions asked."""
        at = None
        if self.asked is not None:
            some = self.asked.take(wanted[0])
            at = some.student * topics + wanted[1], some.seen
        group = self.answers.student[row] * topics + topic
        return Earlier(group, self.place[row], at).sums(self.outcomes[row])

    def overall(self) -> Floats:
        """[questions, 2]."""
        return self._among(slice(None), 0, (slice(None), 0), 1)

    def on_question(self) -> Floats:
        """[questions, 2]."""
        wanted = slice(None), self.question
        return self._among(slice(None), self.answers.question, wanted, self.domain.questions)

    def on_skill(self) -> Floats:
        """[links, 2]: a link is one skill of one question."""
        links = self.domain.skills_of(self.answers.question)
        return self._among(*links, (self.link_question, self.link_skill), self.domain.skills)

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
    @abstractmethod
    def blocks(self, counts: Counts) -> Blocks:
        """The features of the questions that `counts` is about."""

    def features(self, answers: Answers) -> Blocks:
        return self.blocks(Counts(self.domain, answers, None))

    def predict_ahead(self, history: Answers, asked: Queries) -> Floats:
        return expit(self.logits(self.blocks(Counts(self.domain, history, asked))))
