"""Graph-based knowledge tracing (Nakagawa, Iwasawa and Matsuo 2019)."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from edugraph_core.data import Answers, Domain, Floats, ranges
from edugraph_core.layers.dense import linear, sum_by, take
from edugraph_core.layers.heads import logit_of_mean
from edugraph_core.sequences.skill_states import SkillGraphConfig, SkillStateModel
from edugraph_core.sequences.steps import Steps
from edugraph_core.tracing import reads_asked


@dataclass(frozen=True, kw_only=True)
class GKTConfig(SkillGraphConfig):
    lr: float = 3e-2


class Cells:
    """The (student, skill) states that a batch will read, and the messages between them.

    A state's update needs only itself and the answered skills' states. So a state that no later
    answer reads can never affect a prediction, and is not computed. Cells are sorted by their
    last use, latest first, so those still needed are always the first few.
    """

    def __init__(self, steps: Steps, adjacency: Floats) -> None:
        skills, step = len(adjacency), steps.link_step
        readers = [steps] if steps.others is None else [steps, steps.others]
        keys, key_of_link = np.unique(
            np.concatenate([r.link_history * skills + r.link_skill for r in readers]),
            return_inverse=True,
        )
        last = np.zeros_like(keys)
        np.maximum.at(last, key_of_link, np.concatenate([r.link_step for r in readers]))
        order = np.argsort(-last, kind="stable")
        cell_of_key = np.argsort(order)
        self.skill = keys[order] % skills
        self.of_link, self.of_others = np.split(cell_of_key[key_of_link], [len(step)])
        self.needed: list[int] = np.searchsorted(
            -last[order], -np.arange(step[-1] + 2), "right"
        ).tolist()
        """For each step, how many cells it or a later one reads."""

        first = np.searchsorted(keys, np.arange(steps.going[0] + 1) * skills)
        link, key = ranges(first[steps.link_history], np.diff(first)[steps.link_history])
        source, target = steps.link_skill[link], keys[key] % skills
        weight = np.stack([adjacency[source, target], adjacency[target, source]], axis=1)
        answered = np.isin(
            steps.link_answer[link] * skills + target, steps.link_answer * skills + steps.link_skill
        )
        kept = (last[key] > step[link]) & ~answered & (weight[:, 0] + weight[:, 1] > 0)
        link = link[kept]
        self.pair_step = step[link]
        self.pair_link = link - np.searchsorted(step, np.arange(len(steps.going)))[self.pair_step]
        """The sending link, counted within its step."""
        self.pair_cell = cell_of_key[key[kept]]
        self.pair_weight = weight[kept] * steps.link_share[link, None]


class GKT(SkillStateModel):
    """With h'_k = [h_k, e_k], and the (skill, answer) embedding for an answered skill i:

        m_i = f_self(h'_i)
        m_k = mean over i of A_ik f_out([h'_i, h'_k]) + A_ki f_in([h'_i, h'_k])

    `sender` and `receiver` are the two halves of the first layers of f_out and f_in, side by side.
    """

    Config = GKTConfig

    def __init__(self, config: SkillGraphConfig, domain: Domain, train: Answers) -> None:
        super().__init__(config, domain, train)
        width, joined = config.width, config.width + config.embedding
        self.f_self = nn.Sequential(nn.Linear(joined, width), nn.ReLU(), nn.Linear(width, width))
        self.sender = nn.Linear(joined, 2 * width)
        self.receiver = nn.Linear(joined, 2 * width, bias=False)
        self.second = nn.Linear(2 * width, width, bias=False)
        self.second_bias = nn.Parameter(torch.zeros(2, width))
        self.output = nn.Linear(width, 1)

    @reads_asked
    def forward(self, steps: Steps) -> Tensor:
        cells, width = Cells(steps, self.counted["adjacency"]), self.config.width
        asked = steps.asked
        links, pairs = steps.per_step(steps.link_step), steps.per_step(cells.pair_step)
        of_state, of_skill = self.receiver.weight.split([width, self.config.embedding], dim=1)
        of_state = of_state.contiguous()
        pair_skill = self.tensor(cells.skill[cells.pair_cell])
        per_step = zip(
            cells.needed[1:],
            self.tensor(cells.of_link).split(links),
            take(self.outcomes.weight, self.tensor(steps.link_outcome)).split(links),
            self.tensor(cells.pair_link).split(pairs),
            self.tensor(cells.pair_cell).split(pairs),
            self.tensor(cells.pair_weight).split(pairs),
            pair_skill.split(pairs),
            self.tensor(cells.of_others).split(
                steps.per_step(asked.link_step[: len(cells.of_others)])
            ),
            strict=True,
        )
        skill_part = self.skills.weight @ of_skill.T
        strength, gates = take(self.update.strength, self.tensor(cells.skill)), self.update.gates()
        state, read = strength.new_zeros(len(strength), width), []
        for needed, answered, outcome, link, cell, weight, skill, others in per_step:
            current = take(state, answered)  # [links, width]
            read.append(current if asked is steps else take(state, others))
            if not needed:
                break
            joined = torch.cat([current, outcome], dim=1)
            hidden = linear(take(state, cell), of_state) + take(self.sender(joined), link)
            hidden = (hidden + take(skill_part, skill)).relu_()
            weighted = (hidden.view(-1, 2, width) * weight[:, :, None]).flatten(1)
            sent = torch.addmm(linear(weighted, self.second.weight), weight, self.second_bias)
            message = sum_by(sent, cell, len(state)).index_add_(0, answered, self.f_self(joined))
            state = self.update(message[:needed], state[:needed], strength[:needed], gates)
        logits = self.output(torch.cat(read))[:, 0]
        return logit_of_mean(logits, self.tensor(asked.link_answer), len(asked))
