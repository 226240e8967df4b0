"""Self-attentive knowledge tracing (Pandey and Karypis 2019)."""

from torch import Tensor, nn

from baselines.tracing.transformer import AttentionConfig, AttentionModel, Block
from edugraph_core.data import Answers, Domain
from edugraph_core.layers.dense import take
from edugraph_core.layers.modules import Dropout, Linear
from edugraph_core.sequences.buckets import Buckets
from edugraph_core.sequences.skill_means import embedded
from edugraph_core.sequences.steps import Steps


class SAKT(AttentionModel):
    """The skill to predict attends to earlier (skill, answer) embeddings plus their positions."""

    def __init__(self, config: AttentionConfig, domain: Domain, train: Answers) -> None:
        super().__init__(config, domain, train)
        self.skills = nn.Embedding(domain.skills, config.width)
        self.outcomes = nn.Embedding(2 * domain.skills, config.width)
        self.positions = nn.Embedding(config.window + 1, config.width)
        for table in (self.skills, self.outcomes, self.positions):
            nn.init.normal_(table.weight, std=0.1)
        self.blocks = nn.ModuleList(
            Block(config, strict=True, own_keys=True) for _ in range(config.blocks)
        )
        self.output = nn.Sequential(Dropout(config.dropout), Linear(config.width, 1))

    def forward(self, steps: Steps) -> Tensor:
        buckets = Buckets(steps, self.device)
        x = buckets.spread(embedded(self.skills.weight, steps.link_skill, steps))  # [slots, width]
        y = buckets.spread(embedded(self.outcomes.weight, steps.link_outcome, steps))
        y = y + take(self.positions.weight, buckets.step)
        for block in self.blocks:
            x = block(x, y, buckets)
        return buckets.packed(self.output(x)[:, 0])
