"""The slices of a test set: for each, every test answer's level."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd

from benchmark.data.log import AnswerLog
from benchmark.data.parts import SUPPORT, TRAIN, VALIDATION
from benchmark.runs.spec import RunSpec
from edugraph_core.data import Floats, Ids, Mask, positions

TITLES = {
    "history": "length of history",
    "question_count": "how often the question was seen",
    "attempt": "first attempt or repeat",
    "time_since_skill": "time since the skill was last met",
}
HISTORY = 0, 10, 50, 200, 1000
QUESTION_COUNT = 0, 1, 10, 100, 1000
"""Where each level starts."""
GAPS = {
    "under 1 minute": 0, "1 to 60 minutes": 60, "1 to 24 hours": 3600, "1 to 7 days": 86_400,
    "7 days or more": 7 * 86_400,
}  # fmt: skip
NEVER = np.inf


class Histories:
    """What came before each answer of a log, which is the same for every model and seed."""

    def __init__(self, log: AnswerLog) -> None:
        self.answers, self.domain, self.has_questions = log.answers, log.domain, log.has_questions

    @cached_property
    def is_repeat(self) -> Mask:
        answers = self.answers
        return _previous(answers.student * self.domain.questions + answers.question) >= 0

    @cached_property
    def gap(self) -> Floats:
        """Seconds since the student's last answer on any of the question's skills."""
        (row, cell), times = self.domain.cells_of(self.answers), self.answers.timestamp
        previous = _previous(cell)
        last = np.where(previous >= 0, row[previous], -1)
        last = np.maximum.reduceat(last, np.flatnonzero(positions(row) == 0))
        return np.where(last >= 0, (times - times[last]).clip(0), NEVER)

    def absent(self) -> dict[str, str]:
        """The slices that this log cannot have, and why."""
        if not self.domain.ordered:
            return dict.fromkeys(["attempt", "time_since_skill"], "the answers have no order")
        found = {} if self.has_questions else {"attempt": "there are no questions"}
        if np.isnan(self.answers.timestamp).all():
            found["time_since_skill"] = "there are no timestamps"
        return found

    def levels(self, spec: RunSpec, rows: Ids) -> dict[str, pd.Categorical]:
        student, question, part = self.answers.student, self.answers.question, spec.part
        if spec.entry.kind == "tracing" and spec.split.support is None:
            history = (positions(student)[rows] + 1 - (spec.split.ahead or 1)).clip(0)
        else:
            known = SUPPORT if spec.split.support is not None else TRAIN
            history = np.bincount(student, part == known)[student[rows]]
        counts = np.bincount(question, (part == TRAIN) | (part == VALIDATION))[question[rows]]
        found = {
            "history": _ranges(history, HISTORY),
            "question_count": _ranges(counts, QUESTION_COUNT),
        }
        absent = self.absent()
        if "attempt" not in absent:
            found["attempt"] = _named(self.is_repeat[rows].astype(np.int8), ["first", "repeat"])
        if "time_since_skill" not in absent:
            level = np.searchsorted([*GAPS.values(), NEVER, np.nan], self.gap[rows], "right") - 1
            found["time_since_skill"] = _named(level, [*GAPS, "never met", "unknown"])
        return found


def _previous(group: Ids) -> Ids:
    """The last earlier row of the same group, or -1."""
    order, found = np.argsort(group, kind="stable"), np.full(len(group), -1)
    same = np.flatnonzero(np.diff(group[order]) == 0)
    found[order[same + 1]] = order[same]
    return found


def _ranges(counts: np.ndarray, starts: Sequence[int]) -> pd.Categorical:
    names = [
        f"{start:,}" if end == start + 1 else f"{start:,} to {end - 1:,}"
        for start, end in pairwise(starts)
    ]
    return _named(np.searchsorted(starts, counts, "right") - 1, [*names, f"{starts[-1]:,} or more"])


def _named(level: Ids, names: Sequence[str]) -> pd.Categorical:
    return pd.Categorical.from_codes(level, pd.Index(names))
