"""The saved model: safetensors for its weights and JSON for the rest. It names no student."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from safetensors.numpy import load, save

from benchmark.files import Files
from benchmark.messages import UserError
from edugraph_core.protocol import Weights

FORMAT = 1
WEIGHTS, DESCRIPTION = "model.safetensors", "model.json"


@dataclass(frozen=True)
class SavedModel:
    model: str
    settings: dict[str, Any]
    reading: dict[str, Any]
    """The column mapping and the other options that read the file."""
    ordered: bool
    skills: list[str]
    questions: list[str]
    question_skills: list[list[int]]
    difficulty: list[float]
    accuracy: dict[str, Any]
    weights: Weights = field(repr=False)

    def files(self) -> Files:
        described = asdict(self)
        weights = save(described.pop("weights"))
        header = {"format": FORMAT, "weights_sha256": hashlib.sha256(weights).hexdigest()}
        return {WEIGHTS: weights, DESCRIPTION: json.dumps(header | described) + "\n"}

    @classmethod
    def read(cls, folder: Path) -> "SavedModel":
        try:
            described = json.loads((folder / DESCRIPTION).read_text("utf-8"))
            weights = (folder / WEIGHTS).read_bytes()
            if (version := described.pop("format")) != FORMAT:
                raise ValueError(f"it has format {version}, and this release reads {FORMAT}")
            if described.pop("weights_sha256") != hashlib.sha256(weights).hexdigest():
                raise ValueError(f"{WEIGHTS} is damaged, or belongs to another model")
            return cls(**described, weights=load(weights))
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise UserError(f"cannot load a saved model from {folder}: {error}") from error
