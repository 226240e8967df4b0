"""Every model, as an import string and a few facts. Reading this table imports no torch."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from benchmark.data.catalog import Kind
from benchmark.data.credit import require_right_or_wrong
from benchmark.messages import UserError, choose

if TYPE_CHECKING:
    from benchmark.data.log import AnswerLog
    from edugraph_core.protocol import Model

ABILITIES = (
    "mastery",
    "embeddings",
    "estimates",
    "new_students",
    "saving",
    "partial_credit",
    "needs_order",
    "needs_times",
    "needs_timestamps",
)
"""What a model declares. `list` shows them, and the contract checks each."""


@dataclass(frozen=True)
class Entry:
    title: str
    target: str | type
    """The model's class, or where to import it from."""
    origin: str
    kind: Kind = "diagnosis"
    mastery: bool = False
    """Whether it has a mastery of its own, which gives it a DOA."""
    embeddings: bool = False
    estimates: bool = False
    """Whether it names its parameters, for `diagnose` to write out."""
    profiles: bool = False
    """Whether its skills are yes or no, so that mastery is the chance of having one."""
    new_students: bool = True
    """Whether it can predict a student from their history, without having trained on them."""
    saving: bool = True
    partial_credit: bool = False
    """Whether it takes credit from 0 to 1, and not only right and wrong."""
    needs_order: bool = False
    needs_times: bool = False
    needs_timestamps: bool = False
    settings: Mapping[str, object] = field(default_factory=dict)
    """Where this model's `paper` preset differs from its class's defaults."""
    parent: str | None = None
    """A model whose trained weights this one starts from."""
    inherited: tuple[str, ...] = ()
    """The settings that the parent must share."""
    tuned_as: str | None = None
    """The model whose tuned settings an ablation takes, so that they differ in one thing alone."""
    source: str = ""
    """For a user's model, the digest of its code when it was registered."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "needs_order", self.needs_order or self.kind == "tracing")
        object.__setattr__(self, "saving", self.saving and self.new_students)

    def model_class(self) -> "type[Model]":
        return resolve_name(self.target) if isinstance(self.target, str) else self.target

    def require_data(self, log: "AnswerLog") -> None:
        if not self.partial_credit:
            require_right_or_wrong(log)
        if self.needs_order and not log.domain.ordered:
            raise UserError(f"{self.title} needs an order or time column, and {log.name} has none")
        if self.needs_times and not (log.answers.seconds > 0).any():
            raise UserError(f"{self.title} needs response times, and {log.name} has none")
        if self.needs_timestamps and not log.has_timestamps:
            raise UserError(f"{self.title} needs timestamps, and {log.name} has none")


def _whole_graph(title: str, target: str) -> Entry:
    """Its students are nodes that questions read from, so it cannot do without them."""
    return Entry(title, target, "baseline", mastery=True, embeddings=True, new_students=False)


def _gcdm(title: str, **settings: object) -> Entry:
    target = "gcdm.model:GCDM"
    return Entry(title, target, "GCDM paper", mastery=True, embeddings=True, settings=settings)


def _marginal(title: str, target: str, **abilities: Any) -> Entry:
    target = f"baselines.psychometric.{target}"
    return Entry(title, target, "classical", estimates=True, **abilities)


def _standard(title: str, target: str, **abilities: Any) -> Entry:
    kind: Kind = "tracing" if target.startswith("tracing.") else "diagnosis"
    return Entry(title, f"baselines.{target}", "standard", kind, **abilities)


MODELS: dict[str, Entry] = {
    "irt": Entry("IRT", "baselines.psychometric.irt:IRT", "baseline"),
    "mirt": Entry("MIRT", "baselines.psychometric.mirt:MIRT", "baseline"),
    "dina": Entry(
        "DINA", "baselines.psychometric.dina:DINA", "baseline", mastery=True, estimates=True
    ),
    "ncdm": Entry("NCDM", "baselines.neural.ncdm:NCDM", "baseline", mastery=True),
    "rcd": _whole_graph("RCD", "baselines.graph.rcd:RCD"),
    "gcn": _whole_graph("GCN", "baselines.graph.gcn:GCN"),
    "rgcn": _whole_graph("RGCN", "baselines.graph.rgcn:RGCN"),
    "sage": _whole_graph("SAGE", "baselines.graph.sage:SAGE"),
    "gin": _whole_graph("GIN", "baselines.graph.gin:GIN"),
    "gat": _whole_graph("GAT", "baselines.graph.gat:GAT"),
    "gcd-irt": Entry("GCD-IRT", "gcdm.extensions:GCDIRT", "GCDM paper"),
    "gcd-mirt": Entry("GCD-MIRT", "gcdm.extensions:GCDMIRT", "GCDM paper"),
    "gcd-ncdm": Entry(
        "GCD-NCDM",
        "gcdm.extensions:GCDNCDM",
        "GCDM paper",
        parent="gcdm",
        inherited=("width", "layers", "heads", "slope", "propagator", "aggregator"),
    ),
    "gcdm-no-aggregator": _gcdm("w/o aggregator", aggregator=False),
    "gcdm-no-propagator": _gcdm("w/o propagator", propagator=False),
    "gcdm": _gcdm("GCDM"),
    "dkt": Entry("DKT", "baselines.tracing.dkt:DKT", "baseline", "tracing"),
    "gkt": Entry("GKT", "baselines.tracing.gkt:GKT", "baseline", "tracing"),
    "gckt": Entry("GCKT", "gckt.model:GCKT", "GCKT paper", "tracing"),
    "gckt-no-time": Entry(
        "GCKT w/o time",
        "gckt.model:GCKT",
        "GCKT paper",
        "tracing",
        settings={"time": "none"},
        tuned_as="gckt",
    ),
    "rasch-mml": _marginal("Rasch (MML)", "irt_mml:RaschMML"),
    "2pl-mml": _marginal("2PL (MML)", "irt_mml:TwoPLMML"),
    "3pl-mml": _marginal("3PL (MML)", "irt_mml:ThreePLMML"),
    "grm-mml": _marginal("GRM (MML)", "graded_mml:GRMMML", partial_credit=True),
    "gpcm-mml": _marginal("GPCM (MML)", "graded_mml:GPCMMML", partial_credit=True),
    "dina-mml": _marginal("DINA (MML)", "dina_mml:DINAMML", mastery=True, profiles=True),
    "gdina-mml": _marginal("G-DINA (MML)", "dina_mml:GDINAMML", mastery=True, profiles=True),
    "bifactor": Entry(
        "Bifactor",
        "baselines.bifactor.model:Bifactor",
        "classical",
        mastery=True,
        estimates=True,
        partial_credit=True,
    ),
    "kancd": _standard("KaNCD", "neural.kancd:KaNCD", mastery=True),
    "kscd": _standard("KSCD", "neural.kscd:KSCD", mastery=True),
    "orcdf": _standard("ORCDF", "graph.orcdf:ORCDF", mastery=True, new_students=False),
    "bkt": _standard("BKT", "tracing.bkt:BKT", settings={"forgets": False}),
    "pfa": _standard("PFA", "tracing.pfa:PFA"),
    "best-lr": _standard("Best-LR", "tracing.best_lr:BestLR"),
    "das3h": _standard("DAS3H", "tracing.das3h:DAS3H", needs_timestamps=True),
    "dkt-plus": _standard("DKT+", "tracing.dkt_plus:DKTPlus"),
    "dkvmn": _standard("DKVMN", "tracing.dkvmn:DKVMN"),
    "sakt": _standard("SAKT", "tracing.sakt:SAKT"),
    "akt": _standard("AKT", "tracing.akt:AKT"),
    "simplekt": _standard("simpleKT", "tracing.simplekt:SimpleKT"),
    "question-mean": Entry(
        "Question mean", "baselines.reference.question_mean:QuestionMean", "reference"
    ),
    "rasch": Entry("Rasch", "baselines.reference.logistic:Rasch", "reference"),
    "logistic": Entry(
        "Logistic", "baselines.reference.logistic:Logistic", "reference", mastery=True
    ),
    "history-logistic": Entry(
        "History logistic",
        "baselines.reference.history_logistic:HistoryLogistic",
        "reference",
        "tracing",
    ),
    "boosted": Entry(
        "Boosted trees", "baselines.reference.boosted:Boosted", "reference", "tracing", saving=False
    ),
    "gcdm-plus": Entry("GCDM+ (ours)", "gcdm.plus:GCDMPlus", "ours", mastery=True),
    "gckt-plus": Entry("GCKT+ (ours)", "gckt.plus:GCKTPlus", "ours", "tracing"),
}


def entry(name: str) -> Entry:
    return MODELS[choose(name, MODELS, "model")]


def name_in(label: str) -> str:
    """The model behind a label that may carry settings: `gcdm` for `gcdm:layers=2`."""
    return label.partition(":")[0]


def kind_of(label: str) -> Kind:
    return entry(name_in(label)).kind
