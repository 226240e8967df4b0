"""Means within groups, such as over the skills of each answer."""

import torch
from torch import Tensor

from edugraph_core.layers.dense import sum_by


def mean_by(values: Tensor, group: Tensor, groups: int) -> Tensor:
    """The mean of the rows of `values` in each group. Groups are in order, and none is empty."""
    if len(values) == groups:
        return values
    sizes = torch.bincount(group, minlength=groups).view(-1, *[1] * (values.dim() - 1))
    return sum_by(values, group, groups) / sizes
