"""What GCKT+ knows of an answer: before it is given, and afterwards."""

import numpy as np
from scipy.special import expit

from edugraph_core.data import Answers, Domain, Floats, Ids
from edugraph_core.effects import Effects, question_effects
from edugraph_core.history import earlier_sums
from edugraph_core.skill_graphs import skill_matrix
from edugraph_core.steps import Steps
from gckt.time_weight import TimeWeight

QUESTION = 3
OUTCOME = 7
TALLY = 6
"""The number of columns that each kind of feature has."""


class Features:
    """Describes answers by how they compare with the training answers to the same question."""

    def __init__(
        self, domain: Domain, train: Answers, question_std: float, difficulty: bool, times: bool
    ) -> None:
        self.domain, self.difficulty = domain, difficulty
        self.time_weight = TimeWeight(train.seconds, "log" if times else "none")
        self.mean_weight = self.time_weight(train.seconds).mean()
        self.effects = (
            question_effects(domain, train, train.correct, question_std, binary=True),
            question_effects(domain, train, self.slowness(train), 0.6, binary=False),
        )
        skills = skill_matrix(domain)
        self.of_skills = [e.overall + skills @ e.skill / skills.sum(1) for e in self.effects]
        self.answers = np.bincount(train.question, minlength=domain.questions)

    def slowness(self, answers: Answers) -> Floats:
        """Log response time, centred, with a deviation near 1."""
        return 5 * (self.time_weight(answers.seconds) - self.mean_weight)

    def question(self, steps: Steps, training: bool) -> Floats:
        """The question's ease, its usual slowness, and how unsure those are."""
        question = steps.answers.question

        def own(effects: Effects) -> Floats:
            return (
                effects.question_without_student[steps.row]
                if training
                else effects.question[question]
            )

        ease, slowness = (
            base[question] + own(effects) * self.difficulty
            for base, effects in zip(self.of_skills, self.effects, strict=True)
        )
        return np.column_stack([ease, slowness, 1 / (self.answers[question] + 1 - training)])

    def outcome(self, steps: Steps, question: Floats) -> Floats:
        """How the answer went. Only later answers' predictions may read this."""
        right, slowness = steps.answers.correct, self.slowness(steps.answers)
        surprise, delay = right - expit(question[:, 0]), slowness - question[:, 1]
        return np.column_stack(
            [
                2 * surprise,
                delay * right,
                delay * (1 - right),
                2 * right - 1,
                slowness,
                question[:, :2],
            ]
        )

    def past(self, steps: Steps, outcome: Floats) -> tuple[Floats, Floats]:
        """Tallies of earlier answers: overall and on the question, then for each link on its skill.

        A link also gets the outcome of the last answer on its skill.
        """
        right = steps.answers.correct
        sent = np.column_stack([right, 1 - right, outcome[:, :3]])
        same_question = steps.history * self.domain.questions + steps.answers.question
        cell = steps.link_history * self.domain.skills + steps.link_skill
        return (
            np.hstack([_tally(steps.history, sent), _tally(same_question, sent)]),
            np.hstack(
                [_tally(cell, sent[steps.link_answer]), _latest(cell, outcome[steps.link_answer])]
            ),
        )


def _tally(group: Ids, sent: Floats) -> Floats:
    sums = earlier_sums(group, sent)
    count = sums[:, :1] + sums[:, 1:2]
    return np.hstack([np.log1p(sums[:, :2]) - 1, 2 * sums[:, 2:] / (count + 2), count == 0])


def _latest(group: Ids, values: Floats) -> Floats:
    """The previous row of the same group, or zeros."""
    order = np.argsort(group, kind="stable")
    follows = np.diff(group[order]) == 0
    latest = np.zeros_like(values)
    latest[order[1:][follows]] = values[order[:-1][follows]]
    return latest
