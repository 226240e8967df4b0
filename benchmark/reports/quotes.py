"""Recorded figures that the README and the docs quote, as `<!--= key -->value<!--/-->`.

`--record` rewrites the values, and `check` fails if one differs from the record.
"""

import re
from collections.abc import Callable
from itertools import product
from pathlib import Path

from benchmark.messages import UserError
from benchmark.reports import standard_page
from benchmark.reports.audit_tables import Tables
from benchmark.reports.layout import data_title
from benchmark.reports.table import Table, number
from benchmark.studies.audit.scope import Scope
from benchmark.studies.audit.study import LEAKS, SPLIT_SPREAD
from benchmark.studies.record import AUDIT_RUNS, CELL, RUNS, Record, recorded_runs
from benchmark.studies.selection import Selection

QUOTE = re.compile(r"<!--= (.+?) -->.*?<!--/-->", re.DOTALL)
Lookup = Callable[[Record, str], str | None]


def lookup(record: Record, key: str) -> str | None:
    """None for a key that is no study's, such as those of the timings in `tests/speed/`."""
    match key.split():
        case ["table", "headline"]:
            return f"\n\n{standard_page.headline(record).markdown()}\n"
        case ["table", "boosted"]:
            return f"\n\n{beside_boosted(record).markdown()}\n"
        case ["table", "verdicts" | "leaks" | "margins" | "ablations" | "recovery" as name]:
            return f"\n\n{getattr(Tables(record, Scope(Selection())), name)().markdown()}\n"
        case ["leak", word, model]:
            rows = record[LEAKS]
            chosen = rows["leak"].str.contains(word) & rows["model"].str.startswith(model)
            return number(rows["difference"][chosen].item())
        case ["split-spread"]:
            return number(record[SPLIT_SPREAD]["auc"].std())
        case ["minutes", name]:
            runs = record[name]
            if name == AUDIT_RUNS:  # beyond the papers' runs
                runs = runs[~runs.set_index(CELL).index.isin(record[RUNS].set_index(CELL).index)]
            return f"{runs['seconds'].sum() / 60:.0f}"
        case [metric, model, dataset, split]:
            runs = recorded_runs(record)
            runs = runs[(runs[CELL] == [model, dataset, split, "paper"]).all(axis=1)]
            return number(runs[metric].mean(), 0 if metric == "seconds" else 3)
    return None


def beside_boosted(record: Record) -> Table:
    runs = recorded_runs(record).query("preset == 'tuned'")
    means = runs.pivot_table(["auc", "calibration"], "dataset", "model")
    means = means.reindex(columns=product(("auc", "calibration"), ("gckt-plus", "boosted")))
    return Table.of(
        {
            "Data": data_title(dataset),
            "GCKT+": number(ours, 4),
            "Boosted trees": number(theirs, 4),
            "Difference": number(ours - theirs, 4, "+"),
            "Calibration error": f"{number(our_error)} against {number(their_error)}",
        }
        for dataset, ours, theirs, our_error, their_error in means.dropna().itertuples()
    )


def requoted(record: Record, folder: Path, lookup: Lookup = lookup) -> dict[Path, str]:
    """The pages of the project around `folder`, with their quotes as the record gives them."""
    root = folder.absolute().parent
    pages = [
        page for page in (root / "README.md", *sorted(root.glob("docs/*.md"))) if page.exists()
    ]

    def refreshed(quote: re.Match[str]) -> str:
        try:
            value = lookup(record, quote[1])
        except (UserError, KeyError):
            value = "(not recorded)"
        return quote[0] if value is None else f"<!--= {quote[1]} -->{value}<!--/-->"

    return {page: QUOTE.sub(refreshed, page.read_text("utf-8")) for page in pages}
