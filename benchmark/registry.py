"""Every model, as an import string and a few facts. Reading this table imports no torch."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from benchmark.messages import choose

Kind = Literal["diagnosis", "tracing"]


@dataclass(frozen=True)
class Entry:
    title: str
    target: str | type
    """The model's class, or where to import it from."""
    origin: str
    kind: Kind = "diagnosis"
    mastery: bool = False
    embeddings: bool = False
    settings: Mapping[str, object] = field(default_factory=dict)
    """Where this model's `paper` preset differs from its class's defaults."""
    parent: str | None = None
    """A model whose trained weights this one starts from."""
    inherited: tuple[str, ...] = ()
    """The settings that the parent must share."""
    source: str = ""
    """For a user's model, the digest of its code when it was registered."""


def _graph(title: str, target: str, origin: str = "baseline", **settings: object) -> Entry:
    return Entry(title, target, origin, mastery=True, embeddings=True, settings=settings)


MODELS: dict[str, Entry] = {
    "irt": Entry("IRT", "baselines.irt:IRT", "baseline"),
    "mirt": Entry("MIRT", "baselines.mirt:MIRT", "baseline"),
    "dina": Entry("DINA", "baselines.dina:DINA", "baseline", mastery=True),
    "ncdm": Entry("NCDM", "baselines.ncdm:NCDM", "baseline", mastery=True),
    "rcd": _graph("RCD", "baselines.rcd:RCD"),
    "gcn": _graph("GCN", "baselines.gnn:GCN"),
    "rgcn": _graph("RGCN", "baselines.gnn:RGCN"),
    "sage": _graph("SAGE", "baselines.gnn:SAGE"),
    "gin": _graph("GIN", "baselines.gnn:GIN"),
    "gat": _graph("GAT", "baselines.gnn:GAT"),
    "gcd-irt": Entry("GCD-IRT", "gcdm.extensions:GCDIRT", "GCDM paper"),
    "gcd-mirt": Entry("GCD-MIRT", "gcdm.extensions:GCDMIRT", "GCDM paper"),
    "gcd-ncdm": Entry(
        "GCD-NCDM",
        "gcdm.extensions:GCDNCDM",
        "GCDM paper",
        parent="gcdm",
        inherited=("width", "layers", "heads", "slope", "propagator", "aggregator"),
    ),
    "gcdm-no-aggregator": _graph(
        "w/o aggregator", "gcdm.model:GCDM", "GCDM paper", aggregator=False
    ),
    "gcdm-no-propagator": _graph(
        "w/o propagator", "gcdm.model:GCDM", "GCDM paper", propagator=False
    ),
    "gcdm": _graph("GCDM", "gcdm.model:GCDM", "GCDM paper"),
    "dkt": Entry("DKT", "baselines.dkt:DKT", "baseline", "tracing"),
    "gkt": Entry("GKT", "baselines.gkt:GKT", "baseline", "tracing"),
    "gckt": Entry("GCKT", "gckt.model:GCKT", "GCKT paper", "tracing"),
    "gckt-no-time": Entry(
        "GCKT w/o time", "gckt.model:GCKT", "GCKT paper", "tracing", settings={"time": "none"}
    ),
    "question-mean": Entry("Question mean", "baselines.question_mean:QuestionMean", "reference"),
    "rasch": Entry("Rasch", "baselines.logistic:Rasch", "reference"),
    "logistic": Entry("Logistic", "baselines.logistic:Logistic", "reference", mastery=True),
    "history-logistic": Entry(
        "History logistic", "baselines.history_logistic:HistoryLogistic", "reference", "tracing"
    ),
    "gcdm-plus": Entry("GCDM+ (ours)", "gcdm.plus:GCDMPlus", "ours", mastery=True),
    "gckt-plus": Entry("GCKT+ (ours)", "gckt.plus:GCKTPlus", "ours", "tracing"),
}


def entry(name: str) -> Entry:
    return MODELS[choose(name, MODELS, "model")]


def name_in(label: str) -> str:
    """The model behind a label that may carry settings: `gcdm` for `gcdm:layers=2`."""
    return label.partition(":")[0]
