"""What SAKT, AKT and simpleKT share: a block of causal attention, and a limit on its reach."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import pad, scaled_dot_product_attention

from edugraph_core.data import Answers, Domain, Floats, Queries, pieces, ranges
from edugraph_core.layers.dense import take
from edugraph_core.layers.modules import Dropout, Linear
from edugraph_core.protocol import LogRange, SearchSpace, require
from edugraph_core.sequences.buckets import Buckets
from edugraph_core.sequences.skill_means import embedded
from edugraph_core.sequences.steps import Steps
from edugraph_core.sequences.windows import scoring_pieces, skipped
from edugraph_core.tracing import SequenceConfig, TracingModel


@dataclass(frozen=True, kw_only=True)
class AttentionConfig(SequenceConfig):
    """`window` is also the most earlier answers that it attends to in prediction."""

    width: int = 256
    heads: int = 8
    blocks: int = 1
    dropout: float = 0.2

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.width % self.heads == 0, "width must be a multiple of heads")
        require(self.blocks > 0, "blocks must be above 0")


class Block(nn.Module):
    """x <- norm(x + attention(x, keys, values)), and then x <- norm(x + feed-forward(x)).

    All are [slots, width]. A step attends to itself and earlier ones or, if `strict`, to earlier
    ones alone. A first step then gets zeros from attention.
    """

    def __init__(
        self, config: AttentionConfig, *, strict: bool, own_keys: bool = False, feed: bool = True
    ) -> None:
        super().__init__()
        width, self.heads, self.strict = config.width, config.heads, strict
        self.query, self.value, self.output = (Linear(width, width) for _ in range(3))
        self.key = Linear(width, width) if own_keys else None
        """Without it, the queries are also the keys."""
        self.drop = Dropout(config.dropout)
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(1 + feed))
        layers = (Linear(width, width), nn.ReLU(inplace=True), self.drop, Linear(width, width))
        self.feed = nn.Sequential(*layers) if feed else None

    def attend(self, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        """Causal, over [histories, heads, steps, width / heads]."""
        return scaled_dot_product_attention(query, key, value, is_causal=True)

    def forward(self, x: Tensor, values: Tensor, buckets: Buckets) -> Tensor:
        queries = self.query(x)
        keys = self.key(values) if self.key else queries
        each = (buckets.heads(part, self.heads) for part in (queries, keys, self.value(values)))
        gathered = []
        for query, key, value in zip(*each, strict=True):
            if not self.strict:
                gathered.append(self.attend(query, key, value))
            elif query.shape[2] > 1:
                later = self.attend(query[:, :, 1:], key[:, :, :-1], value[:, :, :-1])
                gathered.append(pad(later, (0, 0, 1, 0)))
            else:
                gathered.append(torch.zeros_like(value))
        x = self.norms[0](x + self.drop(self.output(buckets.joined(gathered))))
        return self.norms[1](x + self.drop(self.feed(x))) if self.feed else x


class AttentionModel(TracingModel):
    """A history longer than the window is predicted in overlapping pieces, at a linear cost."""

    Config: ClassVar[Any] = AttentionConfig
    zero_is_typical = True
    search_space: ClassVar[SearchSpace] = {
        "lr": LogRange(5e-4, 5e-3),
        "dropout": (0.1, 0.2, 0.3),
        "width": (32, 64, 256),
        "heads": (2, 4),
        "blocks": (1,),
    }
    """It has the sources' width. Their further blocks take several times as long on a processor."""

    def predict(self, answers: Answers) -> Floats:
        cut, row = scoring_pieces(answers, self.config.window)
        return super().predict(cut)[row]

    def predict_ahead(self, history: Answers, asked: Queries) -> Floats:
        """Each question gets a copy of the piece of history that `predict` would give it."""
        before = skipped(asked.seen, self.config.window)
        start, seen = np.searchsorted(history.student, asked.student) + before, asked.seen - before
        chances = []
        for some in pieces(seen + 1, 100_000):
            owner, row = ranges(start[some], seen[some])
            copies = replace(history[row], student=owner)
            own = asked.take(some)._replace(student=np.arange(len(seen[some])), seen=seen[some])
            chances.append(super().predict_ahead(copies, own))
        return np.concatenate(chances)


class RaschAttentionModel(AttentionModel):
    """AKT's embeddings, where a question is its skill moved by its difficulty, and its output."""

    has_questions: Tensor

    def __init__(
        self, config: AttentionConfig, domain: Domain, train: Answers, difficulty_width: int
    ) -> None:
        super().__init__(config, domain, train)
        width, after = config.width, (nn.ReLU(inplace=True), Dropout(config.dropout))
        self.concepts, self.variations = (nn.Embedding(domain.skills, width) for _ in range(2))
        self.answers = nn.Embedding(2, width)
        self.difficulties = nn.Parameter(torch.zeros(domain.questions, difficulty_width))
        self.register_buffer(
            "has_questions", torch.tensor(np.bincount(domain.link_skill).max() > 1)
        )
        self.output = nn.Sequential(
            Linear(2 * width, 2 * width), *after, Linear(2 * width, width), *after, Linear(width, 1)
        )

    def embed(self, steps: Steps) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """c_skill, d_skill, the difficulty and g_answer. Without question ids, difficulty is 0."""
        return (
            embedded(self.concepts.weight, steps.link_skill, steps),
            embedded(self.variations.weight, steps.link_skill, steps),
            take(self.difficulties, self.tensor(steps.question)) * self.has_questions,
            take(self.answers.weight, self.tensor(steps.answers.correct).long()),
        )
