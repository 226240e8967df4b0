"""An LSTM over histories of unequal length."""

import numpy as np
import torch
from torch import Tensor, nn

from edugraph_core.layers.dense import take
from edugraph_core.sequences.steps import Steps

FIRST_BLOCK = 16


def states_before(lstm: nn.LSTM, steps: Steps, inputs: Tensor) -> Tensor:
    """The LSTM's output just before each answer; zeros before a history's first.

    `inputs` is [answers, input size], and the result [answers, hidden size].

    torch's packed sequences miss its fused kernel. So time is cut into blocks that double in
    length, and each block runs fused, on the histories that are still going.
    """
    going = steps.going
    if going[0] == 1 < len(going) and not lstm.training:  # for one student, one call will do
        return nn.functional.pad(lstm(inputs[:-1, None])[0][:, 0], (0, 0, 1, 0))
    first = np.cumsum(going) - going  # where each step's answers begin
    outputs, state, step = [inputs.new_zeros(going[0], lstm.hidden_size)], None, 1
    while step < len(going):
        end = min(step + max(FIRST_BLOCK, step - 1), len(going))
        history = np.arange(going[step])
        live = history < going[step:end, None]
        previous = (first[step - 1 : end - 1, None] + history) * live
        block = take(inputs, torch.as_tensor(previous.ravel(), device=inputs.device))
        carried = state and tuple(part[:, : len(history)].contiguous() for part in state)
        output, state = lstm(block.view(*live.shape, -1), carried)
        kept = torch.as_tensor(np.flatnonzero(live), device=inputs.device)
        outputs.append(take(output.flatten(0, 1), kept))
        step = end
    return torch.cat(outputs)
