"""DKT+ (Yeung and Yeung 2018)."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from baselines.tracing.dkt import DKT
from edugraph_core.data import Ids
from edugraph_core.layers.dense import take
from edugraph_core.layers.heads import logit_of_mean
from edugraph_core.protocol import LogRange, SearchSpace
from edugraph_core.sequences.steps import Steps
from edugraph_core.tracing import TracingConfig


@dataclass(frozen=True, kw_only=True)
class DKTPlusConfig(TracingConfig):
    lr: float = 1e-3
    width: int = 200
    embedding: int = 200
    reconstruction: float = 0.01
    waviness_l1: float = 0.003
    waviness_l2: float = 3.0


class DKTPlus(DKT):
    """DKT, whose outputs must also fit the answer just given, and change little at each step."""

    Config = DKTPlusConfig
    search_space: ClassVar[SearchSpace] = {
        **DKT.search_space,
        "lr": LogRange(2e-3, 2e-2),
        "embedding": (32,),
    }

    def loss(self, batch: Steps, correct: Tensor) -> Tensor:
        config, skills, going = self.config, self.domain.skills, batch.going
        logits = self.output(self.states(batch))  # [answers, K]
        later = np.arange(going[0], len(batch))
        previous = later - going[batch.step[later] - 1]

        def entropy(answers: Ids) -> Tensor:
            """Of the outputs just before `later`, against these answers."""
            owner, skill = self.domain.skills_of(batch.question[answers])
            chosen = take(logits.flatten(), self.tensor(later[owner] * skills + skill))
            logit = logit_of_mean(chosen, self.tensor(owner), len(answers))
            return binary_cross_entropy_with_logits(logit, take(correct, self.tensor(answers)))

        outputs, third = logits.sigmoid(), going[:2].sum()
        change = (outputs[third:] - take(outputs, self.tensor(previous[going[1] :]))).flatten()
        waviness = config.waviness_l1 * change.abs().sum() + config.waviness_l2 * change.dot(change)
        return (
            entropy(later)
            + config.reconstruction * entropy(previous)
            + waviness / max(1, len(change))
        )
