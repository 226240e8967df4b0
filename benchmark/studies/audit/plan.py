"""What the audit compares, as data. No verdict is written here."""

from collections.abc import Sequence
from typing import NamedTuple

from benchmark.studies.papers import TABLE3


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
    "question-mean", "rasch", "logistic", "irt", "mirt", "dina", "ncdm", "rcd", "sage", "gcdm",
    "gcdm-plus",
)  # fmt: skip
TRACING = "history-logistic", "dkt", "gkt", "gckt", "gckt-no-time", "gckt-plus"
LEADERBOARDS: dict[Setting, Sequence[str]] = {
    FAIR[0]: DIAGNOSIS,
    FAIR_COLD: DIAGNOSIS,
    FAIR[1]: DIAGNOSIS,
    **dict.fromkeys(FAIR_TRACING, TRACING),
}


class Claim(NamedTuple):
    text: str
    pairs: Sequence[tuple[str, str]]
    """(model, rival): the claim is that each model scores higher than its rival."""
    settings: Sequence[Setting]
    """Under the fair protocol, only pairs from the leaderboard are judged."""
    metric: str = "auc"


def _over(model: str, *rivals: str) -> list[tuple[str, str]]:
    return [(model, rival) for rival in rivals]


_OTHER_GRAPHS = TABLE3.models[:-1]
_HEADS = "gcd-irt", "gcd-mirt", "gcd-ncdm", "gcdm"
CLAIMS = [
    Claim(
        "GCDM beats the diagnosis baselines",
        _over("gcdm", "irt", "mirt", "dina", "ncdm", "rcd"),
        PAPER + FAIR,
    ),
    Claim("GCDM beats the general graph networks", _over("gcdm", *_OTHER_GRAPHS[1:]), PAPER + FAIR),
    Claim(
        "GCDM beats each ablation", _over("gcdm", "gcdm-no-aggregator", "gcdm-no-propagator"), PAPER
    ),
    Claim(
        "GCDM's encoder helps each head", [(head, f"{head}:layers=0") for head in _HEADS], PAPER[:1]
    ),
    Claim(
        "Graph models beat the best reference model on new questions",
        [(model, "logistic") for model in TABLE3.models],
        (*PAPER_COLD, FAIR_COLD),
    ),
    Claim(
        "GCDM is the best graph model on new questions",
        _over("gcdm", *_OTHER_GRAPHS),
        (*PAPER_COLD, FAIR_COLD),
    ),
    Claim(
        "GCDM's questions cluster best",
        _over("gcdm", *_OTHER_GRAPHS),
        (PAPER[0], FAIR[0]),
        "log_calinski_harabasz",
    ),
    Claim("GCDM's mastery is per skill", [("gcdm", "gcdm")], PAPER + FAIR, "doa"),
    Claim(
        "GCDM beats a Rasch fit (our question, not the paper's)",
        _over("gcdm", "rasch"),
        PAPER + FAIR,
    ),
    Claim("GCKT beats GKT and DKT", _over("gckt", "gkt", "dkt"), PAPER_TRACING + FAIR_TRACING),
    Claim("Response time helps, scaled as in Eq. 2", _over("gckt", "gckt-no-time"), PAPER_TRACING),
    Claim(
        "Response time helps, on a log scale",
        _over("gckt:time=log", "gckt-no-time"),
        PAPER_TRACING[:1],
    ),
    Claim("Response time helps, on a log scale", _over("gckt", "gckt-no-time"), FAIR_TRACING),
]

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
    ("gcdm-plus", FAIR[1]): ("rank=0", "recency=False"),
    ("gckt-plus", FAIR_TRACING[0]): (
        "difficulty=False",
        "times=False",
        "tallies=False",
        "lstm=False",
    ),
}
"""Scored on validation rows, with the first three seeds."""
RECOVERY = "gcdm-plus", "gcdm", "ncdm", "logistic"
"""The models whose mastery is compared with the truth, on simulated students."""
