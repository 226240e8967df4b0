"""What GCKT+ knows before an answer: context, which no earlier outcome reaches, and evidence,
which only rises when one turns from wrong to right."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from edugraph_core.data import Answers, Domain, Floats, Ids, Mask, Queries, positions
from edugraph_core.protocol import Weights
from edugraph_core.sequences.clock import BREAK, Clock, last_seen
from edugraph_core.sequences.tallies import Running, Topics, tallies
from gckt.peers import QUESTION, Peers, Usual, described

DECAYS = np.array([0, 0.6, 0.9, 0.98, 1, 0, 0.9])
"""For each later answer on the topic: five for residuals, and two for delays."""
PRIOR_WEIGHTS = np.array([0.5, 1, 2, 2, 2, 1, 1])
SCALES = np.array([3, 3, 3, 3, 3, 1, 1])
VALUES, WEIGHTS = slice(0, 7), slice(7, 14)
ANY, COUNT = 7, 11
RIGHT, TIMES, STEP, TIME, SLOWNESS, WRONG_RUN = range(14, 20)
KEPT = np.concatenate([DECAYS, DECAYS, [1, 1, 0, 0, 0, 1]])
"""The columns of a tally. `TIMES` is a sum, and the next three are the last answer's."""

OF_QUESTION, OF_TOPIC, RISING_OF_TOPIC = 12, 9, 7
CONTEXT, EVIDENCE = OF_QUESTION + 3 * OF_TOPIC, 1 + 3 * RISING_OF_TOPIC
OWN = 4
"""The number of columns of each kind."""


class Before(NamedTuple):
    """Some questions, as they are about to be answered."""

    columns: Floats
    """[questions, context + evidence]. The first is the question's easiness."""
    wrong_run: Floats
    """The most wrong answers in a row with which the history ends on any of its skills."""


class Answered(NamedTuple):
    """Some answers, as later predictions may read them."""

    own: Floats
    """[answers, 4]: easiness, delay, slowness and the pause before it, but not the outcome."""
    kept: Floats
    added: Floats
    """[answers, columns of a tally]."""


class Position(NamedTuple):
    """Where in their histories some questions are asked."""

    seen: Ids
    now: Floats
    previous: Ids
    was_right: Floats


def columns_in_use(*, pairs: bool, tallies: bool) -> Mask:
    of_question = [True] * 5 + [pairs] * (OF_QUESTION - 5)
    return np.array([*of_question, *[tallies] * 3 * (OF_TOPIC + RISING_OF_TOPIC), pairs])


