"""The numbers behind the figures, from the tables' stored runs."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from benchmark.data.log import AnswerLog
from benchmark.runs.result import Result
from benchmark.scoring.clusters import cluster_scores
from edugraph_core.data import Answers, Floats, Ids
from edugraph_core.seeding import seeded

CLUSTERED = (
    "Equation Solving More Than Two Steps",
    "Pythagorean Theorem",
    "Probability of Two Distinct Events",
    "Solving for a variable",
)
MARKED = (
    "Addition and Subtraction Integers",
    "Addition and Subtraction Fractions",
    "Reflection",
    "Translations",
)
HISTORY = {
    "Ordering Positive Decimals": "right",
    "Ordering Fractions": "wrong",
    "Ordering Integers": "right",
    "Reflection": "right",
    "Translations": "not tried",
}
"""The skills that the paper names for Figures 7, 9 and 11."""


def skill_numbers(log: AnswerLog, names: Sequence[str]) -> list[int]:
    """The named skills or, on data that lacks them, as many of the first ones."""
    if set(names) <= set(log.skill_names):
        return [log.skill_names.index(name) for name in names]
    return list(range(len(names)))


def single_skill_questions(log: AnswerLog, names: Sequence[str]) -> tuple[Ids, Ids]:
    """The questions that have one of these skills and no other, and that skill."""
    question, skill = log.domain.link_question, log.domain.link_skill
    chosen = (np.bincount(question)[question] == 1) & np.isin(skill, skill_numbers(log, names))
    return question[chosen], skill[chosen]


def _plane(points: Floats) -> dict[str, Floats]:
    from sklearn.manifold import TSNE

    with seeded(0):
        x, y = TSNE(perplexity=min(30, len(points) / 4), random_state=0).fit_transform(points).T
    return {"x": x.astype(float).round(2), "y": y.astype(float).round(2)}


def _frame(result: Result, **columns: object) -> pd.DataFrame:
    spec = result.spec
    return pd.DataFrame(
        {"model": spec.model, "dataset": spec.log.name, "seed": spec.seed} | columns
    )


def student_map(result: Result) -> pd.DataFrame:
    """Figure 6. Rows are sorted by position, so that none can be traced to a student."""
    answers = result.spec.log.answers
    score = np.bincount(answers.student, answers.correct) / np.bincount(answers.student)
    plane = _plane(result.model().embeddings()["student"])
    return _frame(result, **plane, mean_score=score.round(2)).sort_values(["x", "y"])


def clustered_questions(result: Result) -> tuple[Floats, Ids, Ids]:
    """The encoded vectors of Figure 7's questions, their numbers and their skills."""
    question, skill = single_skill_questions(result.spec.log, CLUSTERED)
    return result.model().embeddings()["question"][question], question, skill


def question_map(result: Result) -> pd.DataFrame:
    """Figure 7."""
    points, _, skill = clustered_questions(result)
    return _frame(result, skill=np.array(result.spec.log.skill_names)[skill], **_plane(points))


def question_clusters(result: Result) -> pd.DataFrame:
    """Figure 8."""
    points, _, skill = clustered_questions(result)
    scores = cluster_scores(points, skill)
    return _frame(result, **{name: [float(f"{value:.5g}")] for name, value in scores.items()})


def skill_map(result: Result) -> pd.DataFrame:
    """Figure 9."""
    log = result.spec.log
    marked = np.isin(range(log.domain.skills), skill_numbers(log, MARKED))
    plane = _plane(result.model().embeddings()["skill"])
    return _frame(result, skill=log.skill_names, **plane, marked=marked)


def case_study(result: Result) -> pd.DataFrame:
    """Figure 11: a made-up student, who starts from the mean student's embedding.

    On each skill they answer its most answered single-skill question. Nothing is retrained.
    """
    log, trained = result.spec.log, result.model()
    skills = skill_numbers(log, list(HISTORY))
    question, skill = single_skill_questions(log, list(HISTORY))
    popularity = np.bincount(log.answers.question)[question]
    outcomes = np.array(list(HISTORY.values()))
    tried = outcomes != "not tried"
    chosen = np.array([question[np.argmax(popularity * (skill == k))] for k in skills])[tried]
    new = Answers(
        np.zeros(len(chosen), np.int64),
        chosen,
        (outcomes[tried] == "right").astype(np.float32),
        np.full(len(chosen), np.nan, np.float32),
    )
    with seeded(0):
        model = type(trained)(trained.config, replace(log.domain, students=1), new)
    model.resume(trained.state(), steps=0)
    mastery, others = (each.mastery()[:, skills].astype(float) for each in (model, trained))
    return _frame(
        result,
        skill=[log.skill_names[k] for k in skills],
        answer=outcomes,
        mastery=mastery[0].round(4),
        class_mean=others.mean(0).round(4),
    )
