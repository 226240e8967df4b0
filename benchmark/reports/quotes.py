"""Recorded figures that the README and the docs quote, as `<!--= key -->value<!--/-->`.

`--record` rewrites the values, and `check` fails if one differs from the record.
"""

import re
from pathlib import Path

import pandas as pd

from benchmark.audit.scope import Scope
from benchmark.audit.tables import LEAKS, Tables
from benchmark.messages import UserError
from benchmark.reports import speed
from benchmark.reports.product import Selection
from benchmark.reports.record import AUDIT_RUNS, RUNS, Record
from benchmark.reports.table import number

QUOTE = re.compile(r"<!--= (.+?) -->.*?<!--/-->", re.DOTALL)


def lookup(record: Record, key: str) -> str:
    match key.split():
        case ["table", "speed" | "scale" as name]:
            return f"\n\n{getattr(speed, f'{name}_table')(record).markdown()}\n"
        case ["table", name]:
            return f"\n\n{getattr(Tables(record, Scope(Selection())), name)().markdown()}\n"
        case ["ratio", model, dataset]:
            return number(
                record["speed.csv"].set_index(["model", "dataset"])["ratio"][model, dataset], 1
            )
        case ["leak", word, model]:
            rows = record[LEAKS]
            chosen = rows["leak"].str.contains(word) & rows["model"].str.startswith(model)
            return number(rows["difference"][chosen].item())
        case ["minutes", name]:
            runs = record[name]
            if name == AUDIT_RUNS:  # beyond the papers' runs
                both = pd.concat([record[RUNS], record[RUNS], runs])
                runs = both.drop_duplicates(
                    ["model", "dataset", "split", "preset", "seed"], keep=False
                )
            return f"{runs['seconds'].sum() / 60:.0f}"
        case [metric, model, dataset, split]:
            runs = pd.concat(record[name] for name in (RUNS, AUDIT_RUNS) if name in record)
            preset = "tuned" if split.endswith("/tuned") else "paper"
            cell = [model, dataset, split.removesuffix("/tuned"), preset]
            runs = runs[(runs[["model", "dataset", "split", "preset"]] == cell).all(axis=1)]
            digits = 0 if metric in ("epochs", "seconds") else 3
            return number(runs.drop_duplicates("seed")[metric].mean(), digits)
    raise ValueError(f"unknown quote: {key}")


def requoted(record: Record, folder: Path) -> dict[Path, str]:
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
        return f"<!--= {quote[1]} -->{value}<!--/-->"

    return {page: QUOTE.sub(refreshed, page.read_text("utf-8")) for page in pages}
