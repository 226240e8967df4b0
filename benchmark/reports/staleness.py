"""The part of `check` that needs no data: presets and pages against the record."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from benchmark import registry
from benchmark.files import RECORD
from benchmark.reports.products import recorded_texts
from benchmark.reports.quotes import requoted
from benchmark.reports.record import CELL, Record
from benchmark.runs.presets import shipped_preset
from benchmark.runs.settings import full_settings, parse_model


def run_name(row: Any) -> str:
    return f"{row.model} on {row.dataset} ({row.split}, {row.preset}, seed {row.seed})"


def stale_presets(runs: pd.DataFrame, folder: Path) -> Iterator[str]:
    """Cells whose settings would be different today. This needs no data."""
    for row in runs.drop_duplicates([*CELL, "settings"]).itertuples():
        model, changes = parse_model(row.model)
        tuned = (
            shipped_preset(model, row.split, row.fingerprint, folder)
            if row.preset == "tuned"
            else None
        )
        fixed = registry.entry(model).settings
        now = full_settings(model, {**(tuned.settings if tuned else {}), **fixed, **changes})
        then = json.loads(row.settings)
        moved = [
            f"{k} was {then.get(k)} and is {now.get(k)}"
            for k in now | then
            if now.get(k) != then.get(k)
        ]
        if moved:
            listed = "; ".join(moved)
            yield f"{run_name(row)}: the preset has changed since it was recorded: {listed}"


def stale_pages(record: Record, folder: Path) -> Iterator[str]:
    pages = {folder / name: text for name, text in recorded_texts(record).items()}
    if folder.resolve() != RECORD.resolve():  # another record need not hold every table
        pages = {path: text for path, text in pages.items() if path.exists()}
    for path, text in (pages | requoted(record, folder)).items():
        if not path.exists() or path.read_text("utf-8") != text:
            yield f"{path} differs from what the record gives"
