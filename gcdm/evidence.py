"""The graph half of GCDM+: answers send messages to their student and to the student's skills."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from edugraph_core.data import Answers, Domain, Floats, Ids, positions, ranges
from edugraph_core.layers.dense import sum_by, take

STUDENT_HALF_LIVES = 10.0, 200.0
SKILL_HALF_LIVES = 3.0, 40.0
"""An answer's weight halves after this many later ones: overall, and on its skill."""
DENSE_SKILLS = 256
"""Up to this many skills, one dense product over all cells is the quickest way to related ones."""


class Histories:
    """Stretches of answers that each serve as one student's evidence.

    A *link* is one skill of one answer, and a *cell* is one skill of one history. Weights have a
    column for each half-life or, without `recency`, one column of ones.
    """

    def __init__(
        self,
        domain: Domain,
        answers: Answers,
        start: Ids,
        length: Ids,
        recency: bool,
        tensor: Callable[[np.ndarray], Tensor],
    ) -> None:
        owner, row = ranges(start, length)
        question = answers.question[row]
        link_answer, link_skill = domain.skills_of(question)
        cell = owner[link_answer] * domain.skills + link_skill
        weights: tuple[Floats, ...] = np.ones((len(row), 1)), np.ones((len(cell), 1))
        if recency:
            weights = _faded(owner, STUDENT_HALF_LIVES), _faded(cell, SKILL_HALF_LIVES)
        self.count = len(start)
        self.cells, cell = np.unique(cell, return_inverse=True)
        """Those that have answers, as history * skills + skill."""
        self.owner, self.row, self.question = map(tensor, (owner, row, question))
        self.link_answer, self.link_skill, self.cell = map(tensor, (link_answer, link_skill, cell))
        self.correct, self.weight, self.link_weight = map(tensor, (answers.correct[row], *weights))


def _faded(group: Ids, half_lives: tuple[float, ...]) -> Floats:
    latest_first = np.argsort(group, kind="stable")[::-1]
    age = np.empty(len(group))
    age[latest_first] = positions(group[latest_first])
    return np.exp2(age[:, None] / -np.array(half_lives))


class Pooled(NamedTuple):
    histories: Histories
    overall: Tensor
    """[histories, half-lives, message]."""
    cells: Tensor
    """[cells with answers + 1, half-lives, message]. The last is zeros, for all other cells."""
    relatedness: Tensor
    """[k, j]: how much an answer on skill j counts toward another skill k."""

    def at(self, history: Tensor, skill: Tensor) -> Tensor:
        """[links, channels, message]: overall, on the skill, and last on related skills."""
        wanted = history * len(self.relatedness) + skill
        answered = wanted.new_tensor(np.append(self.histories.cells, -1))
        place = torch.searchsorted(answered[:-1], wanted)
        place = place.masked_fill(take(answered, place) != wanted, len(answered) - 1)
        related = self._related(answered[:-1], wanted)[:, None]
        return torch.cat([take(self.overall, history), take(self.cells, place), related], dim=1)

    def _related(self, answered: Tensor, wanted: Tensor) -> Tensor:
        skills, count, sent = len(self.relatedness), self.histories.count, self.cells[:-1, -1]
        if skills <= DENSE_SKILLS or len(wanted) >= count * skills:
            dense = sum_by(sent, answered, count * skills).view(count, skills, -1)
            return take((self.relatedness @ dense).flatten(0, 1), wanted)
        wanted, place = wanted.unique(return_inverse=True)
        first = np.searchsorted(self.histories.cells, np.arange(count + 1) * skills)
        history = wanted.cpu().numpy() // skills
        owner, source = map(wanted.new_tensor, ranges(first[history], np.diff(first)[history]))
        pair = take(wanted % skills * skills, owner) + take(answered % skills, source)
        weighted = take(self.relatedness.flatten(), pair)[:, None] * take(sent, source)
        return take(sum_by(weighted, owner, len(wanted)), place)


class Pooling(nn.Module):
    """Sums messages. No weight is negative, so no sum falls when an answer turns right."""

    def __init__(self, skills: int, related: bool) -> None:
        super().__init__()
        self.related = related
        self.closeness = nn.Parameter(torch.zeros(skills, skills))
        self.position = nn.Parameter(torch.randn(skills, 8) * 0.1)

    def forward(self, histories: Histories, messages: Tensor) -> Pooled:
        skills = len(self.closeness)
        others = (1 - torch.eye(skills, device=messages.device)) * self.related
        relatedness = (self.closeness + self.position @ self.position.T - 2).sigmoid() * others
        weighted = histories.weight[:, :, None] * messages[:, None]
        on_links = (
            histories.link_weight[:, :, None] * take(messages, histories.link_answer)[:, None]
        )
        cells = sum_by(on_links, histories.cell, len(histories.cells) + 1)
        overall = sum_by(weighted, histories.owner, histories.count)
        return Pooled(histories, overall, cells, relatedness)
