"""Multidimensional item response theory, in EduCDM's form."""

from dataclasses import dataclass
from typing import ClassVar

import torch
from torch import Tensor, nn
from torch.nn.functional import softplus

from edugraph_core.data import Answers, Domain
from edugraph_core.diagnosis import DiagnosisModel, Pairs
from edugraph_core.layers.dense import take
from edugraph_core.protocol import LogRange, SearchSpace
from edugraph_core.training import TrainingConfig


@dataclass(frozen=True, kw_only=True)
class MIRTConfig(TrainingConfig):
    batch_size: int = 256
    width: int = 16
    init_std: float = 1.0


class MIRT(DiagnosisModel):
    """p = s(a . theta - b), with a > 0. theta is [students, width], a is [questions, width]."""

    Config = MIRTConfig
    search_space: ClassVar[SearchSpace] = {
        "lr": LogRange(1e-3, 2e-2),
        "weight_decay": LogRange(1e-7, 1e-4),
        "batch_size": (1024, 4096),
        "width": (4, 16, 32, 64),
        "init_std": (0.01, 0.1),
    }

    def __init__(self, config: MIRTConfig, domain: Domain, train: Answers) -> None:
        super().__init__(config, domain, train)
        std = config.init_std
        self.ability = nn.Parameter(torch.randn(domain.students, config.width) * std)
        self.discrimination = nn.Parameter(torch.randn(domain.questions, config.width) * std)
        self.difficulty = nn.Parameter(torch.randn(domain.questions) * std)

    def forward(self, pairs: Pairs) -> Tensor:
        discrimination = softplus(take(self.discrimination, pairs.question))
        ability = take(self.ability, pairs.student)
        return (discrimination * ability).sum(1) - take(self.difficulty, pairs.question)
