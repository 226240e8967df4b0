"""DINA and G-DINA (de la Torre 2009, 2011), by marginal maximum likelihood."""

from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar

import numpy as np
from scipy.special import comb, expit, logit

from baselines.psychometric.information import Design
from baselines.psychometric.marginal import MarginalConfig, MarginalModel
from baselines.psychometric.patterns import Counts, Tables
from edugraph_core.axes import SKILLS, Axes
from edugraph_core.data import Answers, Domain, Floats, Ids, positions
from edugraph_core.protocol import Estimate, Validate, require

MOST_SKILLS = 12
MOST_ENTRIES = 10_000_000
"""Questions times profiles."""
SMALLEST = 1e-10
MADE_UP_ANSWERS, MADE_UP_STUDENTS = 6, 30
"""The prior: answers for each chance, and students over all the profiles."""


class GDINAMML(MarginalModel):
    """Each of the 2^K yes-or-no profiles has a free share. A question has a free chance for each
    *group*: each pattern of its own skills. The values are the chances, and then the shares.

    Profiles that fall in the same group on every question form one class, and divide it equally.
    """

    axes: ClassVar[Axes] = {**MarginalModel.axes, "skills": (None, SKILLS)}

    @classmethod
    def check(cls, config: MarginalConfig, domain: Domain, answers: Answers) -> None:
        require(
            domain.skills <= MOST_SKILLS and domain.questions << domain.skills <= MOST_ENTRIES,
            f"it weighs every profile of skills, and {domain.skills:,} skills with "
            f"{domain.questions:,} questions is past its limit of {MOST_SKILLS} skills and "
            f"{MOST_ENTRIES:,} questions times profiles",
        )

    def group_of(self, pattern: Ids, skills: Ids) -> Ids:
        """From a pattern of a question's skills, as bits, and their number."""
        return pattern

    @cached_property
    def profiles(self) -> Ids:
        """[2^K, K]."""
        return np.arange(2**self.domain.skills)[:, None] >> np.arange(self.domain.skills) & 1

    @cached_property
    def classes(self) -> tuple[Ids, Ids, Ids]:
        """A question's chance in each class, a profile's class, and a chance's question."""
        domain = self.domain
        bits = np.zeros((domain.questions, domain.skills), np.int64)
        bits[domain.link_question, domain.link_skill] = 1 << positions(domain.link_question)
        group = self.group_of(bits @ self.profiles.T, np.diff(domain.link_start)[:, None])
        sizes = group.max(1) + 1
        group, of_profile = np.unique(group, axis=1, return_inverse=True)
        question = np.repeat(np.arange(domain.questions), sizes)
        return group + (np.cumsum(sizes) - sizes)[:, None], of_profile.ravel(), question

    def start(self, counts: Floats) -> Floats:
        """From 0.2 with none of a question's skills to 0.8 with all, and even shares."""
        _, of_profile, question = self.classes
        mastered, most = np.bitwise_count(positions(question)), np.log2(np.bincount(question))
        shares = np.bincount(of_profile) / len(of_profile)
        return np.append(0.2 + 0.6 * mastered / most[question], shares)

    def _split(self, values: Floats) -> list[Floats]:
        return np.split(values, [len(self.classes[2])])

    def bounded(self, values: Floats) -> Floats:
        """EM never leaves a bound, so a leap past one lands a little inside it."""
        chances, shares = self._split(np.where(values > 0, values, 1e-6))
        return np.append(np.where(chances < 1, chances, 1 - 1e-6), shares / shares.sum())

    def _by_class(self, of_wrong: Floats, of_right: Floats) -> Floats:
        """[categories, classes], from two numbers for each chance."""
        place = self.classes[0]
        return np.stack([of_wrong[place], of_right[place]], axis=1).reshape(-1, place.shape[1])

    def _by_chance(self, answers: Floats) -> list[Floats]:
        """The wrong and the right answers that fall on each chance."""
        place = self.classes[0].ravel()
        return [np.bincount(place, answers[k::2].ravel()).astype(float) for k in (0, 1)]

    def tables(self, values: Floats) -> Tables:
        chances, shares = self._split(values.clip(SMALLEST, 1 - SMALLEST))
        return Tables(self._by_class(np.log1p(-chances), np.log(chances)), np.log(shares))

    def made_up(self, mean_credit: float) -> Counts:
        """Their chances are the start's, moved to the mean. Any number of skills is as likely."""
        place, of_profile, _ = self.classes
        chances = expit(logit(self._split(self.start(np.empty(0)))[0]) + logit(mean_credit))
        each = MADE_UP_ANSWERS / np.bincount(place.ravel())
        shares = 1 / comb(self.domain.skills, self.profiles.sum(1))
        students = np.bincount(of_profile, MADE_UP_STUDENTS * shares / shares.sum())
        return Counts(self._by_class(each * (1 - chances), each * chances), students.astype(float))

    def improved(self, values: Floats, expected: Counts, tables: Tables) -> Floats:
        (wrong, right), (chances, _) = self._by_chance(expected.answers), self._split(values)
        chances = np.divide(right, wrong + right, out=chances.copy(), where=wrong + right > 1e-12)
        return np.append(chances, expected.students / expected.students.sum())

    def design(self, values: Floats, expected: Counts) -> Design:
        """Of the chances' logits."""
        (place, _, question), (chances, shares) = self.classes, self._split(values)
        moves = place[question] == np.arange(len(question))[:, None]
        free = (shares > 1e-5) & (np.arange(len(shares)) != shares.argmax())
        return Design(
            category=np.column_stack([2 * question, 2 * question + 1]),
            scores=([0, 1] - chances[:, None])[:, :, None] * moves[:, None],
            curvature=np.diag(sum(self._by_chance(expected.answers)) * chances * (1 - chances)),
            share_scores=np.flatnonzero(free)[:, None] == np.arange(len(free)),
        )

    def free_parameters(self) -> int:
        return len(self.classes[2]) + 2**self.domain.skills - 1

    def fit(self, validate: Validate, device: str) -> None:
        super().fit(validate, device)
        of_profile = self.classes[1]
        skills = [np.bincount(of_profile, has) / np.bincount(of_profile) for has in self.profiles.T]
        self.fitted["skills"] = np.column_stack(skills)

    def mastery(self) -> Floats:
        """The posterior chance of having each skill."""
        parts = [posterior @ self.fitted["skills"] for posterior in self.posteriors()]
        return np.concatenate(parts).clip(0, 1)

    reported_mastery = mastery

    def estimates(self, skill_names: Sequence[str]) -> list[Estimate]:
        """`guess` is the chance with none of the question's skills, and `slip` that of a wrong
        answer with all. In `A10`, the first of the named skills is mastered and the second is not.
        """
        question, (chances, shares) = self.classes[2], self._split(self.fitted["values"])
        errors = self.fitted["errors"][: len(chances)] * chances * (1 - chances)
        found, start = [], self.domain.link_start
        for q, group, chance, error in zip(
            question.tolist(), positions(question), chances, errors, strict=True
        ):
            skills = self.domain.link_skill[start[q] : start[q + 1]]
            if group == 0:
                found.append(Estimate(q, "guess", chance, error))
            elif group == self.group_of(np.array(2 ** len(skills) - 1), np.array(len(skills))):
                found.append(Estimate(q, "slip", 1 - chance, error))
            if name := self.name_of(group, [skill_names[k] for k in skills]):
                found.append(Estimate(q, name, chance, error))
        mastered = zip(skill_names, shares @ self.fitted["skills"], strict=True)
        return found + [Estimate(None, f"mastered {name}", share) for name, share in mastered]

    def name_of(self, group: int, skills: list[str]) -> str:
        return f"chance {'-'.join(skills)} A{f'{group:0{len(skills)}b}'[::-1]}"


class DINAMML(GDINAMML):
    """A question has two groups: those who have all its skills, and those who do not."""

    def group_of(self, pattern: Ids, skills: Ids) -> Ids:
        return (pattern == 2**skills - 1).astype(np.int64)

    def name_of(self, group: int, skills: list[str]) -> str:
        return ""
