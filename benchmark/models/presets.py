"""Presets: the user's own tuning results, and those that ship with the package."""

import csv
import glob
import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from benchmark import files
from benchmark.data.catalog import PRESETS
from benchmark.digests import digest
from benchmark.messages import UserError, choose
from benchmark.models import registry
from benchmark.models.fast import FAST
from benchmark.models.settings import config_of

if TYPE_CHECKING:
    from benchmark.data.log import AnswerLog
    from benchmark.data.splits import Split

SHIPPED = Path(__file__).with_name("presets.csv")
FORMAT = 1
JOINT = "+"
"""Between the names, or the fingerprints, of data sets that were tuned on together."""
LARGE = 500_000
BATCH_SHARE = 1 / 140
"""On a large log a batch holds this share of the answers, so that an epoch is about 100 steps."""


@dataclass(frozen=True)
class Preset:
    name: str = "paper"
    settings: Mapping[str, Any] = field(default_factory=dict)
    """Where it differs from the model's defaults."""
    trials: int = 0
    """The tuning trials behind it on the data at hand."""
    tuned_on: str = ""
    """The data set on which it was chosen."""


def find_preset(
    model: str, name: str, log: "AnswerLog", split: "Split", seed: int, *, own: bool = True
) -> Preset:
    """`tuned` is the user's result for this model, data and split, or the nearest shipped one."""
    if choose(name, PRESETS, "preset") == "paper":
        return Preset()
    found = shipped_preset(model, name, split.name, log.fingerprint)
    if own and found.name != "fast" and (tuned := _own_preset(model, log, split, seed)):
        return tuned
    return _with_batch_for(log, model, found)


def shipped_preset(model: str, name: str, split: str = "", fingerprint: str = "") -> Preset:
    """A model with no `fast` settings takes `tuned`, and one without those keeps `paper`.

    The nearest was tuned on this data and split, or else on several data sets, or on this split.
    """
    if name == "fast" and model in FAST:
        return Preset(name, FAST[model])
    with SHIPPED.open(encoding="utf-8", newline="") as file:
        tuned_as = registry.entry(model).tuned_as or model
        rows = [row for row in csv.DictReader(file) if row["model"] == tuned_as]
    if name == "paper" or not rows:
        return Preset()
    best = max(
        rows,
        key=lambda row: (
            (row["split"], row["fingerprint"]) == (split, fingerprint),
            JOINT in row["dataset"],
            row["split"] == split != "given",
            row["fingerprint"] == fingerprint,
            row["split"] not in ("cold-question", "given"),
        ),
    )
    trials = int(best["trials"]) if fingerprint in best["fingerprint"].split(JOINT) else 0
    return Preset("tuned", json.loads(best["settings"]), trials, best["dataset"])


def _with_batch_for(log: "AnswerLog", model: str, preset: Preset) -> Preset:
    """With a batch that grows with a large log.

    A diagnosis model's step moves every student's and question's parameters. With a fixed batch,
    ten times the data would take ten times the steps, and each would cost ten times as much.
    """
    if len(log) < LARGE or registry.entry(model).kind != "diagnosis":
        return preset
    batch = round(len(log) * BATCH_SHARE)
    if getattr(config_of(model, preset.settings), "batch_size", batch) >= batch:
        return preset
    return replace(preset, settings={**preset.settings, "batch_size": batch})


def save_preset(
    model: str, log: "AnswerLog", split: "Split", seed: int, settings: Any, trials: int
) -> Path:
    path = _own_path(model, log, split, seed)
    about = {"format": FORMAT, "model": model, "dataset": log.name, "split": str(split)}
    files.write(path, json.dumps(about | {"settings": settings, "trials": trials}, indent=2) + "\n")
    return path


def was_ever_tuned(model: str) -> bool:
    return any(files.home().glob(f"presets/{glob.escape(model)}-*.json"))


def _own_path(model: str, log: "AnswerLog", split: "Split", seed: int) -> Path:
    """A fold has a preset of its own: another fold's validation rows hold its test rows."""
    fold = [seed] if split.folds else []
    return files.home() / "presets" / f"{model}-{digest(log.fingerprint, str(split), *fold)}.json"


def _own_preset(model: str, log: "AnswerLog", split: "Split", seed: int) -> Preset | None:
    """The user's result for this split or, failing that, for one with the same test rows."""
    alike = split, type(split)(split.name, split.folds)
    paths = (_own_path(model, log, each, seed) for each in alike)
    if (path := next((path for path in paths if path.exists()), None)) is None:
        return None
    try:
        saved = json.loads(path.read_text("utf-8"))
        config_of(model, saved["settings"])
        return Preset("tuned", saved["settings"], saved["trials"], log.name)
    except (ValueError, TypeError, KeyError) as error:
        raise UserError(f"{path} no longer fits {model}; tune again, or delete it") from error
