"""Item response theory, with EduCDM's settings."""

from dataclasses import dataclass
from typing import ClassVar, Literal

import torch
from torch import Tensor, nn
from torch.nn.functional import softplus

from edugraph_core.data import Answers, Domain
from edugraph_core.diagnosis import DiagnosisModel, Pairs
from edugraph_core.layers.dense import take
from edugraph_core.layers.heads import irt_logit
from edugraph_core.protocol import LogRange, SearchSpace
from edugraph_core.training import TrainingConfig


@dataclass(frozen=True, kw_only=True)
class IRTConfig(TrainingConfig):
    batch_size: int = 256
    parameters: Literal[1, 2, 3] = 3
    init_std: float = 1.0


class IRT(DiagnosisModel):
    """p = c + (1 - c) s(D a (theta - b)). Two parameters fix c = 0, and one also fixes a = 1.

    `ability` is [students], and `questions` is [parameters, questions].
    """

    Config = IRTConfig
    search_space: ClassVar[SearchSpace] = {
        "lr": LogRange(2e-3, 3e-2),
        "weight_decay": LogRange(1e-7, 3e-5),
        "batch_size": (1024, 4096),
        "parameters": (1, 2, 3),
        "init_std": (0.01, 0.1),
    }

    def __init__(self, config: IRTConfig, domain: Domain, train: Answers) -> None:
        super().__init__(config, domain, train)
        self.ability = nn.Parameter(torch.randn(domain.students) * config.init_std)
        # The rows are b, then a before softplus, then c before the sigmoid.
        self.questions = nn.Parameter(
            torch.randn(config.parameters, domain.questions) * config.init_std
        )

    def forward(self, pairs: Pairs) -> Tensor:
        difficulty, *others = self.questions.index_select(1, pairs.question).unbind()
        discrimination = softplus(others[0]) if others else 1.0
        logit = irt_logit(take(self.ability, pairs.student), difficulty, discrimination)
        if self.config.parameters < 3:
            return logit
        # With c = s(g) and z the logit without guessing, the odds are e^z + e^g (1 + e^z).
        return torch.logaddexp(logit, others[1] + softplus(logit))
