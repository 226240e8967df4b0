"""What GCKT+ knows of an answer: before it is given, and afterwards."""

from collections.abc import Callable

import numpy as np
from scipy.special import expit

from edugraph_core.data import Answers, Domain, Floats, Ids
from edugraph_core.linear.effects import question_effects
from edugraph_core.protocol import Weights
from edugraph_core.sequences.history import Earlier
from edugraph_core.sequences.steps import Places, Steps
from gckt.time_weight import time_scale, time_weight

QUESTION = 3
OUTCOME = 7
TALLY = 6
"""The number of columns that each kind of feature has."""


class Features:
    """Describes answers by how they compare with the training answers to the same question.

    What it takes from those answers goes into `counted`, which the model saves.
    """

    def __init__(
        self,
        domain: Domain,
        train: Answers,
        counted: Weights,
        question_std: float,
        *,
        difficulty: bool,
        times: bool,
    ) -> None:
        self.domain, self.counted, self.difficulty = domain, counted, difficulty
        scale = counted["time_scale"] = time_scale(train.seconds, "log" if times else "none")
        counted["mean_weight"] = time_weight(train.seconds, scale, "log").mean(keepdims=True)
        effects = (
            question_effects(domain, train, train.correct, question_std, binary=True),
            question_effects(domain, train, self.slowness(train), 0.6, binary=False),
        )
        overall, skill, question, self.without_student = map(np.stack, zip(*effects, strict=True))
        counted |= {"overall": overall, "skill": skill, "question": question}
        counted["answers"] = np.bincount(train.question, minlength=domain.questions)

    def slowness(self, answers: Answers) -> Floats:
        """Log response time, centred, with a deviation near 1."""
        weight = time_weight(answers.seconds, self.counted["time_scale"], "log")
        return 5 * (weight - self.counted["mean_weight"])

    def question(self, places: Places, training_rows: Ids | None = None) -> Floats:
        """[places, 3]: the question's easiness, its usual slowness, and how unsure those are."""
        counted, answer, training = self.counted, places.link_answer, training_rows is not None
        own = (
            self.without_student[:, training_rows]
            if training
            else counted["question"][:, places.question]
        )
        of_skills = [np.bincount(answer, effect[places.link_skill]) for effect in counted["skill"]]
        effects = counted["overall"] + of_skills / np.bincount(answer) + own * self.difficulty
        return np.column_stack([*effects, 1 / (counted["answers"][places.question] + 1 - training)])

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
        asked, domain = steps.asked, self.domain

        def earlier(group: Callable[[Places], Ids], place: Callable[[Places], Ids]) -> Earlier:
            at = None if asked is steps else (group(asked), place(asked))
            return Earlier(group(steps), place(steps), at)

        overall = earlier(lambda p: p.history, lambda p: p.step)
        on_question = earlier(lambda p: p.history * domain.questions + p.question, lambda p: p.step)
        on_skill = earlier(
            lambda p: p.link_history * domain.skills + p.link_skill, lambda p: p.link_step
        )
        answer = steps.link_answer
        return (
            np.hstack([_tally(overall.sums(sent)), _tally(on_question.sums(sent))]),
            np.hstack([_tally(on_skill.sums(sent[answer])), on_skill.latest(outcome[answer])]),
        )


def _tally(sums: Floats) -> Floats:
    count = sums[:, :1] + sums[:, 1:2]
    return np.hstack([np.log1p(sums[:, :2]) - 1, 2 * sums[:, 2:] / (count + 2), count == 0])
