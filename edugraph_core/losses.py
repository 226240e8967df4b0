"""Cross-entropy of chances, without torch."""

import numpy as np

from edugraph_core.data import Floats


def log_losses(correct: Floats, chance: Floats) -> Floats:
    right, wrong = (np.log(p.clip(1e-7), dtype=float) for p in (chance, 1 - chance.astype(float)))
    return -(correct * right + (1 - correct) * wrong)


def log_loss(correct: Floats, chance: Floats) -> float:
    return float(log_losses(correct, chance).mean())
