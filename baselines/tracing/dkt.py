"""Deep knowledge tracing (Piech et al. 2015)."""

from typing import ClassVar

import torch
from torch import Tensor, nn

from edugraph_core.data import Answers, Domain, Floats, Ids, Queries
from edugraph_core.layers.dense import take
from edugraph_core.layers.heads import logit_of_mean
from edugraph_core.layers.means import mean_by
from edugraph_core.protocol import LogRange, SearchSpace
from edugraph_core.sequences.recurrent import states_before
from edugraph_core.sequences.skill_means import embedded
from edugraph_core.sequences.steps import Steps
from edugraph_core.tracing import TracingConfig, TracingModel, reads_asked

LSTMState = tuple[Tensor, Tensor]


class DKT(TracingModel):
    """An embedding of (skill, answer), an LSTM and one logit a skill.

    An answer with several skills enters as the mean of their embeddings, and is predicted as the
    mean of their probabilities. Only those skills' logits are computed.
    """

    search_space: ClassVar[SearchSpace] = {
        "lr": LogRange(2e-3, 3e-2),
        "weight_decay": LogRange(1e-6, 1e-3),
        "batch_size": (32, 64, 128),
        "width": (16, 32, 64, 200),
    }

    def __init__(self, config: TracingConfig, domain: Domain, train: Answers) -> None:
        super().__init__(config, domain, train)
        self.outcomes = nn.Embedding(2 * domain.skills, config.embedding)
        self.lstm = nn.LSTM(config.embedding, config.width)
        self.output = nn.Linear(config.width, domain.skills)

    def states(self, steps: Steps) -> Tensor:
        """[answers, width], just before each."""
        inputs = embedded(self.outcomes.weight, steps.link_outcome, steps)
        return states_before(self.lstm, steps, inputs)

    @reads_asked
    def forward(self, steps: Steps) -> Tensor:
        asked = steps.asked
        states = take(self.states(steps), self.tensor(asked.beside[asked.link_answer]))
        return self.logits(states, asked.link_answer, asked.link_skill, len(asked))

    def logits(self, states: Tensor, owner: Ids, skill: Ids, questions: int) -> Tensor:
        """[questions], from a state for each of their skills or one for all."""
        weight, bias = (take(x, self.tensor(skill)) for x in (self.output.weight, self.output.bias))
        return logit_of_mean((states * weight).sum(1) + bias, self.tensor(owner), questions)

    @torch.inference_mode()
    def remember(self, memory: LSTMState | None, answers: Answers) -> LSTMState:
        row, skill = self.domain.skills_of(answers.question)
        outcome = self.tensor(2 * skill + answers.correct[row].astype(int))
        inputs = mean_by(take(self.outcomes.weight, outcome), self.tensor(row), len(answers))
        return self.lstm(inputs, memory)[1]

    @torch.inference_mode()
    def predict_from(self, memory: LSTMState, asked: Queries) -> Floats:
        links = self.domain.skills_of(asked.question)
        return self.logits(memory[0], *links, len(asked.question)).sigmoid().numpy()
