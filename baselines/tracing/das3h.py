"""DAS3H (Choffin et al. 2019), without embeddings."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from baselines.reference.counts import Counts, CountsLogistic
from baselines.reference.penalised import Blocks, Stds
from baselines.tracing.pfa import attempts_and_successes
from edugraph_core.linear.matrices import one_hot
from edugraph_core.protocol import LogRange, SearchSpace
from edugraph_core.sequences.clock import Clock, last_seen

HOUR, DAY = 3_600, 86_400
WINDOWS = {"hour": HOUR, "day": DAY, "week": 7 * DAY, "month": 30 * DAY, "ever": np.inf}


@dataclass(frozen=True, kw_only=True)
class DAS3HConfig(Stds):
    question_std: float = 1.0
    skill_std: float = 1.0
    skill_history_std: float = 1.0


class DAS3H(CountsLogistic):
    """logit = d_q + the sum over the question's skills k of b_k + the sum over windows w of
    g_kw log(1 + attempts_kw) + r_kw log(1 + successes_kw).

    The paper's intercept for the student is 0 for a new one, and is left out.
    """

    Config = DAS3HConfig
    search_space: ClassVar[SearchSpace] = {
        "question_std": LogRange(0.3, 2),
        "skill_std": LogRange(0.1, 2),
        "skill_history_std": LogRange(0.05, 1),
    }

    def blocks(self, counts: Counts) -> Blocks:
        history, asked, clock = counts.answers, counts.asked, Clock.of(counts.answers)
        now = clock.at(last_seen(history, asked), asked.timestamp)
        # NumPy sorts complex numbers by their real part, and then by their imaginary one.
        moments, first = history.student + 1j * clock.elapsed, history.student.searchsorted
        blocks = {
            "question": one_hot(counts.question, self.domain.questions),
            "skill": self.skills[counts.question],
        }
        for name, seconds in WINDOWS.items():
            start = asked.student + 1j * (now - seconds).clip(min=-1)
            older = moments.searchsorted(start, side="right") - first(asked.student)
            in_window = counts.on_skill(skipped=older)
            attempts, successes = counts.by_skill(attempts_and_successes(in_window))
            blocks[f"skill_history/attempts/{name}"] = attempts
            blocks[f"skill_history/successes/{name}"] = successes
        return blocks
