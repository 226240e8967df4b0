"""Bayesian knowledge tracing (Corbett and Anderson 1995)."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from typing import ClassVar

import numpy as np

from baselines.tracing.bkt_em import MOST_NOISE, expected_counts, known_after
from edugraph_core.axes import SKILLS, Axes
from edugraph_core.data import Answers, Domain, Floats, Ids, Mask, Queries, positions
from edugraph_core.losses import log_loss
from edugraph_core.protocol import Model, SearchSpace, Start, Validate, Weights, require
from edugraph_core.sequences.history import Earlier

NAMES = "prior", "learn", "forget", "guess", "slip"
TYPICAL = np.array([0.5, 0.1, 0.02, 0.25, 0.1])
"""Each estimate counts one more opportunity at this rate, so none is 0 or 1, and a skill without
answers gets these."""


@dataclass(frozen=True, kw_only=True)
class BKTConfig:
    forgets: bool = False
    starts: int = 8
    iterations: int = 100
    tolerance: float = 1e-3
    """EM ends once no parameter of any start moves by more."""

    def __post_init__(self) -> None:
        require(min(self.starts, self.iterations) > 0, "starts and iterations must be above 0")


class BKT(Model):
    """p = known (1 - slip) + (1 - known) guess on a skill. Several skills give the mean."""

    Config = BKTConfig
    axes: ClassVar[Axes] = {"parameters": (SKILLS, None)}
    search_space: ClassVar[SearchSpace] = {"starts": (4, 8, 16)}

    def __init__(self, config: BKTConfig, domain: Domain, train: Answers) -> None:
        self.config, self.domain, self.train = config, domain, train
        self.typical = TYPICAL * [1, 1, config.forgets, 1, 1]
        self.parameters = np.tile(self.typical, (domain.skills, 1))
        """[skills, 5]."""

    def fit(self, validate: Validate, device: str) -> None:
        self.fit_skills(np.ones(self.domain.skills, bool))
        validate(log_loss(self.train.correct, self.predict(self.train)))

    def refit(self, start: Start) -> Weights:
        """Skills are independent, so only those with fresh answers are fitted again."""
        skill = self.domain.skills_of(self.train.question[start.fresh])[1]
        self.parameters = start.state["parameters"].copy()
        self.fit_skills(
            start.free["parameters"][:, 0] & np.isin(np.arange(self.domain.skills), skill)
        )
        return self.state()

    def fit_skills(self, chosen: Mask) -> None:
        row, skill = self.domain.skills_of(self.train.question)
        order = np.argsort(skill, kind="stable")
        row, edges = row[order], np.searchsorted(skill[order], np.arange(self.domain.skills + 1))
        self.converged = True
        for k, (first, end) in enumerate(pairwise(edges)):
            if chosen[k] and end > first:
                self.parameters[k], converged = self.fit_skill(self.train[row[first:end]])
                self.converged &= converged

    def fit_skill(self, answers: Answers) -> tuple[Floats, bool]:
        """The likeliest of EM's starts, and whether it converged. Equal chains are taken once."""
        text, cuts = answers.correct.astype(np.uint8).tobytes(), _starts(answers.student).tolist()
        chains = Counter(text[first:end] for first, end in pairwise(cuts))
        correct = np.frombuffer(b"".join(chains), np.uint8).astype(float)
        start, copies = np.cumsum([0, *map(len, chains)]), np.array([*chains.values()], float)
        draws = np.random.default_rng(0).random((5, self.config.starts))
        typical = self.typical[:, None]
        found = typical * (0.1 + 1.8 * draws)
        for _ in range(self.config.iterations):
            events, chances = expected_counts(start, correct, copies, found)
            before, found = found, (events + typical) / (chances + 1)
            found[3:] = found[3:].clip(max=MOST_NOISE)
            settled = np.abs(found - before).max(0) <= self.config.tolerance
            if settled.all():
                break

        def loss(parameters: Floats) -> float:
            known = np.roll(known_after(start, correct, np.tile(parameters, (len(chains), 1))), 1)
            known[start[:-1]] = parameters[0]
            chance = _chance(known, parameters)
            return -np.log(np.where(correct, chance, 1 - chance)) @ copies.repeat(np.diff(start))

        best = np.argmin([loss(parameters) for parameters in found.T])
        return found[:, best], bool(settled[best])

    def predict(self, answers: Answers) -> Floats:
        return self.predict_ahead(answers, Queries.of(answers))

    def predict_ahead(self, history: Answers, asked: Queries) -> Floats:
        owner, skill = self.domain.skills_of(asked.question)
        known = self.known(history, asked.student[owner], asked.seen[owner], skill)
        return self._chances(known, owner, skill)

    def known(self, history: Answers, student: Ids, seen: Ids, skill: Ids) -> Floats:
        """The chance that each student knows a skill, after `seen` of their answers."""
        skills, (row, cell) = self.domain.skills, self.domain.cells_of(history)
        earlier = Earlier(cell, positions(history.student)[row], (student * skills + skill, seen))
        cell, correct = cell[earlier.order], history.correct[row[earlier.order]]
        start = _starts(cell)
        after = known_after(start, correct, self.parameters[cell[start[:-1]] % skills])
        prior = self.parameters[skill, 0]
        return np.where(earlier.end > earlier.start, np.append(0, after)[earlier.end], prior)

    def remember(self, memory: dict[int, float] | None, answers: Answers) -> dict[int, float]:
        """The chance that each skill with answers is known."""
        memory, (row, skill) = memory or {}, self.domain.skills_of(answers.question)
        order = np.argsort(skill, kind="stable")
        start = _starts(skill[order])
        skills = skill[order][start[:-1]]
        parameters = self.parameters[skills]
        parameters[:, 0] = self._recalled(memory, skills)
        after = known_after(start, answers.correct[row[order]], parameters)
        memory.update(zip(skills.tolist(), after[start[1:] - 1], strict=True))
        return memory

    def predict_from(self, memory: dict[int, float], asked: Queries) -> Floats:
        owner, skill = self.domain.skills_of(asked.question)
        return self._chances(self._recalled(memory, skill), owner, skill)

    def _recalled(self, memory: dict[int, float], skill: Ids) -> Floats:
        return np.array([memory.get(k, self.parameters[k, 0]) for k in skill.tolist()])

    def _chances(self, known: Floats, owner: Ids, skill: Ids) -> Floats:
        return np.bincount(owner, _chance(known, self.parameters[skill].T)) / np.bincount(owner)

    def skill_parameters(self) -> dict[str, Floats]:
        return dict(zip(NAMES, self.parameters.T, strict=True))

    def weights(self) -> Weights:
        return {"parameters": self.parameters}

    def load(self, weights: Weights) -> None:
        self.parameters = weights["parameters"]


def _starts(group: Ids) -> Ids:
    return np.append(np.flatnonzero(positions(group) == 0), len(group))


def _chance(known: Floats, parameters: Floats) -> Floats:
    guess, slip = parameters[3:]
    return known * (1 - slip) + (1 - known) * guess
