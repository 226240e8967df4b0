"""The papers' empirical claims in our own words, and our own questions."""

from collections.abc import Sequence
from typing import NamedTuple

from benchmark.studies.audit.plan import (
    FAIR,
    FAIR_COLD,
    FAIR_TRACING,
    PAPER,
    PAPER_COLD,
    PAPER_TRACING,
    Setting,
)
from benchmark.studies.papers import TABLE3

OUR_QUESTION = "ours"
PUBLISHED = "published_auc"
"""The metric of a claim about a number. All other claims are about a ranking."""


class Claim(NamedTuple):
    text: str
    source: str
    pairs: Sequence[tuple[str, str]]
    """(model, rival): each model should score higher. Some metrics hold a model to a level of
    their own, and then it is its own rival."""
    settings: Sequence[Setting]
    """Under the fair protocol, only pairs from the leaderboard are judged."""
    metric: str = "auc"
    most: bool = False
    """Whether it is a claim about most of the pairs, and not all."""
    caveat: str = ""
    """How our data or measure differs from the paper's."""


def _over(model: str, *rivals: str) -> list[tuple[str, str]]:
    return [(model, rival) for rival in rivals]


def _each(*models: str) -> list[tuple[str, str]]:
    return [(model, model) for model in models]


_GRAPHS = TABLE3.models
_OTHER_GRAPHS, _NETWORKS = _GRAPHS[:-1], _GRAPHS[1:-1]
_HEADS = "gcd-irt", "gcd-mirt", "gcd-ncdm", "gcdm"
_COLD, _DRAWN = (*PAPER_COLD, FAIR_COLD), PAPER[:1]
_COHORT = "our cohort is not exactly the paper's"
_TRACING_DATA = f"{_COHORT}, and Cloze stands in for its private data"
_GCDM = [
    Claim("GCDM reaches its published AUC", "GCDM Table 2", _each("gcdm"), PAPER, PUBLISHED),
    Claim(
        "GCDM reaches its published AUC on new questions", "GCDM Table 3",
        _each("gcdm"), PAPER_COLD, PUBLISHED,
    ),
    Claim(
        "GCDM beats the diagnosis baselines", "GCDM 5.3.2, Table 2",
        _over("gcdm", "irt", "mirt", "dina", "ncdm", "rcd"), PAPER + FAIR,
    ),
    Claim(
        "GCDM beats the general graph networks", "GCDM 5.3.2, Table 2",
        _over("gcdm", *_NETWORKS), PAPER + FAIR,
    ),
    Claim(
        "GCDM beats each ablation", "GCDM 5.3.2, Table 2",
        _over("gcdm", "gcdm-no-aggregator", "gcdm-no-propagator"), PAPER,
    ),
    Claim(
        "The graph networks do well: most beat MIRT", "GCDM 5.3.2, Table 2",
        [(model, "mirt") for model in _NETWORKS], PAPER, most=True,
    ),
    Claim(
        "GCD-IRT and GCD-MIRT beat the models that they extend", "GCDM 5.3.2, Table 2",
        [("gcd-irt", "irt"), ("gcd-mirt", "mirt")], PAPER,
    ),
    Claim(
        "On new questions, most graph models beat guessing from the scoring rate", "GCDM 5.3.3",
        _each(*_GRAPHS), _COLD, "accuracy_over_rate", most=True,
    ),
    Claim(
        "GCDM is the best graph model on new questions", "GCDM 5.3.3, Table 3",
        _over("gcdm", *_OTHER_GRAPHS), _COLD,
    ),
    Claim(
        "GCDM places students with like scores together", "GCDM Fig. 6",
        _each("gcdm"), _DRAWN, "neighbours_scores",
    ),
    Claim(
        "Graph models place a skill's questions together", "GCDM Fig. 7",
        _each(*_GRAPHS), _DRAWN, "clusters_over_chance",
    ),
    Claim(
        "GCDM's question clusters have the lowest cohesion", "GCDM Fig. 8",
        _over("gcdm", *_OTHER_GRAPHS), _DRAWN, "tightness",
        caveat="cohesion depends on the vectors' scale",
    ),
    Claim(
        "GCDM is second to GAT on Calinski-Harabasz", "GCDM Fig. 8",
        [("gat", "gcdm"), *_over("gcdm", *(m for m in _OTHER_GRAPHS if m != "gat"))],
        _DRAWN, "log_calinski_harabasz",
    ),
    Claim(
        "GCDM places two named pairs of related skills close together", "GCDM Fig. 9",
        _each("gcdm"), _DRAWN, "skills_nearness",
    ),
    Claim(
        "GCDM's DOA is second to NCDM's, and best among the graph models", "GCDM Fig. 10",
        [("ncdm", "gcdm"), *_over("gcdm", "dina", "rcd", "sage")], PAPER + FAIR, "doa",
        caveat="our DOA is on test rows, and the paper does not say which it used",
    ),
]  # fmt: skip
_GCKT = [
    Claim(
        "GCKT reaches its published AUC", "GCKT Table 2",
        _each("gckt"), PAPER_TRACING[:1], PUBLISHED, caveat=_COHORT,
    ),
    Claim(
        "GCKT beats GKT and DKT", "GCKT 4.2, Table 2",
        _over("gckt", "gkt", "dkt"), PAPER_TRACING + FAIR_TRACING, caveat=_TRACING_DATA,
    ),
    Claim(
        "Response time helps, scaled as in Eq. 2", "GCKT 4.2",
        _over("gckt", "gckt-no-time"), PAPER_TRACING, caveat=_TRACING_DATA,
    ),
    Claim(
        "Graph convolution improves on GKT's messages", "GCKT 5",
        _over("gckt-no-time", "gkt"), PAPER_TRACING + FAIR_TRACING, caveat=_TRACING_DATA,
    ),
]  # fmt: skip
_LOG_TIME = "Response time helps GCKT, on a log scale"
_OURS = [
    Claim("GCDM beats a Rasch fit", OUR_QUESTION, _over("gcdm", "rasch"), PAPER + FAIR),
    Claim(
        "GCDM's encoder helps each head", OUR_QUESTION,
        [(head, f"{head}:layers=0") for head in _HEADS], PAPER,
    ),
    Claim(
        "Graph models beat the best reference model on new questions", OUR_QUESTION,
        [(model, "logistic") for model in _GRAPHS], _COLD,
    ),
    Claim(
        "GCDM's questions cluster best", OUR_QUESTION,
        _over("gcdm", *_OTHER_GRAPHS), (PAPER[0], FAIR[0]), "log_calinski_harabasz",
    ),
    Claim(
        "GCDM's mastery is per skill", OUR_QUESTION, _each("gcdm"), PAPER + FAIR, "doa_over_mean"
    ),
    Claim(_LOG_TIME, OUR_QUESTION, _over("gckt:time=log", "gckt-no-time"), PAPER_TRACING[:1]),
    Claim(_LOG_TIME, OUR_QUESTION, _over("gckt", "gckt-no-time"), FAIR_TRACING),
]  # fmt: skip
CLAIMS = [*_GCDM, *_GCKT, *_OURS]
