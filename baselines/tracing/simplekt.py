"""simpleKT (Liu et al. 2023)."""

from dataclasses import dataclass
from typing import Any, ClassVar

import torch
from torch import Tensor, nn

from baselines.tracing.transformer import AttentionConfig, Block, RaschAttentionModel
from edugraph_core.data import Answers, Domain
from edugraph_core.layers.dense import take
from edugraph_core.sequences.buckets import Buckets
from edugraph_core.sequences.steps import Steps


@dataclass(frozen=True, kw_only=True)
class SimpleKTConfig(AttentionConfig):
    lr: float = 1e-4
    heads: int = 4
    blocks: int = 2
    dropout: float = 0.1


class SimpleKT(RaschAttentionModel):
    """x = c_skill + m_question * d_skill attends to x, with strictly earlier y = c_skill + g_answer
    as the values. m is a vector.
    """

    Config: ClassVar[Any] = SimpleKTConfig
    positions: Tensor

    def __init__(self, config: SimpleKTConfig, domain: Domain, train: Answers) -> None:
        super().__init__(config, domain, train, difficulty_width=config.width)
        self.blocks = nn.ModuleList(Block(config, strict=True) for _ in range(config.blocks))
        column = torch.arange(config.width)
        angle = torch.arange(config.window + 1)[:, None] / 1e4 ** (column // 2 * 2 / config.width)
        sinusoids = angle.sin().where(column % 2 == 0, angle.cos())
        self.register_buffer("positions", sinusoids, persistent=False)

    def forward(self, steps: Steps) -> Tensor:
        buckets = Buckets(steps, self.device)
        concept, variation, difficulty, answer = self.embed(steps)
        question = buckets.spread(concept + difficulty * variation)  # [slots, width]
        place = take(self.positions, buckets.step)
        x, y = question + place, buckets.spread(concept + answer) + place
        for block in self.blocks:
            x = block(x, y, buckets)
        return buckets.packed(self.output(torch.cat([x, question], dim=1))[:, 0])
