"""GCDM's encoder under the heads of IRT, MIRT and NCDM (Eqs. 20, 22 and 24)."""

import torch
from torch import Tensor, nn
from torch.nn.functional import softplus

from edugraph_core.data import Answers, Domain
from edugraph_core.diagnosis import DiagnosisModel, Pairs
from edugraph_core.graphs.edges import Incoming
from edugraph_core.layers.dense import dropout, sum_by, take
from edugraph_core.layers.heads import MonotoneHead, irt_logit
from edugraph_core.layers.tables import xavier
from edugraph_core.protocol import Weights
from gcdm.encoder import Encoder, GCDMConfig


class Extension(DiagnosisModel):
    """The encoder, with linear maps from its output to ability and difficulty."""

    Config = GCDMConfig

    def __init__(self, config: GCDMConfig, domain: Domain, train: Answers, values: int) -> None:
        super().__init__(config, domain, train)
        self.encoder = Encoder(config, domain, train)
        self.ability = xavier(nn.Linear(config.width, values, bias=False))
        self.difficulty = xavier(nn.Linear(config.width, values))

    def encode(self, pairs: Pairs) -> tuple[Tensor, Tensor]:
        student, question = self.encoder(pairs)
        rate = self.config.dropout
        return dropout(student, rate, self.training), dropout(question, rate, self.training)

    def margins(self, pairs: Pairs) -> tuple[Tensor, Incoming]:
        """Q * (e_s - e_q), for the question's own skills only."""
        links = self.encoder.links.into(pairs.question)
        student, question = (take(x, links.owner) for x in self.encode(pairs))
        ability = student * take(self.ability.weight, links.source)
        difficulty = question * take(self.difficulty.weight, links.source)
        return (ability - difficulty).sum(1) - take(self.difficulty.bias, links.source), links


class GCDIRT(Extension):
    """Eq. 20."""

    def __init__(self, config: GCDMConfig, domain: Domain, train: Answers) -> None:
        super().__init__(config, domain, train, values=1)
        self.discrimination = nn.Parameter(torch.zeros(domain.questions))

    def forward(self, pairs: Pairs) -> Tensor:
        student, question = self.encode(pairs)
        discrimination = softplus(take(self.discrimination, pairs.question))
        return irt_logit(
            self.ability(student)[:, 0], self.difficulty(question)[:, 0], discrimination
        )


class GCDMIRT(Extension):
    """Eq. 22."""

    def __init__(self, config: GCDMConfig, domain: Domain, train: Answers) -> None:
        super().__init__(config, domain, train, values=domain.skills)

    def forward(self, pairs: Pairs) -> Tensor:
        margins, links = self.margins(pairs)
        return sum_by(margins, links.owner, len(pairs.question))


class GCDNCDM(Extension):
    """Eq. 24, on an encoder that GCDM has trained."""

    def __init__(self, config: GCDMConfig, domain: Domain, train: Answers) -> None:
        super().__init__(config, domain, train, values=domain.skills)
        self.discrimination = nn.Parameter(torch.zeros(domain.questions))
        self.head = MonotoneHead(domain.skills, config.dropout)

    def start_from(self, gcdm: Weights) -> None:
        names = self.encoder.state_dict()
        self.encoder.load_state_dict(
            {name: torch.tensor(gcdm[f"encoder.{name}"]) for name in names}
        )

    def forward(self, pairs: Pairs) -> Tensor:
        margins, links = self.margins(pairs)
        discrimination = softplus(take(self.discrimination, pairs.question))
        return self.head(margins * take(discrimination, links.owner), links)

    def after_step(self) -> None:
        self.head.project()
