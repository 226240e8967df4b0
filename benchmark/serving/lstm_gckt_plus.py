"""GCKT+ as formats 1 and 2 hold it, with an LSTM. It only predicts, and only `upgrades` uses it."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, ClassVar

import numpy as np
import torch
from scipy.special import expit
from torch import Tensor, nn

from edugraph_core.data import Answers, Domain, Floats, Ids
from edugraph_core.layers.dense import take
from edugraph_core.protocol import UnsuitableError
from edugraph_core.sequences.history import Earlier
from edugraph_core.sequences.recurrent import states_before
from edugraph_core.sequences.skill_means import embedded, mean_over_skills
from edugraph_core.sequences.steps import Places, Steps
from edugraph_core.tracing import TracingModel, reads_asked
from gckt.time_weight import time_weight

QUESTION, OUTCOME, TALLY = 3, 7, 6
"""The number of columns that each kind of feature has."""


class LSTMGCKTPlus(TracingModel):
    Config: ClassVar[Any] = SimpleNamespace
    zero_is_typical = True

    def __init__(self, config: Any, domain: Domain, train: Answers) -> None:
        super().__init__(config, domain, train)
        shapes = {
            "time_scale": (3,),
            "mean_weight": (1,),
            "overall": (2, 1),
            "skill": (2, domain.skills),
            "question": (2, domain.questions),
            "answers": (domain.questions,),
        }
        self.counted = {name: np.zeros(shape) for name, shape in shapes.items()}
        self.skills = nn.Parameter(torch.zeros(domain.skills, config.embedding))
        embedding = config.embedding + config.rank
        if config.rank:
            self.questions = nn.Parameter(torch.zeros(domain.questions, config.rank))
            self.bilinear = nn.Linear(config.width, embedding, bias=False)
        self.lstm = nn.LSTM(OUTCOME + 2 * embedding, config.width)
        known = QUESTION + (3 * TALLY + OUTCOME) * config.tallies
        self.hidden = nn.Linear(known + embedding + config.width * config.lstm, config.width)
        self.output = nn.Linear(known + config.width, 1)

    @classmethod
    def check(cls, config: Any, domain: Domain, answers: Answers) -> None:
        raise UnsuitableError("it was saved with an earlier design, so fit it afresh")

    @reads_asked
    def forward(self, steps: Steps) -> Tensor:
        asked, outcome = steps.asked, self.outcome(steps)
        known = [self.tensor(self.question(asked))]
        if self.config.tallies:
            of_answers, of_links = map(self.tensor, self.past(steps, outcome))
            known += [of_answers, mean_over_skills(of_links, asked)]
        inputs = [*known, self.vector_of(asked)]
        if self.config.lstm:
            vector = self.vector_of(steps)
            sign = self.tensor(2 * steps.answers.correct - 1)[:, None]
            seen = torch.cat([self.tensor(outcome), vector, vector * sign], dim=1)
            inputs.append(take(states_before(self.lstm, steps, seen), self.tensor(asked.beside)))
        hidden = self.hidden(torch.cat(inputs, dim=1)).relu()
        logit = self.output(torch.cat([*known, hidden], dim=1))[:, 0]
        if self.config.rank and self.config.lstm:
            logit = logit + (self.bilinear(inputs[-1]) * inputs[-2]).sum(1)
        return logit

    def vector_of(self, places: Places) -> Tensor:
        skill = embedded(self.skills, places.link_skill, places)
        if not self.config.rank:
            return skill
        return torch.cat([skill, take(self.questions, self.tensor(places.question))], dim=1)

    def question(self, places: Places) -> Floats:
        """The question's easiness, its usual slowness, and how unsure those are."""
        counted, answer = self.counted, places.link_answer
        own = counted["question"][:, places.question] * self.config.difficulty
        of_skills = [np.bincount(answer, effect[places.link_skill]) for effect in counted["skill"]]
        effects = counted["overall"] + of_skills / np.bincount(answer) + own
        return np.column_stack([*effects, 1 / (counted["answers"][places.question] + 1)])

    def outcome(self, steps: Steps) -> Floats:
        right, usual = steps.answers.correct, self.question(steps)[:, :2]
        weight = time_weight(steps.answers.seconds, self.counted["time_scale"], "log")
        slowness = 5 * (weight - self.counted["mean_weight"])
        surprise, delay = right - expit(usual[:, 0]), slowness - usual[:, 1]
        return np.column_stack(
            [2 * surprise, delay * right, delay * (1 - right), 2 * right - 1, slowness, usual]
        )

    def past(self, steps: Steps, outcome: Floats) -> tuple[Floats, Floats]:
        """Tallies overall and on the question; then for each link, on its skill."""
        right, domain, answer = steps.answers.correct, self.domain, steps.link_answer
        sent = np.column_stack([right, 1 - right, outcome[:, :3]])

        def earlier(group: Callable[[Places], Ids], place: Callable[[Places], Ids]) -> Earlier:
            return Earlier(group(steps), place(steps), (group(steps.asked), place(steps.asked)))

        overall = earlier(lambda p: p.history, lambda p: p.step)
        on_question = earlier(lambda p: p.history * domain.questions + p.question, lambda p: p.step)
        on_skill = earlier(
            lambda p: p.link_history * domain.skills + p.link_skill, lambda p: p.link_step
        )
        latest = np.vstack([outcome[answer], np.zeros(OUTCOME)])[on_skill.last()]
        return (
            np.hstack([_tally(overall.sums(sent)), _tally(on_question.sums(sent))]),
            np.hstack([_tally(on_skill.sums(sent[answer])), latest]),
        )


def _tally(sums: Floats) -> Floats:
    count = sums[:, :1] + sums[:, 1:2]
    return np.hstack([np.log1p(sums[:, :2]) - 1, 2 * sums[:, 2:] / (count + 2), count == 0])
