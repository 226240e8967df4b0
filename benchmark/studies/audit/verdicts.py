"""From recorded differences to intervals and verdicts."""

from dataclasses import fields, replace

import pandas as pd

from benchmark.scoring.paired import FAILS, HOLDS, UNCLEAR, Difference
from benchmark.studies.audit.claims import CLAIMS, PUBLISHED
from benchmark.studies.audit.measures import MEASURES

PARTLY = "partly holds"
COUNTED = {"held": HOLDS, "failed": FAILS, "inconclusive": UNCLEAR}
COLUMNS = ["claim", "source", "about", "protocol", "verdict", *COUNTED, "note"]


def judged(rows: pd.DataFrame, comparisons: pd.Series) -> pd.DataFrame:
    """`rows` with each difference's interval and verdict."""
    names = [field.name for field in fields(Difference)]
    pairs = list(
        zip((Difference(*row) for row in rows[names].to_numpy()), comparisons, strict=True)
    )
    ends = [difference.interval(count) for difference, count in pairs]
    allowances = [MEASURES[metric].allowance for metric in rows.get("metric", ["auc"] * len(rows))]
    return rows.assign(
        comparisons=comparisons,
        low=[round(low, 5) for low, _ in ends],
        high=[round(high, 5) for _, high in ends],
        verdict=[
            replace(found, difference=found.difference + allowance).verdict(count)
            for (found, count), allowance in zip(pairs, allowances, strict=True)
        ],
    )


def judged_contrasts(rows: pd.DataFrame) -> pd.DataFrame:
    """The correction covers the comparisons of one claim under one protocol."""
    return judged(rows, rows.groupby(["protocol", "claim"])["claim"].transform("size"))


def overall(verdicts: pd.Series, most: bool = False) -> str:
    """A claim holds if all its comparisons do or, for a claim about `most`, over half of them."""
    share = (verdicts == HOLDS).mean()
    if share == 1 or (most and share > 0.5):
        return HOLDS
    return PARTLY if share else FAILS if (verdicts == FAILS).any() else UNCLEAR


def judged_claims(comparisons: pd.DataFrame) -> pd.DataFrame:
    """A row for each claim and protocol: its verdict, and how many comparisons got each one."""
    declared, rows = {claim.text: claim for claim in CLAIMS}, []
    for (text, protocol), own in comparisons.groupby(["claim", "protocol"], sort=False):
        if claim := declared.get(text):
            about = "number" if claim.metric == PUBLISHED else "ranking"
            verdict = overall(own["verdict"], claim.most)
            counts = [(own["verdict"] == found).sum() for found in COUNTED.values()]
            rows.append((text, claim.source, about, protocol, verdict, *counts, claim.caveat))
    return pd.DataFrame(rows, columns=COLUMNS)
