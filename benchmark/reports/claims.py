"""The audit's verdicts, counted and listed."""

import pandas as pd

from benchmark.reports.layout import title, where, with_interval
from benchmark.reports.table import Part, Table
from benchmark.scoring.paired import FAILS, HOLDS, UNCLEAR
from benchmark.studies.audit.measures import MEASURES
from benchmark.studies.audit.verdicts import PARTLY

PROTOCOLS = {"paper": "Paper's protocol", "fair": "Fair protocol"}
ANSWERS = {HOLDS: "yes", PARTLY: "partly", FAILS: "no", UNCLEAR: "unclear"}
"""To the question "does it hold?"."""


def counts(claims: pd.DataFrame) -> Table:
    """How many claims get each verdict."""
    found = pd.crosstab(claims["verdict"], claims["protocol"])
    found = found.reindex(index=list(ANSWERS), columns=list(PROTOCOLS), fill_value=0)
    return Table(["Does it hold?", *PROTOCOLS.values()], found.rename(ANSWERS).itertuples())


def listed(claims: pd.DataFrame, comparisons: pd.DataFrame) -> list[Part]:
    """Each claim's verdict under each protocol, and then its comparisons."""
    parts: list[Part] = []
    for text, own in claims.groupby("claim", sort=False):
        facts = {PROTOCOLS[r.protocol]: f"**{ANSWERS[r.verdict]}**" for r in own.itertuples()}
        facts |= {"Source": own["source"].iloc[0], "Note": own["note"].iloc[0]}
        lines = "".join(f"- {name}: {fact}\n" for name, fact in facts.items() if fact)
        rows = comparisons[comparisons["claim"] == text]
        parts += [f"### {text}\n", lines, _comparisons(rows)]
    return parts


def _comparisons(rows: pd.DataFrame) -> Table:
    return Table.of(
        {
            "Protocol": row.protocol,
            "Data": where(row),
            "Model": title(row.model),
            "Rival": MEASURES[row.metric].level or title(row.rival),
            f"Difference in {MEASURES[row.metric].title}": with_interval(row),
            "Seeds": row.seeds,
            "Holds?": ANSWERS[row.verdict],
        }
        for row in rows.itertuples()
    )
