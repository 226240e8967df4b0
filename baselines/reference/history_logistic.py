"""The reference model for tracing."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy import sparse

from baselines.reference.counts import Counts, CountsLogistic
from baselines.reference.penalised import Blocks, Priors
from edugraph_core.linear.matrices import one_hot
from edugraph_core.protocol import LogRange, SearchSpace


@dataclass(frozen=True, kw_only=True)
class HistoryConfig(Priors):
    skill_std: float = 0.5
    history_std: float = 1.0
    skill_history_std: float = 0.2


class HistoryLogistic(CountsLogistic):
    """The question, its skills, and log counts of the student's earlier right and wrong answers.

    The counts are taken overall and on the skill; those on the skill have a shared weight and a
    weight for each skill.
    """

    Config = HistoryConfig
    search_space: ClassVar[SearchSpace] = {
        "question_std": LogRange(0.3, 2),
        "skill_std": LogRange(0.1, 2),
        "skill_history_std": LogRange(0.03, 1),
    }

    def blocks(self, counts: Counts) -> Blocks:
        right, wrong = counts.by_skill(np.log1p(counts.on_skill()), mean=True)
        shared = np.column_stack([np.log1p(counts.overall()), right.sum(1), wrong.sum(1)])
        return {
            "question": one_hot(counts.question, self.domain.questions),
            "skill": self.skills[counts.question],
            "history": sparse.csr_array(shared),
            "skill_history/right": right,
            "skill_history/wrong": wrong,
        }
