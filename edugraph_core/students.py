"""Parameters that belong to students: which they are, their prior, and a newcomer's values."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor

from edugraph_core.protocol import Weights, require

STEPS = 50
RATE = 0.4
SHRINKAGE = 0.1
"""Of a covariance toward its diagonal, so that a small class leaves no direction out."""


@contextmanager
def quietly() -> Iterator[None]:
    """Build a model in the same way each time, and leave the caller's random state alone."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(0)
        yield


def own_names(weights_with: Callable[[int], Weights]) -> list[str]:
    """The weights that grow with the number of students, found by building for two and three."""
    two, three = weights_with(2), weights_with(3)
    own = [name for name in two if two[name].shape != three[name].shape]
    for name in own:
        require(
            3 * two[name].size == 2 * three[name].size,
            f"{name} holds students together with other things; give them a parameter of their own",
        )
    return own


def prior(name: str, values: np.ndarray, students: int) -> Weights:
    """A normal prior, as a mean and a factor of its covariance, from the trained students.

    A table with a row for each student gives a prior on rows, and any other one on single entries.
    """
    rows = values.reshape(students if len(values) == students else values.size, -1).astype(float)
    centred = rows - rows.mean(0)
    covariance = centred.T @ centred / len(rows)
    covariance += SHRINKAGE * (np.diag(covariance.diagonal()) - covariance)
    variance, axes = np.linalg.eigh(covariance)
    factor = axes * np.sqrt(variance.clip(0)) @ axes.T
    return {f"prior/{name}/mean": rows.mean(0), f"prior/{name}/factor": factor}


def fit_own(
    own: Mapping[str, Tensor], state: Weights, losses: Callable[[], Iterable[Tensor]], steps: int
) -> None:
    """Move `own` to their most probable values, from their priors' means.

    Each is `mean + z @ factor` for a standard normal z. `losses` are sums over answers, and Adam
    treats each entry alone, so a student's values do not depend on who else is fitted with them.
    """
    tables = list(own.values())
    means, factors = (
        [torch.tensor(state[f"prior/{name}/{part}"]).to(own[name]) for name in own]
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
