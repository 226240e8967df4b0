"""A verdict on each claim under each protocol, with its exceptions named and explained."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from benchmark.data.catalog import DATASETS
from benchmark.reports.ranked_table import title
from benchmark.reports.table import Table, number
from benchmark.scoring.paired import FAILS, HOLDS, NEGLIGIBLE, UNCLEAR
from benchmark.studies.audit.claims import CLAIMS, OUR_QUESTION, PUBLISHED
from benchmark.studies.audit.study import SPLIT_SPREAD
from benchmark.studies.audit.verdicts import overall
from benchmark.studies.papers import published_auc
from benchmark.studies.record import AUDIT_RUNS, Record

COLUMNS = ["claim", "source", "about", "protocol", "verdict", "detail", "note"]
PROTOCOLS = {"paper": "Paper's protocol", "fair": "Fair protocol"}


def claims_frame(contrasts: pd.DataFrame, record: Record) -> pd.DataFrame:
    """From judged comparisons."""
    declared, rows = {claim.text: claim for claim in CLAIMS}, []
    for (text, protocol), own in contrasts.groupby(["claim", "protocol"], sort=False):
        claim = declared[text]
        verdict, is_number = overall(own["verdict"], claim.most), claim.metric == PUBLISHED
        notes = [claim.caveat]
        if is_number:
            notes += _split_spread(own, record)
        elif claim.metric == "auc" and claim.source != OUR_QUESTION and verdict != HOLDS:
            notes += _stronger_rivals(own, record[AUDIT_RUNS])
        detail = _gaps(own) if is_number else _exceptions(own)
        about = "number" if is_number else "ranking"
        rows.append(
            (text, claim.source, about, protocol, verdict, detail, "; ".join(filter(None, notes)))
        )
    return pd.DataFrame(rows, columns=COLUMNS)


def _listed(names: Sequence[str], last: str) -> str:
    return f"{', '.join(names[:-1])}{last}{names[-1]}" if len(names) > 1 else names[0]


def _gaps(rows: pd.DataFrame) -> str:
    gaps = (
        f"{DATASETS[r.dataset].title} {number(r.difference, 3, '+')}" for r in rows.itertuples()
    )
    return ", ".join(gaps)


def _exceptions(rows: pd.DataFrame) -> str:
    """Such as "beats DINA; does not beat RCD, nor on ASSIST2017 IRT". Nothing, if all agree."""
    if rows["verdict"].nunique() == 1:
        return ""
    one_model, one_rival = (rows[side].nunique() == 1 for side in ("model", "rival"))
    beats = one_model and (rows["model"] != rows["rival"]).all()

    def name(row: Any) -> str:
        if beats or one_rival or row.model == row.rival or row.rival.startswith(f"{row.model}:"):
            return title(row.rival if beats else row.model)
        return f"{title(row.model)} over {title(row.rival)}"

    rows = rows.assign(name=[name(row) for row in rows.itertuples()])
    leads = {
        HOLDS: "beats" if beats else "holds for",
        FAILS: "does not beat" if beats else "fails for",
        UNCLEAR: "unclear against" if beats else "unclear for",
    }
    parts = []
    for found, lead in leads.items():
        own = rows[rows["verdict"] == found].groupby("name", sort=False)["dataset"].agg(tuple)
        either, further = (" or ", ", nor ") if beats and found == FAILS else (" and ", ", and ")
        groups: list[str] = []
        for datasets, names in sorted(own.groupby(own, sort=False), key=lambda g: -len(g[0])):
            listed, where = _listed(list(names.index), either), f"on {DATASETS[datasets[0]].title}"
            if len(datasets) < rows["dataset"].nunique():
                listed = f"{where} {listed}" if groups else f"{listed} {where}"
            groups.append(listed)
        if groups:
            parts.append(f"{lead} {further.join(groups)}")
    return "; ".join(parts)


def _stronger_rivals(rows: pd.DataFrame, runs: pd.DataFrame) -> Iterator[str]:
    """Exceptions where the model reaches the paper's figure, and its rival has passed its own."""
    means = runs[runs["preset"] == "paper"].groupby(["model", "dataset", "split"])["auc"].mean()
    gains: dict[str, float] = {}
    for row in rows[(rows["verdict"] != HOLDS) & (rows["protocol"] == "paper")].itertuples():
        model, rival = (
            means[label, row.dataset, row.split] - published_auc(label, row.dataset, row.split)
            for label in (row.model, row.rival)
        )
        if model > -NEGLIGIBLE and rival > max(0, model):
            gains[row.rival] = max(rival, gains.get(row.rival, 0))
    if gains:
        names = _listed([title(rival) for rival in gains], " and ")
        yield (
            f"this is because we find {names} stronger than the paper does, "
            f"by up to {max(gains.values()):.3f} AUC"
        )


def _split_spread(rows: pd.DataFrame, record: Record) -> Iterator[str]:
    if SPLIT_SPREAD in record:
        spread = record[SPLIT_SPREAD].merge(rows[["dataset", "split"]])
        if len(spread) > 1:
            yield (
                f"over {len(spread)} splits of it, {title(spread['model'][0])}'s AUC has a "
                f"standard deviation of {spread['auc'].std():.3f}"
            )


def claims_table(claims: pd.DataFrame, *, ours: bool) -> Table:
    """The papers' claims, or our own questions."""

    def cell(row: Any) -> str:
        return row.verdict + f" ({row.detail})" * bool(row.detail)

    return Table.of(
        ({"Our question": text} if ours else {"Claim": text, "Source": rows["source"].iloc[0]})
        | dict.fromkeys(PROTOCOLS.values(), "-")
        | {PROTOCOLS[row.protocol]: cell(row) for row in rows.itertuples()}
        | ({} if ours else {"Note": rows["note"].iloc[0] or "-"})
        for text, rows in claims[(claims["source"] == OUR_QUESTION) == ours].groupby(
            "claim", sort=False
        )
    )
