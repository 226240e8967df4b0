"""GCDM: the encoder under a linear head (Eqs. 15 to 17)."""

from typing import ClassVar

import torch
from torch import Tensor

from edugraph_core.data import Answers, Domain, Floats
from edugraph_core.diagnosis import DiagnosisModel, Pairs
from edugraph_core.layers.heads import LinearHead
from edugraph_core.protocol import LogRange, SearchSpace
from gcdm.encoder import Encoder, GCDMConfig


class GCDM(DiagnosisModel):
    Config = GCDMConfig
    search_space: ClassVar[SearchSpace] = {
        "lr": LogRange(5e-4, 1e-2),
        "weight_decay": LogRange(1e-8, 1e-4),
        "batch_size": (4096, 8192),
        "width": (16, 32, 64),
        "dropout": (0.0, 0.2, 0.4),
    }

    def __init__(self, config: GCDMConfig, domain: Domain, train: Answers) -> None:
        super().__init__(config, domain, train)
        self.encoder = Encoder(config, domain, train)
        self.head = LinearHead(config.width, config.dropout)

    def forward(self, pairs: Pairs) -> Tensor:
        return self.head(*self.encoder(pairs))

    @torch.no_grad()
    def mastery(self) -> Floats:
        students, _ = self.encoder.encode_all()
        return self.head.mastery(students, self.encoder.skills)

    @torch.no_grad()
    def embeddings(self) -> dict[str, Floats]:
        students, questions = self.encoder.encode_all()
        nodes = {"student": students, "question": questions, "skill": self.encoder.skills}
        return {kind: x.detach().cpu().numpy() for kind, x in nodes.items()}
