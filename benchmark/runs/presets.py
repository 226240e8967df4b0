"""Presets: the user's own tuning results, and those that ship with the record."""

import json
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from benchmark import files
from benchmark.data.catalog import PRESETS
from benchmark.digests import digest
from benchmark.messages import UserError, choose
from benchmark.runs.settings import full_settings
from benchmark.runs.spec import RunSpec

SHIPPED = "tuning/presets.csv"
FORMAT = 1


class Preset(NamedTuple):
    settings: dict[str, Any]
    trials: int


def with_preset(
    spec: RunSpec, preset: str, *, own: bool = True, record: Path | None = None
) -> RunSpec:
    """`tuned` is the user's result for this model, data and split, or else the nearest shipped one.

    A model that has neither keeps the `paper` preset, and its row says so.
    """
    if choose(preset, PRESETS, "preset") == "paper":
        return spec
    found = _own(spec) if own else None
    found = found or shipped_preset(
        spec.model, spec.split, spec.log.fingerprint, record or files.RECORD
    )
    return (
        replace(spec, preset="tuned", tuned=found.settings, trials=found.trials) if found else spec
    )


def save_preset(spec: RunSpec, settings: Mapping[str, Any], trials: int) -> Path:
    about = {"format": FORMAT, "model": spec.model, "dataset": spec.log.name, "split": spec.split}
    text = json.dumps(about | {"trials": trials, "settings": settings}, indent=2)
    files.write(_own_path(spec), text + "\n")
    return _own_path(spec)


def _own_path(spec: RunSpec) -> Path:
    name = f"{spec.model}-{digest(spec.log.fingerprint, spec.split)}.json"
    return files.home() / "presets" / name


def _own(spec: RunSpec) -> Preset | None:
    path = _own_path(spec)
    if not path.exists():
        return None
    try:
        saved = json.loads(path.read_text("utf-8"))
        full_settings(spec.model, saved["settings"])
    except (ValueError, TypeError, KeyError) as error:
        raise UserError(f"{path} no longer fits {spec.model}; tune again, or delete it") from error
    return Preset(saved["settings"], saved["trials"])


def shipped_preset(model: str, split: str, fingerprint: str, record: Path) -> Preset | None:
    path = record / SHIPPED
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
