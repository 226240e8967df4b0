"""Performance factors analysis (Pavlik, Cen and Koedinger 2009), as Gervet et al. (2020) fit it."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from baselines.reference.counts import Counts, CountsLogistic
from baselines.reference.penalised import Blocks, Stds
from edugraph_core.data import Floats
from edugraph_core.protocol import LogRange, SearchSpace


@dataclass(frozen=True, kw_only=True)
class PFAConfig(Stds):
    skill_std: float = 1.0
    skill_history_std: float = 1.0


def attempts_and_successes(right_and_wrong: Floats) -> Floats:
    """log(1 + n) of each: [rows, 2]."""
    return np.log1p(right_and_wrong @ np.array([[1, 1], [1, 0]]))


class PFA(CountsLogistic):
    """logit = the sum over the question's skills k of b_k + g_k log(1 + attempts_k)
    + r_k log(1 + successes_k).
    """

    Config: ClassVar[type[PFAConfig]] = PFAConfig
    search_space: ClassVar[SearchSpace] = {
        "skill_std": LogRange(0.1, 2),
        "skill_history_std": LogRange(0.1, 2),
    }

    def blocks(self, counts: Counts) -> Blocks:
        attempts, successes = counts.by_skill(attempts_and_successes(counts.on_skill()))
        return {
            "skill": self.skills[counts.question],
            "skill_history/attempts": attempts,
            "skill_history/successes": successes,
        }
