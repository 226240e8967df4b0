"""Simulated classes whose truth is known, from generators that are not the model's own."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, logit

import benchmark

GENERATORS = (
    "plain", "guessing", "unequal slopes", "yes-or-no skills", "missing answers", "partial credit",
    "learning",
)  # fmt: skip


class Class(NamedTuple):
    gradebook: pd.DataFrame
    """Or, where students learn, a log."""
    q_matrix: pd.DataFrame
    share: np.ndarray
    """[students, skills]: the true mean chance on the skill's questions, at the end."""
    departure: np.ndarray
    """[students, skills]: true ability, less the student's mean and the skill's."""


def simulate_class(generator, students, seed, *, spread=0.8, skills=5, each=12, paired=0.2):
    """With `spread` at 0, one ability drives all skills. `paired` questions need two skills."""
    rng, questions = np.random.default_rng([seed, students]), skills * each
    needs = np.eye(skills)[np.arange(questions) % skills]
    needs[np.arange(questions), rng.integers(skills, size=questions)] += (
        rng.random(questions) < paired
    )
    needs = needs > 0
    ability = rng.normal(size=(students, 1)) + spread * rng.normal(size=(students, skills))
    if generator == "yes-or-no skills":
        ability = ability > rng.normal(0, 0.5, skills) * (spread > 0)
        has_all = (ability[:, None] | ~needs).all(2)
        chance = np.where(
            has_all, rng.uniform(0.75, 0.95, questions), rng.uniform(0.05, 0.3, questions)
        )
    else:
        mix = needs / needs.sum(1, keepdims=True)
        hard = mix @ rng.normal(0, 0.7, skills) + rng.normal(0, 0.8, questions)
        slope = rng.lognormal(0, 0.45, questions) if generator == "unequal slopes" else 1
        chance = expit(slope * (ability @ mix.T - hard))
        chance = 0.25 + 0.75 * chance if generator == "guessing" else chance
    marks = (rng.random(chance.shape) < chance).astype(float)
    if generator == "partial credit":
        marks, chance = _graded(rng, logit(chance))
    if generator == "learning":
        order, marks, ability = _learned(rng, ability, mix, hard, spread)
        chance = expit(ability @ mix.T - hard)
    if generator == "missing answers":
        marks[rng.random(marks.shape) < 0.3] = np.nan
    names = pd.Index([f"Q{q + 1:03}" for q in range(questions)], name="question")
    ids = pd.Index([f"S{s + 1:04}" for s in range(students)], name="student")
    table = pd.DataFrame(marks, ids, names)
    if generator == "learning":
        table = table.stack().rename("correct").reset_index().assign(order=order.ravel())
    return Class(
        table,
        pd.DataFrame(needs.astype(int), names, [f"Skill {k + 1:02}" for k in range(skills)]),
        chance @ needs / needs.sum(0),
        ability - ability.mean(0) - ability.mean(1, keepdims=True) + ability.mean(),
    )


def _graded(rng, logits):
    """Marks out of 1 to 5, from Samejima's graded response model, and their expected shares."""
    most = rng.integers(1, 6, logits.shape[1])
    cuts = np.sort(rng.normal(0, 1, (5, len(most))), 0)[:, None]
    counts = (np.arange(5)[:, None] >= 5 - most)[:, None]
    cuts = cuts - (cuts * counts).sum(0) / most
    marks = ((logits + rng.logistic(size=logits.shape) > cuts) * counts).sum(0)
    return marks / most, (expit(logits - cuts) * counts).sum(0) / most


def _learned(rng, ability, mix, hard, spread):
    """Each student takes the questions in an order of their own, and each answer raises its skills.

    Students learn at different rates and, unless one ability drives all, differently on each skill.
    """
    students, questions = len(ability), len(hard)
    rate = 0.08 + rng.normal(0, 0.04, (students, 1)) + rng.normal(0, spread / 20, ability.shape)
    ability, marks = ability - 0.5, np.empty((students, questions))
    taken = rng.permuted(np.tile(np.arange(questions), (students, 1)), axis=1)
    for question in taken.T:
        chance = expit((ability * mix[question]).sum(1) - hard[question])
        marks[np.arange(students), question] = rng.random(students) < chance
        ability = ability + rate * (mix[question] if spread else 1 / ability.shape[1])
    return taken.argsort(1), marks, ability


