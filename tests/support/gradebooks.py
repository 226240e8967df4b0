"""A hypothesis strategy for gradebooks with extra columns, totals and groups, in made-up words."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from hypothesis import strategies as st

import benchmark
from benchmark.data.names import counting_order

from support.files import save


class Gradebook(NamedTuple):
    text: str
    credit: np.ndarray
    """[students, questions]."""

    def require_right_or_stop(self, path):
        """The log, or None if the reader stops."""
        try:
            log = benchmark.load(save(self.text, path))
        except benchmark.UserError:
            return None
        rows = log.frame().astype({"question": str})
        found = rows.pivot(index="source_row", columns="question", values="correct")
        assert found.shape == self.credit.shape, self.text
        assert np.allclose(found.iloc[:, counting_order(list(found))], self.credit), self.text
        return log


def gradebooks():
    return st.integers(0, 2**32 - 1).map(made_up)


def made_up(seed):
    rng = np.random.default_rng(seed)

    def word():
        return "".join(rng.choice(["ka", "lo", "mi", "ren", "tu", "sä", "vo", "zé"], 4)).title()

    students, questions = rng.integers(12, 40), rng.integers(4, 12)
    marks = rng.integers(1, 6, questions) if rng.random() < 0.6 else np.ones(questions, int)
    points = rng.binomial(marks, rng.uniform(0.3, 0.85, (students, 1)))
    points[rng.integers(2, students)] = marks
    total = points.sum(1)
    names = {word(): [f"{word()} {word()}" for _ in range(students)]}
    ids = {word(): rng.choice(np.arange(40_000, 50_000), students, replace=False)}
    facts = {
        word(): rng.choice(["7a", "7b"], students),
        word(): rng.integers(12, 16, students),
        word(): pd.date_range("2026-03-16 09:00", periods=students, freq="7min"),
        word(): rng.integers(200, 3000, students),
    }
    sums = {
        word(): total,
        word(): (100 * total / marks.sum()).round(1),
        word(): points[:, : questions // 2 + 1].sum(1),
    }
    kinds = {"": points}
    if rng.random() < 0.5:
        beside = {
            word(): np.broadcast_to(marks, points.shape),
            word(): np.where(points == marks, "B", rng.choice(list("ACD"), points.shape)),
            word(): rng.integers(20, 400, points.shape),
        }
        kinds = {word(): points} | {k: x for k, x in beside.items() if rng.random() < 0.6}
    stem, pattern = word(), rng.choice(["{stem} {n} {kind}", "{kind} - {stem}{n}"])
    own = {
        pattern.format(stem=stem, n=n + 1, kind=kind).strip(" -"): cells[:, n]
        for n in range(questions)
        for kind, cells in kinds.items()
    }
    before, after = [names, ids, names | ids][rng.integers(3)], {}
    for header, cells in (facts | sums).items():
        if rng.random() < 0.35:
            (before if rng.random() < 0.3 else after)[header] = cells
    text = pd.DataFrame(before | own | after).to_csv(index=False, sep=rng.choice([",", ";", "\t"]))
    return Gradebook(text, points / marks)
