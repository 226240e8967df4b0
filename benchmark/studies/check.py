"""`check`: the code must still give the recorded numbers."""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd

from benchmark import files
from benchmark.csv_files import csv_text
from benchmark.data.catalog import LISTED
from benchmark.data.splits import Split
from benchmark.messages import UserError, note
from benchmark.models import registry
from benchmark.models.presets import shipped_preset
from benchmark.models.settings import config_of, parse_model
from benchmark.runs.result import Result
from benchmark.runs.runner import Runner
from benchmark.runs.spec import RunSpec, model_label
from benchmark.studies import first_epochs
from benchmark.studies.record import CELL, Record, recorded_files, recorded_runs
from benchmark.studies.selection import Selection

TOLERANCE = {"auc": 0.003, "acc": 0.012, "rmse": 0.003}
"""docs/protocol.md has the measured spread between instruction sets that these cover."""
SENSITIVE = {"gkt": 2}
"""Its whole runs' tolerances widen this many times: its epochs magnify a processor's rounding."""
OTHER_FILE = 10
"""Tolerances widen this many times where a run was recorded from another file of its data."""


def chosen_runs(runs: pd.DataFrame, selection: Selection, everything: bool) -> pd.DataFrame:
    """Seed 0 of each model, on ASSIST0910 where it has a run there.

    With no choice of models or data, also the quickest run of each other data set and split.
    """
    if selection.models:
        runs = runs[runs["model"].isin(selection.models)]
    if selection.datasets:
        runs = runs[runs["dataset"].isin(selection.datasets)]
    if missing := {*selection.models, *selection.datasets} - {*runs["model"], *runs["dataset"]}:
        raise UserError(f"the record has no such runs of: {', '.join(sorted(missing))}")
    if everything:
        return runs
    runs = runs[runs["model"].isin(registry.MODELS) & runs["dataset"].isin(LISTED)]
    runs = runs[runs["seed"] == runs["seed"].min()]
    ranks = runs.assign(d=runs["dataset"].map(LISTED.index), s=runs["split"] != "random")
    first = ranks.sort_values(["d", "s", "preset"], kind="stable")
    chosen = first.drop_duplicates(["model", "dataset"] if selection.datasets else ["model"])
    if selection.models or selection.datasets:
        return chosen
    trained = runs[runs["epochs"] > 1].sort_values("seconds")
    others = pd.concat([chosen, trained]).drop_duplicates(["dataset", "split"])
    return pd.concat([chosen, others]).drop_duplicates(CELL)


def _limit(row: Any) -> dict[str, int]:
    epochs = getattr(row, first_epochs.LIMIT, math.nan)
    return {} if math.isnan(epochs) else {"epochs": int(epochs)}


def run_name(row: Any) -> str:
    label = model_label(row.model, _limit(row))
    return f"{label} on {row.dataset} ({row.split}, {row.preset}, seed {row.seed})"


def stale_presets(runs: pd.DataFrame) -> Iterator[str]:
    """Cells whose settings would be different today. This needs no data."""
    for row in runs.drop_duplicates([*CELL, "settings"]).itertuples():
        model, changes = parse_model(row.model)
        preset = shipped_preset(model, row.preset, row.split, row.fingerprint)
        now = asdict(config_of(model, preset.settings, changes))
        then = json.loads(row.settings)
        moved = [
            f"{k} was {then.get(k)} and is {now.get(k)}"
            for k in now | then
            if now.get(k) != then.get(k)
        ]
        if moved:
            listed = "; ".join(moved)
            yield f"{run_name(row)}: the preset has changed since it was recorded: {listed}"


def _spec(row: Any, selection: Selection) -> RunSpec:
    model, changes = parse_model(row.model)
    fixed = row.test_set == "fixed"
    spec = RunSpec(
        model,
        selection.log(row.dataset),
        Split(row.split, window=None if pd.isna(row.window) else int(row.window)),
        row.seed,
        changes=changes | _limit(row),
        fixed_test=fixed,
    )
    return spec.with_preset(row.preset, own=False)


def moved_metrics(row: Any, result: Result, record: Record) -> Iterator[str]:
    if result.error:
        yield f"{run_name(row)} failed: {result.error}"
        return
    now, widening = result.row(), 1 if _limit(row) else SENSITIVE.get(row.model, 1)
    if now["fingerprint"] != row.fingerprint:
        then, read = recorded_files(record, row.fingerprint), result.spec.log.files
        if then in (None, read):
            yield f"{run_name(row)}: the data was {row.fingerprint} and is {now['fingerprint']}"
            return
        widening = OTHER_FILE
        note(
            f"{run_name(row)} was recorded from {then}, and is now read from {read}, which gives "
            f"another log: tolerances are {widening}x"
        )
    for metric, tolerance in TOLERANCE.items():
        then = getattr(row, metric)
        if not abs(now[metric] - then) <= tolerance * widening:
            yield (
                f"{run_name(row)}: {metric} was {then:.4f} and is {now[metric]:.4f}; "
                f"the tolerance is {tolerance * widening:g}"
            )


def check(
    folder: Path, selection: Selection, runner: Runner, *, everything: bool, quick: bool
) -> tuple[int, Sequence[str]]:
    """The number of runs retrained, and what is wrong. `runner` must ignore the store."""
    record = Record(folder)
    runs = recorded_runs(record)
    chosen = chosen_runs(runs, selection, everything)
    chosen = first_epochs.shortened(chosen, record) if quick else chosen
    rows = list(chosen.sort_values("seconds", ascending=False).itertuples())
    if not rows:
        raise UserError(f"the record in {folder} has no runs to check")
    specs = [_spec(row, selection) for row in rows]
    faults = list(stale_presets(runs))
    pairs = list(zip(rows, runner.run(specs), strict=True))
    faults += [fault for pair in pairs for fault in moved_metrics(*pair, record)]
    for metric in TOLERANCE:
        moves = [
            (abs(r.row()[metric] - getattr(row, metric)), run_name(row))
            for row, r in pairs
            if not r.error
        ]
        if moves:
            note("The largest move in {} is {:.6f}: {}".format(metric, *max(moves)))
    return len(rows), faults


def record_first_epochs(folder: Path, runner: Runner) -> None:
    """Call it only once the whole runs have passed, which ties the short ones to the tables."""
    selection = Selection()
    runs = first_epochs.to_shorten(chosen_runs(recorded_runs(Record(folder)), selection, False))
    results = runner.run(_spec(row, selection) for row in runs.itertuples())
    if failed := next((result for result in results if result.error), None):
        raise UserError(f"nothing was recorded: {failed}")
    for row, result in zip(runs.itertuples(), results, strict=True):
        if result.row()["fingerprint"] != row.fingerprint:
            raise UserError(
                f"nothing was recorded: {row.dataset} is read from {result.spec.log.files}, "
                "which gives another log than the record's"
            )
    rows = first_epochs.measured(runs, results, list(TOLERANCE))
    files.write(folder / first_epochs.FILE, csv_text(rows))
