"""From recorded differences to intervals and verdicts."""

from dataclasses import fields

import pandas as pd

from benchmark.scoring.paired import FAILS, HOLDS, UNCLEAR, Difference
from benchmark.studies.audit.scope import OURS


def judged(rows: pd.DataFrame, comparisons: pd.Series) -> pd.DataFrame:
    """`rows` with each difference's interval and verdict."""
    names = [field.name for field in fields(Difference)]
    pairs = list(
        zip((Difference(*row) for row in rows[names].to_numpy()), comparisons, strict=True)
    )
    ends = [difference.interval(count) for difference, count in pairs]
    return rows.assign(
        comparisons=comparisons,
        low=[round(low, 5) for low, _ in ends],
        high=[round(high, 5) for _, high in ends],
        verdict=[difference.verdict(count) for difference, count in pairs],
    )


def judged_contrasts(rows: pd.DataFrame) -> pd.DataFrame:
    """The correction covers a family: the claims under one protocol, or our models' margins."""
    family = rows.groupby([rows["protocol"], rows["claim"] == OURS])["claim"]
    return judged(rows, family.transform("size"))


def overall(verdicts: pd.Series) -> str:
    """A claim holds if all of its comparisons do, and does not if any one does not."""
    verdict = (
        HOLDS if (verdicts == HOLDS).all() else FAILS if (verdicts == FAILS).any() else UNCLEAR
    )
    tally = f" ({(verdicts == HOLDS).sum()} of {len(verdicts)} hold)" if len(verdicts) > 1 else ""
    return verdict + tally
