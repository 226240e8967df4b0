"""Simulated classes whose truth is known, from generators that are not the model's own."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

import benchmark

GENERATORS = "plain", "guessing", "unequal slopes", "yes-or-no skills", "missing answers"


class Class(NamedTuple):
    gradebook: pd.DataFrame
    q_matrix: pd.DataFrame
    share: np.ndarray
    """[students, skills]: the true mean chance on the skill's questions."""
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
    if generator == "missing answers":
        marks[rng.random(marks.shape) < 0.3] = np.nan
    names = pd.Index([f"Q{q + 1:03}" for q in range(questions)], name="question")
    ids = pd.Index([f"S{s + 1:04}" for s in range(students)], name="student")
    return Class(
        pd.DataFrame(marks, ids, names),
        pd.DataFrame(needs.astype(int), names, [f"Skill {k + 1:02}" for k in range(skills)]),
        chance @ needs / needs.sum(0),
        ability - ability.mean(0) - ability.mean(1, keepdims=True) + ability.mean(),
    )


def diagnosed(own, **options):
    return benchmark.diagnose(own.gradebook, skills=own.q_matrix, **options)


def calibration(generator, students, seeds, **options):
    """Shares of all cells of the classes, where skills differ and where one ability drives all."""

    def cells(spread):
        classes = (simulate_class(generator, students, seed, spread=spread) for seed in seeds)
        rows = pd.concat(
            diagnosed(own, **options).mastery.assign(
                true=own.share.ravel(), side=own.departure.ravel()
            )
            for own in classes
        )
        return (
            rows["true"].between(rows["low"], rows["high"]).mean(),
            rows[rows["standing"] != ""],
            len(rows),
        )

    (coverage, flagged, total), (null_coverage, null_flagged, _) = cells(0.8), cells(0)
    return {
        "coverage": coverage,
        "flagged": len(flagged) / total,
        "true": ((flagged["standing"] == "above") == (flagged["side"] > 0)).mean(),
        "coverage_one_ability": null_coverage,
        "flagged_one_ability": len(null_flagged) / total,
    }
