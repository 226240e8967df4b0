"""Predicting with the mean of the recent weights, which evens out the noise of the last steps."""

from typing import Self

from torch import Tensor

from edugraph_core.training import GradientModel


class AveragedModel(GradientModel):
    """Its config has `averaged`: about which share of the steps so far the mean covers, or 0.

    Outside training the parameters hold the mean, so that is what is validated and kept.
    """

    steps = 0
    others: tuple[Tensor, ...] = ()
    """In training, the mean. Outside it, the weights from which training goes on."""

    def after_step(self) -> None:
        if self.config.averaged:
            self.steps += 1
            self.others = self.others or tuple(p.detach().clone() for p in self.parameters())
            for mean, weight in zip(self.others, self.parameters(), strict=True):
                mean.lerp_(weight, 1 / (1 + self.steps * self.config.averaged))

    def train(self, mode: bool = True) -> Self:
        if mode != self.training:
            for other, weight in zip(self.others, self.parameters(), strict=False):
                other.data, weight.data = weight.data, other.data
        return super().train(mode)