def diagnosed(own, **options):
    return benchmark.diagnose(own.gradebook, skills=own.q_matrix, **options)


def calibration(generator, students, seeds, **options):
    """Shares of all cells of the classes, where skills differ and where one ability drives all."""

    def cells(spread):
        classes = (simulate_class(generator, students, seed, spread=spread) for seed in seeds)
        found = [(diagnosed(own, **options), own) for own in classes]
        return pd.concat(
            each.mastery.assign(true=own.share.ravel(), side=own.departure.ravel())
            for each, own in found
        ), pd.concat(each.skills.assign(true=own.share.mean(0)) for each, own in found)

    def coverage(rows):
        return rows["true"].between(rows["low"], rows["high"]).mean()

    (rows, skills), (null, null_skills) = cells(0.8), cells(0)
    flagged = rows[rows["standing"] != ""]
    return {
        "coverage": coverage(rows),
        "flagged": len(flagged) / len(rows),
        "true": ((flagged["standing"] == "above") == (flagged["side"] > 0)).mean(),
        "coverage_one_ability": coverage(null),
        "flagged_one_ability": (null["standing"] != "").mean(),
        "coverage_class": coverage(pd.concat([skills, null_skills])),
        "rmse": np.sqrt(((rows["mastery"] - rows["true"]) ** 2).mean()),
    }


def mistagging(generator, students, seeds, share=0.1):
    """How many wrongly tagged questions get their true skill, and how many others get any."""
    hits, false_alarms = [], []
    for seed in seeds:
        own, rng = simulate_class(generator, students, seed), np.random.default_rng(seed)
        tags = own.q_matrix.to_numpy().copy()
        single, true = np.flatnonzero(tags.sum(1) == 1), own.q_matrix.idxmax(axis=1).to_numpy()
        wrong = rng.choice(single, round(share * len(tags)), replace=False)
        for question in wrong:
            tags[question] = np.roll(tags[question], rng.integers(1, tags.shape[1]))
        q_matrix = pd.DataFrame(tags, *own.q_matrix.axes)
        found = diagnosed(own._replace(q_matrix=q_matrix)).questions["suggested_skill"].to_numpy()
        hits += list(found[wrong] == true[wrong])
        false_alarms += list(np.delete(found, wrong) != "")
    return {"found": np.mean(hits), "false": np.mean(false_alarms)}


def chosen_options(own):
    """The gradebook as letters, with questions Q1, Q2 and so on, and the key."""
    rng, marks = np.random.default_rng(0), own.gradebook.to_numpy()
    key, letters = rng.integers(4, size=marks.shape[1]), np.array(list("ABCD"))
    chosen = (key + (marks == 0) * rng.integers(1, 4, marks.shape)) % 4
    names = [f"Q{n + 1}" for n in range(len(key))]
    return pd.DataFrame(letters[chosen], own.gradebook.index, names), pd.Series(letters[key], names)


def two_quizzes(students, seed, *, harder=0.0, gain=0.0, shared=0, questions=20, skills=4):
    """One class on two quizzes whose columns have the same names, and the Q-matrix of both.

    The first `shared` questions really are the same. The class gains `gain` logits in between.
    """
    rng, skill = np.random.default_rng([seed, students]), np.arange(questions) % skills
    ability = (rng.normal(size=(students, 1)) + 0.6 * rng.normal(size=(students, skills)))[:, skill]
    first, second = rng.normal(-1, 0.8, (2, questions))
    second = np.where(np.arange(questions) < shared, first, second + harder)
    names = pd.Index([f"Q{q + 1}" for q in range(questions)], name="question")
    ids = pd.Index([f"S{s + 1:03}" for s in range(students)], name="student")
    return (
        *(
            pd.DataFrame(1 * (rng.random(ability.shape) < expit(logits)), ids, names)
            for logits in (ability - first, ability + gain - second)
        ),
        pd.DataFrame(np.eye(skills, dtype=int)[skill], names, [f"K{k}" for k in range(skills)]),
    )
