"""The saved model: safetensors for its state and JSON for the rest. It holds no student."""

import hashlib
import json
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError
from safetensors import SafetensorError
from safetensors.numpy import load, save

from benchmark import folders
from benchmark.data.readers.options import Reading
from benchmark.files import Files
from benchmark.messages import UserError
from benchmark.models import registry
from benchmark.serving.upgrades import upgraded
from edugraph_core.protocol import Weights

FORMAT = 3
FILES = WEIGHTS, DESCRIPTION = "model.safetensors", "model.json"


class Scores(BaseModel):
    auc: float
    acc: float
    log_loss: float


class Accuracy(BaseModel):
    """On held-out answers, and for a diagnosis model beside Rasch."""

    split: str
    splits: int
    test_answers: int
    model: Scores
    rasch: Scores | None = None

    def text(self, model: str) -> str:
        lines = (
            f"  {name}: AUC {scores.auc:.3f}, accuracy {scores.acc:.3f}, "
            f"log loss {scores.log_loss:.3f}"
            for name, scores in ((model, self.model), ("rasch", model != "rasch" and self.rasch))
            if scores
        )
        return "\n".join(
            [f"On held-out answers, when it was trained ({self.split} split):", *lines]
        )


class Description(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    model: str
    settings: dict[str, Any]
    reading: dict[str, Any]
    """The column mapping and the other options that read the file."""
    ordered: bool
    skills: list[str]
    questions: list[str]
    question_skills: list[list[int]]
    difficulty: list[float]
    answers: list[int] = []
    """How many each question had in training, if that is known."""
    accuracy: Accuracy | None
    converged: bool | None = None
    """For a model that iterates to a tolerance, whether it got there."""

    def model_post_init(self, _context: Any) -> None:
        Reading.of(self.reading)
        links, skills = self.question_skills, range(len(self.skills))
        if not (
            0 < len({*self.questions}) == len(self.questions) == len(links) == len(self.difficulty)
            and len(self.answers) in (0, len(links))
            and all(own and all(k in skills for k in own) for own in links)
        ):
            raise ValueError("its questions and skills do not fit each other")

    def remembered(self, reading: Reading) -> Reading:
        """The saved way to read a file, except where the user now says otherwise."""
        options = {k: v for k, v in self.reading.items() if getattr(reading, k) in (None, ())}
        return replace(reading, remembered=self.reading.get("columns", {}), **options)


@dataclass(frozen=True)
class SavedModel:
    about: Description
    entry: registry.Entry
    state: Weights = field(repr=False)
    as_read: Files = field(default_factory=dict, repr=False)
    """The files that it came from, if any. It is saved again as those."""

    def files(self) -> Files:
        if self.as_read:
            return self.as_read
        weights = save({name: array.copy(order="C") for name, array in self.state.items()})
        header = {"format": FORMAT, "weights_sha256": hashlib.sha256(weights).hexdigest()}
        return {WEIGHTS: weights, DESCRIPTION: json.dumps(header | self.about.model_dump()) + "\n"}

    @classmethod
    def read(cls, folder: Path, model: str | None = None) -> "SavedModel":
        """`model` names the one that is wanted, as a folder of an earlier format may hold two."""
        try:
            contents = folders.read_together(folder, FILES)
            described = json.loads(contents[DESCRIPTION])
            if (version := described.pop("format")) not in range(1, FORMAT + 1):
                raise ValueError(f"it has format {version}, and this release reads 1 to {FORMAT}")
            if described.pop("weights_sha256") != hashlib.sha256(contents[WEIGHTS]).hexdigest():
                raise ValueError(f"{WEIGHTS} is damaged, or belongs to another model")
            if described["model"] not in registry.MODELS:
                raise ValueError(f"it holds {described['model']}; give its file with --plugin")
            state, entry = load(contents[WEIGHTS]), registry.entry(described["model"])
            if version < FORMAT:
                own = described["model"]
                described, state, entry = upgraded(version, described, state, model)
                contents = contents if described["model"] == own else {}
            if model not in (None, described["model"]):
                raise ValueError(f"it holds {described['model']}, and not {model}")
            return cls(Description(**described), entry, state, contents)
        except ValidationError as error:
            first = error.errors()[0]
            cause = f"{DESCRIPTION} is damaged: {' '.join(map(str, first['loc']))} {first['msg']}"
        except (OSError, ValueError, KeyError, TypeError, AttributeError, SafetensorError) as error:
            cause = str(error)
        raise UserError(
            f"cannot load a saved model from {folder} ({cause}); give a folder that `fit` or "
            "`diagnose` wrote, or train again"
        )
