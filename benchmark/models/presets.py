"""Presets: the user's own tuning results, and those that ship with the record."""

import json
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from benchmark import files
from benchmark.data.log import AnswerLog
from benchmark.data.splits import Split
from benchmark.digests import digest
from benchmark.messages import UserError
from benchmark.models import registry
from benchmark.models.settings import full_settings

SHIPPED = "tuning/presets.csv"
FORMAT = 1
LARGE = 500_000
BATCH_SHARE = 1 / 140
"""On a large log a batch holds this share of the answers, so that an epoch is about 100 steps."""


class Preset(NamedTuple):
    settings: dict[str, Any]
    trials: int


def save_preset(model: str, log: AnswerLog, split: Split, seed: int, preset: Preset) -> Path:
    path = _own_path(model, log, split, seed)
    about = {"format": FORMAT, "model": model, "dataset": log.name, "split": str(split)}
    files.write(path, json.dumps(about | preset._asdict(), indent=2) + "\n")
    return path


def _own_path(model: str, log: AnswerLog, split: Split, seed: int) -> Path:
    """A fold has a preset of its own: another fold's validation rows hold its test rows."""
    fold = [seed] if split.folds else []
    return files.home() / "presets" / f"{model}-{digest(log.fingerprint, str(split), *fold)}.json"


def own_preset(model: str, log: AnswerLog, split: Split, seed: int) -> Preset | None:
    """The user's result for this split or, failing that, for one with the same test rows."""
    alike = split, Split(split.name, split.folds)
    paths = (_own_path(model, log, each, seed) for each in alike)
    if (path := next((path for path in paths if path.exists()), None)) is None:
        return None
    try:
        saved = json.loads(path.read_text("utf-8"))
        full_settings(model, saved["settings"])
        return Preset(saved["settings"], saved["trials"])
    except (ValueError, TypeError, KeyError) as error:
        raise UserError(f"{path} no longer fits {model}; tune again, or delete it") from error


def scaled_to(log: AnswerLog, model: str, preset: Preset | None) -> Preset | None:
    """With a batch that grows with a large log.

    A diagnosis model's step moves every student's and question's parameters. With a fixed batch,
    ten times the data would take ten times the steps, and each would cost ten times as much.
    """
    if len(log) < LARGE or registry.entry(model).kind != "diagnosis":
        return preset
    settings, trials = preset or ({}, 0)
    batch = round(len(log) * BATCH_SHARE)
    if full_settings(model, settings).get("batch_size", batch) >= batch:
        return preset
    return Preset(settings | {"batch_size": batch}, trials)


def shipped_preset(model: str, split: str, fingerprint: str, record: Path) -> Preset | None:
    path, model = record / SHIPPED, registry.entry(model).tuned_as or model
    rows = _read(path, path.stat().st_mtime_ns) if path.exists() else []
    best = max(
        (row for row in rows if row["model"] == model),
        key=lambda row: (
            row["split"] == split,
            row["fingerprint"] == fingerprint,
            row["split"] != "cold-question",
        ),
        default=None,
    )
    return Preset(json.loads(best["settings"]), best["trials"]) if best else None


@lru_cache(maxsize=4)
def _read(path: Path, _version: int) -> list[dict[str, Any]]:
    return pd.read_csv(path, dtype={"fingerprint": str}).to_dict("records")
