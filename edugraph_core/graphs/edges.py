"""A fixed set of directed edges, in compressed rows."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from edugraph_core.data import Domain, Ids


class Incoming(NamedTuple):
    """The edges into some chosen targets, grouped by target."""

    start: Tensor
    """[chosen + 1]: where each chosen target's edges begin."""
    owner: Tensor
    """For each edge, its target's position among the chosen."""
    edge: Tensor
    source: Tensor


class Edges(nn.Module):
    """Edges in compressed rows, one row a target. Equal edges merge into one with a count."""

    start: Tensor
    source: Tensor
    count: Tensor
    merged: Tensor
    """For each edge as it was given, the merged edge that stands for it."""

    def __init__(self, source: Ids, target: Ids, sources: int, targets: int) -> None:
        super().__init__()
        keys, merged, count = np.unique(
            target * sources + source, return_inverse=True, return_counts=True
        )
        buffers = {
            "start": np.searchsorted(keys, np.arange(targets + 1) * sources),
            "source": keys % sources,
            "count": count.astype(np.float32),
            "merged": merged,
        }
        for name, array in buffers.items():
            self.register_buffer(name, torch.from_numpy(array), persistent=False)

    def into(self, targets: Tensor) -> Incoming:
        first = self.start.index_select(0, targets)
        length = self.start[1:].index_select(0, targets) - first
        start = nn.functional.pad(length.cumsum(0), (1, 0))
        owner = torch.repeat_interleave(length)
        edge = (first - start[:-1]).index_select(0, owner)
        edge += torch.arange(len(owner), device=owner.device)
        return Incoming(start, owner, edge, self.source.index_select(0, edge))

    @contextmanager
    def without(self, given: Tensor | None) -> Iterator[None]:
        """Leave out, for a forward pass, some of the edges as they were given."""
        if given is None:
            yield
            return
        edge = self.merged.index_select(0, given)
        one = self.count.new_ones(len(edge))
        self.count.index_add_(0, edge, one, alpha=-1)
        try:
            yield
        finally:
            self.count.index_add_(0, edge, one)


def skill_links(domain: Domain) -> Edges:
    """Edges from each skill to its questions."""
    return Edges(domain.link_skill, domain.link_question, domain.skills, domain.questions)


def weighted_sum(values: Tensor, start: Tensor, source: Tensor, weight: Tensor) -> Tensor:
    """Row i is the sum of `weight[e] * values[source[e]]` for e in `start[i]:start[i + 1]`."""
    return nn.functional.embedding_bag(
        source, values, start, mode="sum", per_sample_weights=weight, include_last_offset=True
    )
