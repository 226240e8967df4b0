"""A class's answers beside a saved model: whether the questions are the same, and the progress."""

from dataclasses import dataclass, replace
from itertools import count
from pathlib import PurePath

import numpy as np
from scipy.special import chdtrc, logit, ndtri, stdtrit

from benchmark.data.log import AnswerLog
from benchmark.messages import UserError
from benchmark.serving.saved import Description
from benchmark.serving.vocabulary import Vocabulary
from edugraph_core.data import Answers, Floats

FEWEST = 5
"""A question with fewer answers, then or now, cannot be compared."""
FALSE_ALARM, DRIFT, SKILL_STD = 1e-3, 0.5, 0.5
"""Questions are others if their difficulties move apart beyond chance, and by over `DRIFT` logits.
A skill's questions may move together by about `SKILL_STD`, as when it is taught again."""


def as_new_questions(log: AnswerLog, saved: Description) -> AnswerLog:
    """With names that no saved question has, such as `quiz2: Q1`."""
    stem, known = PurePath(log.name).stem, {*saved.questions}
    prefixes = (f"{stem}: " if number == 1 else f"{stem} ({number}): " for number in count(1))
    named = ([prefix + question for question in log.question_ids] for prefix in prefixes)
    return replace(log, question_ids=next(names for names in named if known.isdisjoint(names)))


def require_same_questions(
    saved: Description, vocabulary: Vocabulary, first: Answers, expected: Floats
) -> None:
    """Stop if the known questions plainly behave as others. `expected` is for `first`'s rows."""
    known = len(saved.questions)
    now, got, due = (
        np.bincount(first.question, values, known)[:known]
        for values in (None, first.correct, expected)
    )
    then = np.array(saved.answers or now)
    (compared,) = np.nonzero(np.minimum(now, then) >= FEWEST)
    if len(compared) < 3:
        return
    now, then = now[compared], then[compared]
    got, due = ((credit[compared] + 0.5) / (now + 1) for credit in (got, due))
    move, middle = logit(got) - logit(due), (got + due) / 2
    weight = middle * (1 - middle) / (1 / now + 1 / then)

    skill = vocabulary.domain.link_skill[vocabulary.domain.link_start[compared]]
    precision = np.bincount(skill, weight) + 1e-9
    of_skill, between = (
        np.bincount(skill, weight * move) / precision,
        1 / (SKILL_STD**2 + 1 / precision),
    )
    scatter = weight @ (move - of_skill[skill]) ** 2
    scatter += between @ (of_skill - np.average(of_skill, weights=between)) ** 2
    freedom = len(compared) - 1
    if chdtrc(freedom, scatter) < FALSE_ALARM and scatter - freedom > DRIFT**2 * weight.sum():
        worst = np.argmax(weight * move**2)
        raise UserError(
            "these questions do not behave as the saved ones of the same names: "
            f"{saved.questions[compared[worst]]} got {got[worst]:.0%} where {due[worst]:.0%} was "
            "expected. If they are other questions, give --new-questions; if some have changed, "
            "rename those"
        )


def require_typical_questions(saved: Description, first: Answers) -> None:
    """For a model that takes a new question as a typical one: stop if that is plainly untrue."""
    new = first[first.question >= len(saved.questions)]
    if len(new) < len(first) / 4:
        return
    gap, error, _ = _class_mean(new, new.correct - 1 + np.mean(saved.difficulty))
    if abs(gap) > max(0.05, ndtri(0.995) * error):
        raise UserError(
            f"the new questions are {'easier' if gap > 0 else 'harder'} for this class than the "
            f"saved ones were, which {saved.model} would show as a change in the students; give "
            "--model bifactor, which estimates new questions"
        )


@dataclass(frozen=True)
class Progress:
    shared_questions: int
    change: float | None = None
    """In the share of their marks, from the saved model's class to this one."""
    low: float | None = None
    high: float | None = None
    """Its 90% interval."""

    @classmethod
    def of(cls, saved: Description, first: Answers) -> "Progress":
        """An ordered log holds whole histories, and no second sitting to set beside a first."""
        shared = first[first.question < len(saved.questions)]
        questions = len(np.unique(shared.question))
        if saved.ordered or len(np.unique(shared.student)) < FEWEST:
            return cls(questions)
        gain = shared.correct - 1 + np.array(saved.difficulty)[shared.question]
        change, error, students = _class_mean(shared, gain)
        then = max(saved.answers or [students])
        reach = stdtrit(students - 1, 0.95) * error * np.sqrt(1 + students / then)
        return cls(questions, *np.round([change, change - reach, change + reach], 4).tolist())

    def __str__(self) -> str:
        if not self.shared_questions:
            return (
                "No question is one of the saved model's, so this cannot show progress: the class "
                "as a whole is taken to be where it was."
            )
        shared = f"Questions shared with the saved model: {self.shared_questions:,}."
        if self.change is None or self.low is None or self.high is None:
            return shared
        if self.low <= 0 <= self.high:
            return f"{shared} They show no clear change since then."
        least, most = sorted(100 * abs(end) for end in (self.low, self.high))
        return (
            f"{shared} On them the class is {'up' if self.change > 0 else 'down'} by "
            f"{100 * abs(self.change):.0f} points (likely {least:.0f} to {most:.0f})."
        )


def _class_mean(answers: Answers, values: Floats) -> tuple[float, float, int]:
    """The mean of the students' means, its standard error, and how many they are."""
    counts = np.bincount(answers.student)
    means = np.bincount(answers.student, values)[counts > 0] / counts[counts > 0]
    error = means.std(ddof=1) / np.sqrt(len(means)) if len(means) > 1 else np.inf
    return means.mean(), error, len(means)
