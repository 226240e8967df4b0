"""Normal priors as a term of the loss."""

from collections.abc import Iterable

import torch
from torch import Tensor


def prior_penalty(priors: Iterable[tuple[float, list[Tensor]]], answers: int) -> Tensor:
    """The negative log of zero-mean priors, given as (deviation, parameters), for each answer.

    Unlike weight decay, one deviation suits a class of 30 and a log of millions alike.
    """
    squares = [p.flatten().dot(p.flatten()) / std**2 for std, group in priors for p in group]
    return torch.stack(squares).sum() / (2 * answers)
