"""The audit's page."""

import pandas as pd

from benchmark.csv_files import csv_text
from benchmark.files import Files
from benchmark.messages import UserError
from benchmark.reports.audit_tables import Tables
from benchmark.reports.claims import listed
from benchmark.reports.layout import METRICS, TIDY, leaderboard, title, where
from benchmark.reports.table import Part, Table, pages
from benchmark.studies.audit.claims import OUR_QUESTION
from benchmark.studies.audit.scope import Scope
from benchmark.studies.record import AUDIT_RUNS, Record, summarise
from benchmark.studies.selection import Selection

VERDICTS = """\
A comparison holds ("yes") if its 95% interval lies above 0, and does not ("no") if the interval
ends below 0.002. Otherwise it is "unclear". A published AUC is reached if the interval lies above
0.01 less than it. A claim holds if all its comparisons do, and "partly" if some do. "No" means that
we find no such gain with our implementation and data, and no more than that."""
QUESTIONS = "The papers do not make these claims."
BOARDS = """\
No twin students, no repeated attempts for diagnosis models, one test set for all seeds, and the
same number of tuning trials for every model. Seconds are one run's training time on one thread."""
MARGINS = """\
GCDM+ and GCKT+ are this project's own. They had the same tuning budget as the others, and more
design effort."""


def render(record: Record, selection: Selection) -> dict[str, str]:
    found, seeds = Tables(record, Scope(selection)), len(selection.seeds)
    if not found.boards and found.contrasts.empty:
        raise UserError("the record has none of the chosen runs of the audit")
    parts: list[Part] = ["# The audit\n", VERDICTS + "\n"]
    ours = found.claims["source"] == OUR_QUESTION
    if len(theirs := found.claims[~ours]):
        parts += ["## The papers' claims\n", found.verdicts(), *listed(theirs, found.contrasts)]
    if ours.any():
        parts += ["## Our own questions\n", QUESTIONS + "\n"]
        parts += listed(found.claims[ours], found.contrasts)
    if found.boards:
        parts += [
            "## The fair leaderboard\n",
            BOARDS + "\n",
            "![The leaderboards](audit.png)\n",
        ]
    for setting, runs in found.boards.items():
        parts += _section(f"### {where(setting)}", leaderboard(runs, seeds, titled=title))
    parts += _section("## What each leak is worth", found.leaks(), "On identical test rows.")
    parts += _section("## Our models' margins", found.margins(), MARGINS)
    parts += _section("### Without each part", found.ablations())
    parts += _section("### Recovering one student's differences between skills", found.recovery())
    runs = pd.concat([record[AUDIT_RUNS][:0], *found.boards.values()])
    return {
        **pages("audit", parts),
        "audit.csv": csv_text(summarise(runs, METRICS).query("seeds > 0 or failed > 0")[TIDY]),
        "claims.csv": csv_text(found.claims),
        "verdicts.csv": csv_text(found.contrasts),
    }


def draw(record: Record, selection: Selection) -> Files:
    from benchmark.reports.audit_picture import leaderboards

    boards = Tables(record, Scope(selection)).boards
    return {"audit.png": leaderboards(boards)} if boards else {}


def _section(heading: str, table: Table, about: str = "") -> list[Part]:
    return [*(text + "\n" for text in (heading, about) if text), table] if table.headers else []
