"""The base of the logistic regressions on a student's earlier right and wrong answers."""

from abc import abstractmethod

import numpy as np
from scipy import sparse
from scipy.special import expit

from baselines.reference.penalised import Blocks, PenalisedLogistic, Stds
from edugraph_core.data import Answers, Domain, Floats, Ids, Queries, positions
from edugraph_core.linear.matrices import sparse_matrix
from edugraph_core.protocol import Weights
from edugraph_core.sequences.history import Earlier

KINDS = OVERALL, QUESTION, SKILL = range(3)


class Counts:
    """Right and wrong answers before each of `asked`.

    Beyond `most` answers of a kind, both counts shrink in proportion until they add up to it.
    """

    def __init__(self, domain: Domain, answers: Answers, asked: Queries, most: Floats) -> None:
        self.domain, self.answers, self.asked, self.most = domain, answers, asked, most
        self.question = asked.question
        self.link_question, self.link_skill = domain.skills_of(self.question)
        self.place = positions(answers.student)
        self.outcomes = np.stack([answers.correct, 1 - answers.correct], axis=1)

    def _among(
        self, row: Ids | slice, topic: Ids | int, asked: Queries, wanted: Ids | int
    ) -> Floats:
        """Over the student's answers on the `wanted` topic. Each of `row` has one `topic`."""
        topics = max(self.domain.questions, self.domain.skills)
        group = self.answers.student[row] * topics + topic
        at = asked.student * topics + wanted, asked.seen
        return Earlier(group, self.place[row], at).sums(self.outcomes[row])

    def _capped(self, counts: Floats, kind: int) -> Floats:
        return counts / (counts.sum(1, keepdims=True) / self.most[kind]).clip(min=1)

    def overall(self) -> Floats:
        """[questions, 2]."""
        return self._capped(self._among(slice(None), 0, self.asked, 0), OVERALL)

    def on_question(self) -> Floats:
        """[questions, 2]."""
        counts = self._among(slice(None), self.answers.question, self.asked, self.question)
        return self._capped(counts, QUESTION)

    def on_skill(self, skipped: Ids | None = None) -> Floats:
        """[links, 2]: a link is one skill of one question. `skipped` first answers do not count."""
        links, asked = self.domain.skills_of(self.answers.question), self.asked
        asked = asked.take(self.link_question)
        counts = self._among(*links, asked, self.link_skill)
        if skipped is not None:
            older = asked._replace(seen=np.minimum(skipped[self.link_question], asked.seen))
            counts -= self._among(*links, older, self.link_skill)
        return self._capped(counts, SKILL)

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
    """Its terms grow without end, so it takes no count as higher than any that it trained on."""

    def __init__(self, config: Stds, domain: Domain, train: Answers) -> None:
        super().__init__(config, domain, train)
        groups = (
            train.student,
            train.student * domain.questions + train.question,
            domain.cells_of(train)[1],
        )
        self.most = np.array([np.unique_counts(group).counts.max() for group in groups], float)
        """For each of `KINDS`, the most answers of one training student."""

    @abstractmethod
    def blocks(self, counts: Counts) -> Blocks:
        """The features of the questions that `counts` is about."""

    def features(self, answers: Answers) -> Blocks:
        return self.blocks(Counts(self.domain, answers, Queries.of(answers), self.most))

    def predict_ahead(self, history: Answers, asked: Queries) -> Floats:
        return expit(self.logits(self.blocks(Counts(self.domain, history, asked, self.most))))

    def weights(self) -> Weights:
        return super().weights() | {"most": self.most}

    def load(self, weights: Weights) -> None:
        super().load({name: array for name, array in weights.items() if name != "most"})
        self.most = weights.get("most", self.most)
