"""Best-LR (Gervet et al. 2020)."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy import sparse

from baselines.reference.counts import Counts
from baselines.reference.penalised import Blocks
from baselines.tracing.pfa import PFA, PFAConfig, attempts_and_successes
from edugraph_core.linear.matrices import one_hot
from edugraph_core.protocol import LogRange, SearchSpace


@dataclass(frozen=True, kw_only=True)
class BestLRConfig(PFAConfig):
    question_std: float = 1.0
    history_std: float = 1.0


class BestLR(PFA):
    """PFA, plus the question's easiness, plus log counts on this question and overall."""

    Config = BestLRConfig
    search_space: ClassVar[SearchSpace] = {**PFA.search_space, "question_std": LogRange(0.3, 2)}

    def blocks(self, counts: Counts) -> Blocks:
        history = [attempts_and_successes(x) for x in (counts.on_question(), counts.overall())]
        return super().blocks(counts) | {
            "question": one_hot(counts.question, self.domain.questions),
            "history": sparse.csr_array(np.hstack(history)),
        }
