"""Parameters that belong to students: their prior, and a newcomer's values."""

import math
from collections.abc import Callable, Iterable, Mapping

import numpy as np
import torch
from torch import Tensor

from edugraph_core.axes import Axis
from edugraph_core.data import Mask
from edugraph_core.protocol import PRIOR, Weights, require

STEPS = 50
RATE = 0.4
SHRINKAGE = 0.1
"""Of a covariance toward its diagonal, so that a small class leaves no direction out."""


def prior(name: str, values: np.ndarray, axes: tuple[Axis | None, ...], trained: Mask) -> Weights:
    """A normal prior, as a mean and a factor of its covariance, from the `trained` students.

    A table with a row for each student gives a prior on rows, and any other one on single entries.
    """
    place, axis = next((place, axis) for place, axis in enumerate(axes) if axis)
    if axis.unit == "students":
        require(
            values.shape[place] == axis.each * len(trained),
            f"{name} holds students together with other things; give them a parameter of their own",
        )
        values = values.compress(trained.repeat(axis.each), place)
    has_rows = (place, axis) == (0, Axis("students"))
    rows = values.reshape(len(values) if has_rows else values.size, -1).astype(float)
    centred = rows - rows.mean(0)
    covariance = centred.T @ centred / len(rows)
    covariance += SHRINKAGE * (np.diag(covariance.diagonal()) - covariance)
    variance, directions = np.linalg.eigh(covariance)
    factor = directions * np.sqrt(variance.clip(0)) @ directions.T
    return {f"{PRIOR}{name}/mean": rows.mean(0), f"{PRIOR}{name}/factor": factor}


def fit_own(
    own: Mapping[str, Tensor], state: Weights, losses: Callable[[], Iterable[Tensor]], steps: int
) -> None:
    """Move `own` to their most probable values, from their priors' means.

    Each is `mean + z @ factor` for a standard normal z. `losses` are sums over answers, and Adam
    treats each entry alone, so a student's values do not depend on who else is fitted with them.
    """
    tables = list(own.values())
    means, factors = (
        [torch.tensor(state[f"{PRIOR}{name}/{part}"]).to(own[name]) for name in own]
        for part in ("mean", "factor")
    )
    z, first, second = (
        [
            t.new_zeros(t.numel() // len(mean), len(mean))
            for t, mean in zip(tables, means, strict=True)
        ]
        for _ in range(3)
    )
    for step in range(steps + 1):
        for i, table in enumerate(tables):
            table.data = (means[i] + z[i] @ factors[i]).view_as(table)
        if step == steps:
            break
        with torch.enable_grad():
            parts = [
                torch.autograd.grad(x, tables, materialize_grads=True)
                for x in losses()
                if x.requires_grad
            ]
        rate = RATE * (1 + math.cos(math.pi * step / steps)) / 2
        for i, gradients in enumerate(zip(*parts, strict=True)):
            gradient = sum(gradients[1:], gradients[0]).view_as(z[i]) @ factors[i] + z[i]
            first[i].lerp_(gradient, 0.4)
            second[i].lerp_(gradient**2, 0.1)
            z[i] -= rate * first[i] / (second[i].sqrt() + 0.5)
