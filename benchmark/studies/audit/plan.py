"""The audit's settings, leaderboards, leaks and ablations, as data."""

from collections.abc import Sequence
from typing import NamedTuple


class Setting(NamedTuple):
    dataset: str
    split: str
    protocol: str
    """"paper": the `paper` preset, a new split for each seed. "fair": `tuned`, one test set."""


PAPER = Setting("assist0910", "random", "paper"), Setting("assist2017", "random", "paper")
PAPER_COLD = tuple(setting._replace(split="cold-question") for setting in PAPER)
PAPER_TRACING = Setting("assist2009", "student", "paper"), Setting("cloze", "student", "paper")
FAIR = Setting("assist0910-clean", "random", "fair"), Setting("assist2017-clean", "future", "fair")
FAIR_COLD = Setting("assist0910-clean", "cold-question", "fair")
FAIR_TRACING = tuple(setting._replace(protocol="fair") for setting in PAPER_TRACING)

DIAGNOSIS = (
    "question-mean", "rasch", "logistic", "bifactor", "irt", "mirt", "dina", "ncdm", "rcd", "sage",
    "gcdm", "kancd", "orcdf", "gcdm-plus",
)  # fmt: skip
TRACING = (
    "history-logistic", "best-lr", "boosted", "dkt", "gkt", "gckt", "gckt-no-time", "akt",
    "simplekt", "gckt-plus",
)  # fmt: skip
LEADERBOARDS: dict[Setting, Sequence[str]] = {
    FAIR[0]: DIAGNOSIS,
    FAIR_COLD: DIAGNOSIS,
    FAIR[1]: DIAGNOSIS,
    **dict.fromkeys(FAIR_TRACING, TRACING),
}


OURS = {"gcdm-plus": (FAIR[0], FAIR_COLD, FAIR[1]), "gckt-plus": FAIR_TRACING}
"""Each of our models is compared with every other model of these leaderboards."""


class Leak(NamedTuple):
    text: str
    leaked: Setting
    sealed: Setting
    models: Sequence[str]


_ROOMY_MIRT = "mirt:batch_size=4096:init_std=0.01:lr=0.01:weight_decay=2e-06:width=64"
"""A model with room to remember single answers, beside Rasch, which has none."""
LEAKS = [
    Leak(
        "Twin students in ASSIST0910",
        Setting("twins-leaked", "given", "fair"),
        Setting("twins-sealed", "given", "fair"),
        (_ROOMY_MIRT, "rasch"),
    ),
    Leak(
        "Repeated attempts in ASSIST2017",
        Setting("repeats-leaked", "given", "fair"),
        Setting("repeats-sealed", "given", "fair"),
        (_ROOMY_MIRT, "rasch"),
    ),
    Leak(
        "One step for each skill of an answer in ASSIST2009",
        Setting("skill-rows", "student", "fair"),
        FAIR_TRACING[0],
        ("dkt", "history-logistic"),
    ),
]

ABLATIONS = {
    ("gcdm-plus", FAIR[0]): ("related=False", "leave_out=False", "slope_std=0.001"),
    ("gcdm-plus", FAIR_COLD): ("together_std=0.0",),
    ("gcdm-plus", FAIR[1]): ("rank=0", "recency=False"),
    ("gckt-plus", FAIR_TRACING[0]): (
        "difficulty=False",
        "pairs=False",
        "times=False",
        "tallies=False",
        "lstm=False",
        "rank=0",
        "averaged=0.0",
    ),
    ("gckt-plus", FAIR_TRACING[1]): (
        "timestamps=False",
        "pairs=False",
        "tallies=False",
        "lstm=False",
    ),
}
"""Scored on validation rows, with the first three seeds."""
RECOVERY = "gcdm-plus", "bifactor", "gcdm", "ncdm", "logistic"
"""The models whose mastery is compared with the truth, on simulated students."""
SPLIT_SPREAD = "dkt", PAPER_TRACING[0], 6
"""A quick model, with so many times the seeds, shows how far the split moves the cohort's AUC."""
