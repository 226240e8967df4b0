"""Trainable tables."""

import math

import numpy as np
import torch
from torch import Tensor, nn

from edugraph_core.data import Answers, Domain
from edugraph_core.layers.dense import take


def node_embeddings(rows: int, width: int, domain: Domain) -> nn.Parameter:
    """Some rows of the matrix of all nodes in GCDM's Eq. 3, Xavier uniform for the whole of it."""
    bound = math.sqrt(6 / (domain.nodes + width))
    return nn.Parameter(torch.empty(rows, width).uniform_(-bound, bound))


def xavier(module: nn.Linear) -> nn.Linear:
    nn.init.xavier_uniform_(module.weight)
    if module.bias is not None:
        nn.init.zeros_(module.bias)
    return module


class StudentSkillTable(nn.Module):
    """A students-by-skills matrix that stores only the cells that training answers touch.

    No gradient could reach the others. They read as 0, the centre of the starting distribution,
    so a step costs what the answers need and not students times skills.
    """

    cells: Tensor

    def __init__(self, domain: Domain, train: Answers, std: float) -> None:
        super().__init__()
        self.shape = domain.students, domain.skills
        cells = np.unique(domain.cells_of(train)[1])
        self.register_buffer("cells", torch.from_numpy(cells), persistent=False)
        self.values = nn.Parameter(torch.randn(len(cells)) * std)

    def forward(self, student: Tensor, skill: Tensor) -> Tensor:
        """Two of [links] to [links]."""
        cell = torch.add(skill, student, alpha=self.shape[1])
        place = torch.searchsorted(self.cells[:-1], cell)
        return take(self.values, place) * (take(self.cells, place) == cell)

    def dense(self) -> Tensor:
        matrix = self.values.new_zeros(self.shape)
        matrix.view(-1)[self.cells] = self.values.detach()
        return matrix
