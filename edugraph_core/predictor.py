"""A prediction from nothing but a model's state and a student's history."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from edugraph_core.data import Answers, Domain, Floats, Queries, pieces, stand_in
from edugraph_core.protocol import Model, Weights
from edugraph_core.students import quietly

ASKED_AT_ONCE = 200_000
ANSWERS_AT_ONCE = 200_000


@dataclass(frozen=True, eq=False)
class Predictor:
    """A trained model without its students. This is the one place where a model is restored."""

    kind: type[Model]
    config: Any
    domain: Domain
    state: Weights
    tracing: bool

    @cached_property
    def model(self) -> Model:
        """It knows one made-up student, as a constructor needs some rows."""
        return self._built(stand_in(self.domain, 1), 1)

    def _built(self, history: Answers, students: int) -> Model:
        with quietly():
            model = self.kind(self.config, replace(self.domain, students=students), history)
            model.resume(self.state)
        return model

    def given(self, history: Answers, students: int) -> Model:
        """A diagnosis model whose students are those of `history`."""
        if quick := self.model.given(history, students):
            return quick
        filler = stand_in(self.domain, 1)
        filler = replace(filler, student=filler.student + students)
        return self._built(Answers.joined([history, filler]), students + 1)

    def widened(self, domain: Domain) -> "Predictor":
        """On a domain with further questions and skills after its own, taken as typical ones."""
        with quietly():
            model = self.kind(self.config, replace(domain, students=1), stand_in(domain, 1))
        return replace(self, domain=domain, state=model.widened(self.state, self.domain, domain))

    def __call__(self, history: Answers, asked: Queries) -> Floats:
        """The chance of a right answer to each of `asked`."""
        chance = np.empty(len(asked.student))
        order = np.lexsort([asked.seen, asked.student])
        for first in range(0, len(order), ASKED_AT_ONCE):
            rows = order[first : first + ASKED_AT_ONCE]
            some = asked.take(rows)
            chance[rows] = (
                self.model.predict_ahead(history, some)
                if self.tracing
                else self._diagnose(history, some)
            )
        return chance

    def _diagnose(self, history: Answers, asked: Queries) -> Floats:
        """Each student, at each length of history that is asked about, counts as one student."""
        new = (np.diff(asked.student, prepend=-1) != 0) | (np.diff(asked.seen, prepend=-1) != 0)
        stage, students, seen = np.cumsum(new) - 1, asked.student[new], asked.seen[new]
        chances = []
        for some in pieces(seen + self.domain.skills // 8 + 1, ANSWERS_AT_ONCE):
            model = self.given(history.prefixes(students[some], seen[some]), some.stop - some.start)
            rows = slice(*np.searchsorted(stage, [some.start, some.stop]))
            pairs = Answers.unanswered(stage[rows] - some.start, asked.question[rows])
            chances.append(model.predict(pairs))
        return np.concatenate(chances)
