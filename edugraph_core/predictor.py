"""A prediction from nothing but a model's state and a student's history."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from edugraph_core.axes import Axes, Fill, content_axes, extended, marked
from edugraph_core.data import Answers, Domain, Floats, Ids, Mask, Queries, pieces, stand_in
from edugraph_core.protocol import PRIOR, Model, Start, Weights
from edugraph_core.seeding import built
from edugraph_core.skill_graphs import skill_matrix

ASKED_AT_ONCE = 200_000
ANSWERS_AT_ONCE = 200_000
EFFORT = 0.25
"""An update visits this share of the answers that the last stage of a new fit would."""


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
        return self._restored(stand_in(self.domain, 1), 1)

    @property
    def remembers(self) -> bool:
        """A subclass may predict otherwise than its base, so it must declare `remember` itself."""
        return "remember" in vars(self.kind)

    def _restored(self, history: Answers, students: int) -> Model:
        model = built(self.kind, self.config, replace(self.domain, students=students), history)
        model.resume(self.state)
        return model

    def given(self, history: Answers, students: int) -> Model:
        """A diagnosis model whose students are those of `history`."""
        if quick := self.model.given(history, students):
            return quick
        filler = stand_in(self.domain, 1)
        filler = replace(filler, student=filler.student + students)
        return self._restored(Answers.joined([history, filler]), students + 1)

    def extended(self, domain: Domain) -> "Predictor":
        """On a domain with further questions and skills after its own, taken as typical ones."""
        return self._extended(domain, self.axes)

    @cached_property
    def axes(self) -> Axes:
        """Shapes do not show how an axis with several entries an item is laid out. The right
        layout is the one under which new items leave the predictions for the others alone.
        """
        if self.kind.axes is not None:
            return self.kind.axes
        found = content_axes(
            lambda *on: built(self.kind, self.config, *on).sample_state(), self.domain
        )
        if all(axis.each == 1 for own in found.values() for axis in own if axis):
            return found
        in_blocks = {
            name: tuple(axis and axis._replace(in_blocks=True) for axis in own)
            for name, own in found.items()
        }
        larger = self.domain.with_question([self.domain.skills])
        history = stand_in(self.domain, 4)
        trial = history, Queries(history.student, np.full(len(history), 2), history.question)
        before = self(*trial)
        return min(
            (found, in_blocks),
            key=lambda axes: np.abs(self._extended(larger, axes)(*trial) - before).max(),
        )

    def _constants(self, domain: Domain) -> Weights:
        blank = built(self.kind, self.config, replace(domain, students=1), stand_in(domain, 1))
        return blank.constants()

    @cached_property
    def _from_domain_alone(self) -> set[str]:
        """The arrays, such as a Q-matrix, that come out the same on made-up rows."""
        constants = self._constants(self.domain).items()
        return {name for name, x in constants if np.array_equal(x, self.state.get(name, ()))}

    def start(self, domain: Domain, rows: Answers, fresh: Mask, learned: Ids) -> Start:
        """To go on with `rows` on a larger domain, having `learned` so many answers a question.

        A question's or a skill's own parameters are free if `rows` have as many answers to it as it
        has learned, and all the others if they have as many in all.
        """
        state = self.extended(domain).state
        spare = np.bincount(rows.question, minlength=domain.questions)
        spare[: len(learned)] -= learned
        is_free = {
            "questions": spare >= 0,
            "skills": (spare @ skill_matrix(domain) >= 0)
            | (np.arange(domain.skills) >= self.domain.skills),
            "links": spare[domain.link_question] >= 0,
        }
        shared = np.array(len(rows) >= learned.sum())
        free = {
            name: marked(self.axes[name], is_free) if name in self.axes else shared
            for name in state
        }
        return Start(state, free, fresh, min(1, EFFORT * max(1, learned.sum() / len(rows))))

    def _extended(self, domain: Domain, axes: Axes) -> "Predictor":
        constants, state = self._constants(domain), dict(self.state)
        for name in axes.keys() & state.keys():
            array = state[name]
            if name in self._from_domain_alone:
                state[name] = constants[name]
                continue
            is_zero = self.kind.zero_is_typical or name in constants or name.startswith(PRIOR)
            fill: Fill = "constant" if is_zero else "mean"
            state[name] = extended(array, axes[name], self.domain, domain, fill)
        return replace(self, domain=domain, state=state)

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