class Features:
    def __init__(
        self, domain: Domain, train: Answers, counted: Weights, peers: Peers, *, timestamps: bool
    ) -> None:
        self.domain, self.counted, self.peers = domain, counted, peers
        pauses = np.diff(train.timestamp)[np.diff(train.student) == 0]
        pauses = pauses[pauses > 0]
        pace = min(np.median(pauses), BREAK) if len(pauses) and timestamps else 0
        counted["pace"] = np.array([pace], float)
        """What an unknown pause counts as. With 0, the model has no sense of time."""

    def clock(self, answers: Answers, before: Clock | None = None) -> Clock:
        if pace := self.counted["pace"].item():
            return Clock.of(answers, pace, before)
        return Clock(np.zeros(len(answers)), np.full(len(answers), np.nan))

    def usual(self, topics: Topics) -> Usual:
        return self.peers.usual(topics, self.peers.sums(4 * topics.question))

    def answered(
        self, answers: Answers, usual: Usual, step: Ids, elapsed: Floats, pause: Floats
    ) -> Answered:
        right, slowness = answers.correct, self.peers.slowness(answers)
        residual, delay = right - expit(usual.easiness), slowness - usual.slowness
        added = np.ones((len(answers), len(KEPT)))
        added[:, :5], added[:, 5:7] = residual[:, None], delay[:, None]
        added[:, RIGHT:] = np.array([right, elapsed, step, elapsed, slowness, 1 - right]).T
        kept = KEPT[None].repeat(len(answers), 0)
        kept[:, WRONG_RUN] = 1 - right
        own = np.array([usual.easiness, delay, slowness, np.log1p(pause) / 3]).T
        return Answered(own, kept, added)

    def before(self, topics: Topics, at: Position, sums: Floats, tally: Floats) -> Before:
        """From the peers' `sums` for each question, and the student's `tally` for each topic."""
        usual = self.peers.usual(topics, sums[:, QUESTION])
        of_question, after_previous = described(usual, sums, at.was_right)
        tally = tally.T
        means = SCALES[:, None] * tally[VALUES] / (tally[WEIGHTS] + PRIOR_WEIGHTS[:, None])
        count, right, now = tally[COUNT], tally[RIGHT], at.now[topics.owner]
        steps = at.seen[topics.owner] - tally[STEP]
        since = np.array([steps, now - tally[TIME], now - tally[TIMES] / np.maximum(count, 1)])
        since = tally[ANY] * np.log1p(np.maximum(since, 0)) / [[2], [4], [8]]
        counts = np.log1p([count, right, count - right]) / [[2], [2], [-2]]
        plain = tally[ANY], 1 / (1 + count), tally[SLOWNESS]
        of_topics = np.concatenate([counts[:1], plain, since, means[5:], means[:5], counts[1:]])
        of_topics = topics.by_question(of_topics.T).reshape(topics.count, 3, -1)
        columns = (
            np.array(of_question).T,
            of_topics[..., :OF_TOPIC].reshape(topics.count, -1),
            of_topics[..., OF_TOPIC:].reshape(topics.count, -1),
            after_previous[:, None],
        )
        runs = topics.over_skills(tally[WRONG_RUN, 2 * topics.count :], np.maximum)
        return Before(np.concatenate(columns, axis=1), runs)

    def at_the_start(self, question: Ids) -> Before:
        """For a student without answers."""
        topics, zeros = Topics(self.domain, question), np.zeros(len(question))
        at = Position(0 * question, zeros, 0 * question - 1, zeros)
        sums = self.peers.sums(self.peers.keys(at.previous, question))
        return self.before(topics, at, sums, np.zeros((len(topics.owner), len(KEPT))))

    def of_histories(
        self, history: Answers, asked: Queries | None, others: Floats | None = None
    ) -> tuple[Floats, Before]:
        """Each answer's own columns, and what is known before `asked` or before each answer.

        In training, `others` are the peers' sums for each answer.
        """
        topics, clock = Topics(self.domain, history.question), self.clock(history)
        step = positions(history.student)
        usual = self.usual(topics) if others is None else self.peers.usual(topics, others[:, 0])
        pause = np.diff(clock.elapsed, prepend=0) * (step > 0)
        own, kept, added = self.answered(history, usual, step, clock.elapsed, pause)
        tally = tallies(self.domain, history, kept, added, asked)
        topics = topics if asked is None else Topics(self.domain, asked.question)
        asked = asked or Queries.of(history)
        last = last_seen(history, asked)
        previous = np.append(history.question, -1)[last], np.append(history.correct, 0)[last]
        at = Position(asked.seen, clock.at(last, asked.timestamp), *previous)
        if others is None:
            others = self.peers.sums(self.peers.keys(at.previous, asked.question))
        return own, self.before(topics, at, others, tally)


class Progress:
    """One student's tallies and clock, kept up as their answers arrive."""

    def __init__(self) -> None:
        self.tallies, self.seen = Running(len(KEPT)), 0
        self.clock: Clock | None = None

    def add(self, features: Features, answers: Answers, topics: Topics) -> Floats:
        """It returns the answers' own columns."""
        clock, step = features.clock(answers, self.clock), self.seen + np.arange(len(answers))
        earlier = np.concatenate([(self.clock or clock).elapsed[:1], clock.elapsed[:-1]])
        own, kept, added = features.answered(
            answers, features.usual(topics), step, clock.elapsed, clock.elapsed - earlier
        )
        self.tallies.add(topics.number, topics.owner, kept, added)
        self.clock = Clock(clock.elapsed[-1:].copy(), clock.latest[-1:].copy())
        self.seen += len(answers)
        self.last = answers.question[-1], answers.correct[-1]
        return own

    def before(self, features: Features, asked: Queries, topics: Topics) -> Before:
        assert self.clock
        first = np.zeros(topics.count, np.int64)
        now = self.clock.at(first, asked.timestamp)
        at = Position(first + self.seen, now, first + self.last[0], first + self.last[1])
        sums = features.peers.sums(features.peers.keys(at.previous, asked.question))
        return features.before(topics, at, sums, self.tallies[topics.number])
