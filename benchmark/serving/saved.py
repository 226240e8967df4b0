"""The saved model: safetensors for its state and JSON for the rest. It holds no student."""

import hashlib
import json
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError
from safetensors import SafetensorError
from safetensors.numpy import load, save

from benchmark.data.readers.cells import one_form
from benchmark.data.readers.options import Reading
from benchmark.files import Files
from benchmark.messages import UserError
from edugraph_core.protocol import Weights

FORMAT = 2
FILES = WEIGHTS, DESCRIPTION = "model.safetensors", "model.json"
POSTERIOR = "posterior/"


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
            f"  {name}: AUC {scores.auc:.3f}, accuracy {scores.acc:.3f}"
            for name, scores in ((model, self.model), ("rasch", self.rasch))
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
    accuracy: Accuracy | None
    mastery: Literal["own questions", "typical question"] = "own questions"
    """What its mastery is a chance on."""

    def model_post_init(self, _context: Any) -> None:
        Reading.of(self.reading)
        links, skills = self.question_skills, range(len(self.skills))
        if not (
            0 < len({*self.questions}) == len(self.questions) == len(links) == len(self.difficulty)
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
    state: Weights = field(repr=False)
    posterior: Weights = field(default_factory=dict, repr=False)
    """For a diagnosis model: the parameters behind its intervals."""

    def files(self) -> Files:
        arrays = self.state | {POSTERIOR + name: array for name, array in self.posterior.items()}
        weights = save({name: array.copy(order="C") for name, array in arrays.items()})
        header = {"format": FORMAT, "weights_sha256": hashlib.sha256(weights).hexdigest()}
        return {WEIGHTS: weights, DESCRIPTION: json.dumps(header | self.about.model_dump()) + "\n"}

    @classmethod
    def read(cls, folder: Path) -> "SavedModel":
        try:
            described = json.loads((folder / DESCRIPTION).read_text("utf-8"))
            weights = (folder / WEIGHTS).read_bytes()
            if (version := described.pop("format")) not in (1, FORMAT):
                raise ValueError(f"it has format {version}, and this release reads 1 to {FORMAT}")
            if described.pop("weights_sha256") != hashlib.sha256(weights).hexdigest():
                raise ValueError(f"{WEIGHTS} is damaged, or belongs to another model")
            described = _from_format_1(described) if version == 1 else described
            state = load(weights)
            names = [name for name in state if name.startswith(POSTERIOR)]
            posterior = {name.removeprefix(POSTERIOR): state.pop(name) for name in names}
            return cls(Description(**described), state, posterior)
        except ValidationError as error:
            first = error.errors()[0]
            cause = f"{DESCRIPTION} is damaged: {' '.join(map(str, first['loc']))} {first['msg']}"
        except (OSError, ValueError, KeyError, TypeError, AttributeError, SafetensorError) as error:
            cause = str(error)
        raise UserError(
            f"cannot load a saved model from {folder} ({cause}); give a folder that `fit` or "
            "`diagnose` wrote, or train again"
        )


def _from_format_1(described: dict[str, Any]) -> dict[str, Any]:
    """Its mastery was on a typical question, its pass mark a score, and its accents as typed."""
    reading = described["reading"]
    if reading.get("pass_mark") is not None:
        reading["columns"]["marks"] = ""
    for names in ("questions", "skills"):
        composed = list(map(one_form, described[names]))
        described[names] = composed if len({*composed}) == len(composed) else described[names]
    return described | {"mastery": "typical question"}
