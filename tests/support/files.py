"""Made-up files."""

from pathlib import Path

import numpy as np
import pandas as pd

from benchmark.data.simulated import simulate

FIXTURES = Path(__file__).parents[1] / "fixtures"
EXPORTS = FIXTURES / "exports"
"""One made-up class in the shapes that real systems export."""


def answer_table(students=40, answers=20, seed=0):
    """A log as a tutoring system would export it, one row an answer, an hour apart."""
    log = simulate(students, questions=30, skills=3, answers=answers, seed=seed).log
    rows = log.frame().astype({"student": str, "question": str})
    skills = log.links().astype(str).groupby("question")["skill"].agg(";".join)
    hours = pd.to_timedelta(np.arange(len(rows)), "h")
    return pd.DataFrame(
        {
            "student": "s" + rows["student"],
            "question": "q" + rows["question"],
            "correct": rows["correct"],
            "skills": rows["question"].map(skills),
            "timestamp": pd.Timestamp("2025-03-01 08:00") + hours,
            "seconds": rows["seconds"].astype(float).round(1),
        }
    )


def save(content, name="answers.csv"):
    path = Path(name)
    if isinstance(content, pd.DataFrame):
        content = content.to_csv(index=False)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


PLUGIN = '''
import os, time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import benchmark
from edugraph_core.protocol import LogRange, Model


@dataclass(frozen=True)
class Config:
    smoothing: float = 2.0
    fault: str = ""


class Mine(Model):
    """The question's rate. `fault` makes seed 1, or every later seed, misbehave."""

    Config = Config
    search_space = {"smoothing": LogRange(0.1, 50)}

    def __init__(self, config, domain, train):
        self.config, self.domain, self.train = config, domain, train

    def fit(self, validate, device):
        import torch

        seed, fault = torch.initial_seed(), self.config.fault
        if seed == 1 and fault == "die":
            os._exit(3)
        while seed >= 1 and fault == "wait" and Path(os.environ["HOLD"]).exists():
            Path(os.environ["HOLD"], str(os.getpid())).touch()
            time.sleep(0.05)
        right = np.bincount(self.train.question, self.train.correct, self.domain.questions)
        count = np.bincount(self.train.question, minlength=self.domain.questions)
        self.rate = (right + self.config.smoothing / 2) / (count + self.config.smoothing)
        if seed == 1 and fault == "diverge":
            self.rate *= np.nan
        validate(1.0)

    def predict(self, answers):
        return self.rate[answers.question]

    def weights(self):
        return {"rate": self.rate}

    def load(self, weights):
        self.rate = weights["rate"]


benchmark.register("mine", Mine)
'''
