"""The bifactor model (Gibbons and Hedeker 1992), with learning and partial credit."""

from dataclasses import fields, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
from scipy.special import expit, ndtri, xlogy

from baselines.bifactor.equating import equated
from baselines.bifactor.estimation import RATE_VARIANCE, BifactorConfig, UsualIntercepts, estimate
from baselines.bifactor.evidence import Evidence
from baselines.bifactor.posterior import Parameters, Posterior, bend, bent, damping
from baselines.bifactor.shares import Shares
from edugraph_core.axes import QUESTIONS, SKILLS, Axes
from edugraph_core.data import Answers, Domain, Floats, Ids
from edugraph_core.protocol import Estimate, LogRange, Model, SearchSpace, Start, Validate, Weights

Z = ndtri(0.95)
"""Half the width of a 90% interval, in standard deviations."""


class Bifactor(Model):
    """`posterior.py` has the equations. No parameter is a student's, and nothing is random."""

    Config = BifactorConfig
    search_space: ClassVar[SearchSpace] = {
        "intercept_std": LogRange(0.4, 2),
        "slope_std": LogRange(0.05, 0.5),
    }
    axes: ClassVar[Axes] = {
        **dict.fromkeys(("intercept", "slope", "dispersion"), (QUESTIONS,)),
        **dict.fromkeys(("loading", "spread", "class_variance"), (SKILLS,)),
    }

    def __init__(self, config: BifactorConfig, domain: Domain, train: Answers) -> None:
        self.config, self.domain, self.train = config, domain, train

    def fit(self, validate: Validate, device: str) -> None:
        self.parameters, chance, self.converged = estimate(self.evidence, self.config)
        self.trained = self.domain.questions
        """How many questions it was trained on. Any others come after them."""
        credit, chance = self.evidence.credit, chance.clip(1e-6, 1 - 1e-6)
        validate(-float(np.mean(xlogy(credit, chance) + xlogy(1 - credit, 1 - chance))))

    def refit(self, start: Start) -> Weights:
        """With fewer answers than it has learned, new questions are put on its scale."""
        if start.free["common"].all():
            return super().refit(start)
        self.load(start.state)
        self.parameters, self.trained = self.equated().parameters, self.domain.questions
        return self.weights()

    def weights(self) -> Weights:
        found = {field.name: getattr(self.parameters, field.name) for field in fields(Parameters)}
        return found | {"trained": np.array([self.trained])}

    def load(self, weights: Weights) -> None:
        """A question that it was not trained on is a usual one of its skills."""
        model = Parameters(*(weights[field.name] for field in fields(Parameters)))
        self.parameters, self.trained = model, weights["trained"].item()
        if self.trained < self.domain.questions:
            is_trained = np.arange(self.domain.questions) < self.trained
            usual = UsualIntercepts(self.domain)(model.intercept, is_trained)
            model.intercept = np.where(is_trained, model.intercept, usual)

    def given(self, history: Answers, students: int) -> Self:
        other = type(self)(self.config, replace(self.domain, students=students), history)
        other.parameters, other.trained = self.parameters, self.trained
        return other

    def equated(self) -> Self:
        """With the questions that it was not trained on estimated from its students' answers."""
        if self.train.question.max() < self.trained:
            return self
        other = self.given(self.train, self.domain.students)
        other.parameters = equated(self.parameters, self.evidence, self.trained, self.config)
        return other

    @cached_property
    def evidence(self) -> Evidence:
        return Evidence(self.domain, self.train, self.config.repeats_as_one)

    @cached_property
    def cautious(self) -> Parameters:
        """A small class leaves the spread itself in doubt. And EM on this posterior finds
        students' rates more alike than they are, so half their prior variance is added."""
        model = self.parameters
        rates = model.rate_variance + RATE_VARIANCE * (model.most_practice > 0) / 2
        return replace(model, spread=model.spread + model.common[2] / 2, rate_variance=rates)

    @cached_property
    def posterior(self) -> Posterior:
        return Posterior.settled(self.evidence, self.cautious)

    @cached_property
    def shares(self) -> Shares:
        return Shares(self.parameters, self.domain, self.trained)

    def predict(self, answers: Answers) -> Floats:
        """The expected credit after the student's last answer, from its skills' mean logit."""
        model, (row, skill) = self.cautious, self.domain.skills_of(answers.question)
        u, learning = self.posterior.now(model, answers.student[row], skill)
        ability, question = bent(u, model.skew)[0], answers.question[row]
        logit = model.intercept[question] + model.slope[question] * (ability.mean + learning.mean)
        logit *= damping(model.slope[question] ** 2 * (ability.variance + learning.variance))
        return expit(np.bincount(row, logit) / np.bincount(row))

    def mastery(self) -> Floats:
        student, skill = np.indices((self.domain.students, self.domain.skills)).reshape(2, -1)
        found = self.shares.mean(skill, *self.posterior.now(self.cautious, student, skill))
        return found.reshape(self.domain.students, -1)

    reported_mastery = mastery

    def mastery_of(self, student: Ids, skill: Ids) -> tuple[Floats, Floats, Floats]:
        """The posterior mean of each pair's mastery, and the ends of its 90% interval."""
        now = skill, *self.posterior.now(self.cautious, student, skill)
        return self.shares.mean(*now), self.shares.quantile(*now, -Z), self.shares.quantile(*now, Z)

    def class_errors(self) -> Floats:
        """[skills]: the standard error of the mean mastery of the students who answered on each.

        Their own errors average out. The error in the skill's easiness is common to all, and
        counts as far as their estimates lean on it.
        """
        student, skill, skills = self.evidence.student, self.evidence.skill, self.domain.skills
        u, learning = self.posterior.now(self.cautious, student, skill)
        middle = u.mean + self.parameters.skew * bend(u.mean) + learning.mean
        rise = self.shares.at(skill, middle + 0.5) - self.shares.at(skill, middle - 0.5)
        ability, gain = bent(u, self.parameters.skew)
        students = np.bincount(skill, minlength=skills).clip(1)
        own = np.bincount(skill, rise**2 * (ability.variance + learning.variance), skills)
        leaning = 1 - (u.variance / self.posterior.own.variance).clip(max=1)
        common = np.bincount(skill, (rise * gain) ** 2 * leaning, skills)
        return np.sqrt(own / students**2 + common / students * self.parameters.class_variance)

    def levels(self) -> tuple[Floats, Floats]:
        """[students]: the posterior mean and deviation of g.

        With one skill nothing parts g from the departure, so the level is their sum, standardised.
        """
        if self.domain.skills == 1:
            student, model = np.arange(self.domain.students), self.cautious
            u, _ = self.posterior.now(model, student, 0 * student)
            scale = model.loading**2 + model.spread
            return u.mean / np.sqrt(scale), np.sqrt(u.variance / scale)
        return self.posterior.level.mean, np.sqrt(self.posterior.level.variance)

    def estimates(self, skill_names: list[str]) -> list[Estimate]:
        model = self.parameters
        found = [
            Estimate(question, name, value)
            for name in ("slope", "intercept")
            for question, value in enumerate(getattr(model, name).tolist())
        ]
        found += [
            Estimate(None, f"{name}: {skill}", value)
            for name in ("loading", "spread")
            for skill, value in zip(skill_names, getattr(model, name).tolist(), strict=True)
        ]
        found.append(Estimate(None, "skew", model.skew.item()))
        if self.domain.ordered:
            names = "rate on a skill", "rate on anything", "retry"
            values = np.append(model.rate, model.retry).tolist()
            found += [Estimate(None, *each) for each in zip(names, values, strict=True)]
        return found
