"""The questions and skills that a model knows, by the user's names."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
import pandas as pd

from benchmark.data.log import UNTAGGED, AnswerLog
from benchmark.messages import UserError
from edugraph_core.data import Domain


@dataclass(frozen=True)
class Vocabulary:
    questions: list[str]
    skills: list[str]
    question_skills: list[list[int]]
    ordered: bool

    @classmethod
    def of(cls, log: AnswerLog) -> "Vocabulary":
        links = np.split(log.domain.link_skill, log.domain.link_start[1:-1])
        own = [skills.tolist() for skills in links]
        return cls(log.question_ids, log.skill_names, own, log.domain.ordered)

    @cached_property
    def number(self) -> dict[str, int]:
        return {question: number for number, question in enumerate(self.questions)}

    @cached_property
    def domain(self) -> Domain:
        """It has no students."""
        question = np.repeat(np.arange(len(self.questions)), list(map(len, self.question_skills)))
        skill = np.fromiter(chain.from_iterable(self.question_skills), np.int64)
        return Domain(0, len(self.questions), len(self.skills), question, skill, self.ordered)

    def extended(
        self, questions: Iterable[str], links: pd.DataFrame | None, *, known_too: bool = False
    ) -> "Vocabulary":
        """With any of `questions` that are new, and their skills, after its own.

        With `known_too`, its own questions gain any further skills that `links` gives them.
        """
        new: dict[str, set[int]] = {q: set() for q in questions if q not in self.number}
        own = dict(zip(self.questions, map(set, self.question_skills), strict=True)) | new
        skills = list(self.skills)
        number = {name.lower(): k for k, name in enumerate(skills)}

        def link(question: str, skill: str) -> None:
            if skill.lower() not in number:
                number[skill.lower()] = len(skills)
                skills.append(skill)
            own[question].add(number[skill.lower()])

        if links is not None:
            taken = links["question"].isin(own if known_too else new) & (links["skill"] != UNTAGGED)
            for question, skill in links[taken].drop_duplicates().to_numpy():
                link(question, skill)
        for question in (question for question, found in new.items() if not found):
            link(question, UNTAGGED)
        return Vocabulary([*own], skills, [*map(sorted, own.values())], self.ordered)

    def links(self, first: int = 0) -> pd.DataFrame:
        """A row for each skill of each question, from the one with this number on."""
        own = zip(self.questions[first:], self.question_skills[first:], strict=True)
        rows = [(question, self.skills[k]) for question, skills in own for k in skills]
        return pd.DataFrame(rows, columns=["question", "skill"])

    def require_same_skills(self, links: pd.DataFrame) -> None:
        given = links[links["skill"] != UNTAGGED].astype(str).groupby("question")["skill"].agg(list)
        for question, now in given[given.index.isin(self.questions)].items():
            before = [self.skills[k] for k in self.question_skills[self.number[question]]]
            if {name.lower() for name in now} != {name.lower() for name in before}:
                raise UserError(
                    f"--skills gives {question} the skills {', '.join(now)}, and the saved model "
                    f"has {', '.join(before)}; leave out --skills or, if it is another question, "
                    "give diagnose --new-questions"
                )
