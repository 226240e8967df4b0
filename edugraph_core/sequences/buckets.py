"""A batch of histories laid out for attention, with next to no padding."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from edugraph_core.layers.dense import take
from edugraph_core.sequences.steps import Steps

SHORTEST = 0.75
SLACK = 4
"""A bucket's shortest history has this share of its longest's steps, less so many."""
ROUND = 256
"""The slots are a multiple of this, as oneDNN compiles a product anew for each shape."""


class Buckets:
    """Histories of like length share a bucket, and are padded to its longest.

    The buckets lie end to end as [slots, width], so a dense layer takes them all at once, and
    attention takes a view of each.
    """

    def __init__(self, steps: Steps, device: torch.device) -> None:
        lengths = np.bincount(steps.history)
        self.shapes: list[tuple[int, int]] = []
        """Each bucket's histories and steps."""
        first = 0
        while first < len(lengths):
            end = np.count_nonzero(lengths >= SHORTEST * lengths[first] - SLACK)
            self.shapes.append((int(end - first), int(lengths[first])))
            first = int(end)
        counts, longest = np.transpose(self.shapes)
        padded = np.repeat(longest, counts)
        slot = (np.cumsum(padded) - padded)[steps.history] + steps.step
        self.spare = int(-padded.sum() % ROUND)
        # Padding repeats the first answer. No real step attends to it, as it comes later.
        answer = np.zeros(padded.sum() + self.spare, np.int64)
        answer[slot] = np.arange(len(steps))
        self.slot, self.answer, self.step = (
            torch.as_tensor(x, device=device) for x in (slot, answer, steps.step[answer])
        )

    def spread(self, x: Tensor) -> Tensor:
        """[answers, ...] to [slots, ...]."""
        return take(x, self.answer)

    def packed(self, x: Tensor) -> Tensor:
        """[slots, ...] to [answers, ...]."""
        return take(x, self.slot)

    def heads(self, x: Tensor, heads: int) -> Iterator[Tensor]:
        """[slots, width] to [histories, heads, steps, width / heads] for each bucket."""
        parts = x.split([count * steps for count, steps in self.shapes] + [self.spare])
        for part, shape in zip(parts, self.shapes, strict=False):
            yield part.view(*shape, heads, -1).transpose(1, 2)

    def joined(self, parts: list[Tensor]) -> Tensor:
        """The inverse of `heads`."""
        rows = [part.transpose(1, 2).flatten(2).flatten(0, 1) for part in parts]
        return torch.cat([*rows, rows[0].new_zeros(self.spare, rows[0].shape[1])])
