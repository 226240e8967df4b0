"""Context-aware attentive knowledge tracing (Ghosh, Heffernan and Lan 2020)."""

from dataclasses import dataclass
from typing import Any, ClassVar

import torch
from torch import Tensor, nn
from torch.nn.functional import softplus

from baselines.tracing.monotonic_attention import monotonic_attention
from baselines.tracing.transformer import AttentionConfig, Block, RaschAttentionModel
from edugraph_core.data import Answers, Domain
from edugraph_core.layers.dense import take
from edugraph_core.sequences.buckets import Buckets
from edugraph_core.sequences.steps import Steps


@dataclass(frozen=True, kw_only=True)
class AKTConfig(AttentionConfig):
    lr: float = 1e-4
    blocks: int = 4
    penalty: float = 1e-5
    """On the square of each answer's mu."""


class MonotonicBlock(Block):
    """Its scores fade with distance, at a rate softplus(gamma) for each head."""

    def __init__(self, config: AKTConfig, *, strict: bool = False, feed: bool = True) -> None:
        super().__init__(config, strict=strict, feed=feed)
        self.gamma = nn.Parameter(torch.empty(config.heads).uniform_(-1, 1))

    def attend(self, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        return monotonic_attention(query, key, value, softplus(self.gamma), int(self.strict))


class AKT(RaschAttentionModel):
    """x = c_skill + mu d_skill and y = c_skill + g_answer + mu (f_answer + d_skill).

    One stack encodes y. A second alternates attention over x with attention from x to x whose
    values are strictly earlier y.
    """

    Config: ClassVar[Any] = AKTConfig

    def __init__(self, config: AKTConfig, domain: Domain, train: Answers) -> None:
        super().__init__(config, domain, train, difficulty_width=1)
        self.answer_variations = nn.Embedding(2, config.width)
        blocks = range(config.blocks)
        self.over_y = nn.ModuleList(MonotonicBlock(config) for _ in blocks)
        self.over_x = nn.ModuleList(MonotonicBlock(config, feed=False) for _ in blocks)
        self.retrievers = nn.ModuleList(MonotonicBlock(config, strict=True) for _ in blocks)

    def forward(self, steps: Steps) -> Tensor:
        buckets = Buckets(steps, self.device)
        concept, variation, mu, answer = self.embed(steps)
        plain = concept + mu * variation  # [answers, width]
        of_answer = take(self.answer_variations.weight, self.tensor(steps.answers.correct).long())
        x = question = buckets.spread(plain)  # [slots, width]
        y = buckets.spread(plain + answer + mu * of_answer)
        for block in self.over_y:
            y = block(y, y, buckets)
        for block, retriever in zip(self.over_x, self.retrievers, strict=True):
            x = retriever(block(x, x, buckets), y, buckets)
        return buckets.packed(self.output(torch.cat([x, question], dim=1))[:, 0])

    def loss(self, batch: Steps, correct: Tensor) -> Tensor:
        mu = take(self.difficulties, self.tensor(batch.question))
        return super().loss(batch, correct) + self.config.penalty * mu.square().sum()
