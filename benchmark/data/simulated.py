"""Made-up students whose mastery is known."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmark.data.log import AnswerLog, build_log
from edugraph_core.data import Floats

BLOCK = 5
"""Students practise one skill for this many answers at a time."""
START, DAY = 1.7e9, 86_400
"""Each block has a day of its own."""
GAIN = 0.5
"""How far every skill's logit rises between a student's first answer and their last."""


class Simulation(NamedTuple):
    log: AnswerLog
    mastery: Floats
    """[students, skills]: the true logit on an average question, halfway through the history."""


def simulate(
    students: int = 400, questions: int = 240, skills: int = 12, answers: int = 60, seed: int = 0
) -> Simulation:
    """Each student gives `answers` answers, in blocks on one skill.

    Mastery is general ability plus a deviation for each skill. One question in four has a second
    skill. Response times are log-normal, and shorter where the answer is likelier to be right.
    """
    rng = np.random.default_rng(seed)
    mastery = rng.standard_normal((students, skills), np.float32)
    mastery += rng.standard_normal((students, 1), np.float32)
    first = np.arange(questions) % skills
    second = np.where(rng.random(questions) < 0.25, (first + 1) % skills, first)
    difficulty = rng.normal(0, 0.6, skills)[first] + rng.normal(0, 0.8, questions)

    student = np.repeat(np.arange(students), answers)
    step = np.tile(np.arange(answers), students)
    block_skill = rng.integers(skills, size=(students, answers // BLOCK + 1))
    skill = block_skill[student, step // BLOCK]
    question = skill + skills * rng.integers(np.bincount(first)[skill])
    ability = (mastery[student, first[question]] + mastery[student, second[question]]) / 2
    logit = ability - difficulty[question] + GAIN * (step / answers - 0.5)
    rows = pd.DataFrame(
        {
            "student": student,
            "question": question,
            "correct": rng.random(len(logit)) < expit(logit),
            "seconds": np.exp(3 - 0.25 * logit + rng.normal(0, 0.5, len(logit))).round(1),
            "timestamp": START + 60.0 * step + DAY * (step // BLOCK),
        }
    )
    names = np.array([f"skill {k + 1:0{len(str(skills))}}" for k in range(skills)])
    links = pd.DataFrame(
        {"question": np.tile(np.arange(questions), 2), "skill": names[np.append(first, second)]}
    )
    return Simulation(build_log("simulated", rows, links, ordered=True), mastery)


def simulated_log() -> AnswerLog:
    return simulate().log
