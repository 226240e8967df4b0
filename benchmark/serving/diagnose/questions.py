"""Classical item analysis, on first attempts: how each question and option behaved."""

import numpy as np
import pandas as pd

from edugraph_core.data import Answers, Floats, Ids

FEWEST, PLENTY = 5, 20
"""A flag needs `PLENTY` students or, in a smaller class, half of them and `FEWEST` at least."""
FLAGS = (
    "everyone got it right",
    "no one got it right",
    "strong students miss it more often; check the key",
)
CLEAR, CLEAR_LEAD = 2.33, 1.645
"""In standard errors: how far an option's correlation must lie above 0, and above the key's."""


class ItemAnalysis:
    def __init__(self, first: Answers, questions: int) -> None:
        self.first, self.questions, credit = first, questions, first.correct.astype(float)
        others = np.bincount(first.student)[first.student] - 1
        self.counted = 1.0 * (others > 0)
        self.count = self._total(np.ones(len(first)))
        self.rest = self._centred(
            (np.bincount(first.student, credit)[first.student] - credit) / others.clip(1)
        )
        """The student's mean credit on the other questions."""
        self.given = np.bincount(first.question, minlength=questions)
        self.checked = self.given >= np.clip((first.student.max() + 1) / 2, FEWEST, PLENTY)

    def _total(self, values: Floats) -> np.ndarray:
        return np.bincount(self.first.question, values * self.counted, self.questions)

    def _centred(self, values: Floats) -> Floats:
        return values - (self._total(values) / self.count.clip(1))[self.first.question]

    def _correlation(self, products: Floats, squares: Floats, question: Ids) -> Floats:
        spread = np.sqrt(squares * self._total(self.rest**2)[question])
        return products / np.where((spread > 1e-9) & (self.count[question] > 2), spread, np.nan)

    def flags(self) -> pd.DataFrame:
        """A correlation is flagged 0.8 standard errors under 0, and 2.3 under the median."""
        credit = self._centred(self.first.correct.astype(float))
        correlation = self._correlation(
            self._total(credit * self.rest), self._total(credit**2), np.arange(self.questions)
        )
        fisher, sureness = _fisher(correlation), np.sqrt((self.count - 3).clip(0))
        usual = pd.Series(fisher[self.count >= FEWEST]).dropna().median()
        backwards = (fisher * sureness < -0.8) & ((fisher - usual) * sureness < -2.3)
        right = np.bincount(self.first.question, self.first.correct, self.questions)
        found = [self.checked & each for each in (right == self.given, right == 0, backwards)]
        return pd.DataFrame(
            {"discrimination": correlation.round(4), "flag": np.select(found, FLAGS, "")}
        )

    def options(self, option: Ids, key: Ids) -> pd.DataFrame:
        """A row for each key and each option that was chosen. `suggested` marks a likelier key."""
        rows = pd.DataFrame({"question": self.first.question, "option": option, "chosen": 1})
        rows = rows.assign(counted=self.counted, rest=self.rest * self.counted)[option >= 0]
        keys = pd.DataFrame({"question": np.arange(self.questions), "option": key})[key >= 0]
        table = pd.concat([rows, keys]).groupby(["question", "option"], as_index=False).sum()
        question, counted = table["question"].to_numpy(), table["counted"].to_numpy()
        squares = counted * (1 - counted / self.count[question].clip(1))
        table = table.assign(
            is_key=table["option"] == key[question],
            share=table["chosen"] / self.given[question].clip(1),
            discrimination=self._correlation(table["rest"].to_numpy(), squares, question),
        )

        score = (
            _fisher(table["discrimination"].fillna(0)) * np.sqrt(self.count.clip(3) - 3)[question]
        )
        odds = table["share"] / (1 - table["share"]).clip(1e-9)
        of_key, key_odds = (
            (x * table["is_key"]).groupby(question).transform("sum") for x in (score, odds)
        )
        # One student cannot choose both, so the two correlations err in opposite ways.
        lead = (score - of_key) / np.sqrt(2 + 2 * np.sqrt(odds * key_odds).clip(upper=1))
        is_best = score == score.groupby(question).transform("max")
        is_clear = (score > CLEAR) & (lead > CLEAR_LEAD) & (self.checked & (key >= 0))[question]
        return table.assign(suggested=is_best & is_clear)

    def alpha(self, marks: Floats) -> float | None:
        """Cronbach's, over the students who answered every question, if half of them did."""
        first, asked = self.first, np.count_nonzero(self.given)
        is_whole = np.bincount(first.student) == asked
        if asked < 2 or is_whole.sum() < max(2, len(is_whole) / 2):
            return None
        whole = first[is_whole[first.student]]
        whole = whole[np.lexsort([whole.question, whole.student])]
        points = (whole.correct * marks[whole.question]).reshape(-1, asked)
        total = points.sum(1).var()
        return asked / (asked - 1) * (1 - points.var(0).sum() / total) if total > 1e-12 else None


def _fisher(correlation: Floats) -> Floats:
    return np.arctanh(correlation.clip(-0.999, 0.999))
