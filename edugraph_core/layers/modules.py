"""torch's `Linear` and `Dropout`, on the quicker operations of `dense`."""

from torch import Tensor, nn

from edugraph_core.layers.dense import dropout, linear


class Linear(nn.Linear):
    def forward(self, input: Tensor) -> Tensor:
        return linear(input, self.weight, self.bias)


class Dropout(nn.Dropout):
    def forward(self, input: Tensor) -> Tensor:
        return dropout(input, self.p, self.training)
