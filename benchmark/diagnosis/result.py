"""A diagnosis, and the files that it is written as."""

import base64
import json
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from jinja2 import Environment, PackageLoader

from benchmark.data.loading import announce, load_data
from benchmark.data.log import AnswerLog
from benchmark.data.readers.options import Reading
from benchmark.diagnosis.mastery import typical_chances
from benchmark.diagnosis.reuse import remembered, restore
from benchmark.diagnosis.saved import DESCRIPTION, WEIGHTS, SavedModel
from benchmark.diagnosis.training import train
from benchmark.messages import UserError, note
from benchmark.outputs import Output
from benchmark.progress import working
from benchmark.reports.csv_files import csv_text
from edugraph_core.data import Floats, Ids

DEFAULT_MODEL = "gcdm-plus"
FILES = "mastery.csv", "questions.csv", "summary.json", "report.html", WEIGHTS, DESCRIPTION
THIN = 3
"""Fewer answers on a skill than this are thin evidence."""
MAX_CELLS = 20_000_000


@dataclass(frozen=True)
class Diagnosis:
    log: AnswerLog
    chance: Floats = field(repr=False)
    """[students, skills]."""
    saved: SavedModel = field(repr=False)

    @cached_property
    def counts(self) -> Ids:
        """[students, skills]: the answers behind each estimate."""
        _, cell = self.log.domain.cells_of(self.log.answers)
        return np.bincount(cell, minlength=self.chance.size).reshape(self.chance.shape)

    @property
    def mastery(self) -> pd.DataFrame:
        """For each student and skill: the chance on a typical question, and its evidence."""
        student, skill = np.indices(self.chance.shape).reshape(2, -1)
        return pd.DataFrame(
            {
                "student": pd.Categorical.from_codes(student, self.log.student_ids),
                "skill": pd.Categorical.from_codes(skill, self.log.skill_names),
                "mastery": self.chance.ravel().astype(float).round(4),
                "answers": self.counts.ravel(),
                "thin": self.counts.ravel() < THIN,
            }
        )

    @property
    def questions(self) -> pd.DataFrame:
        """Difficulty is the share of the model's own students expected to get it wrong."""
        log = self.log
        answers = pd.Series(log.answers.correct, dtype=float).groupby(log.answers.question)
        skills = pd.Series(np.array(log.skill_names)[log.domain.link_skill]).groupby(
            log.domain.link_question
        )
        columns = {
            "question": pd.Series(log.question_ids),
            "skills": skills.agg("; ".join),
            "difficulty": pd.Series(self.saved.difficulty),
            "answers": answers.size().reindex(range(log.domain.questions), fill_value=0),
            "share_correct": answers.mean().round(4),
        }
        return pd.DataFrame(columns)

    @property
    def summary(self) -> dict[str, Any]:
        log, saved = self.log, self.saved
        return {
            "data": log.name,
            "model": saved.model,
            "students": log.domain.students,
            "questions": log.domain.questions,
            "skills": log.domain.skills,
            "answers": len(log),
            "ordered": log.domain.ordered,
            "held_out": saved.accuracy,
            "unseen_questions": log.question_ids[len(saved.questions) :],
            "unseen_skills": log.skill_names[len(saved.skills) :],
            "notes": log.account(),
        }

    def report(self) -> str:
        """One offline page. An estimate takes two bytes, and only the rows in view are drawn."""
        percent, counts = (
            base64.b64encode(x.astype(np.uint8).tobytes()).decode()
            for x in ((self.chance * 100).round(), self.counts.clip(max=255))
        )
        data = {"students": self.log.student_ids, "skills": self.log.skill_names, "thin": THIN}
        pages = Environment(loader=PackageLoader("benchmark.diagnosis", "."), autoescape=True)
        return pages.get_template("report.html").render(
            summary=self.summary, data=data | {"percent": percent, "counts": counts}
        )

    @working("writing the diagnosis")
    def write(self, folder: str | Path, *, overwrite: bool = False) -> None:
        summary = json.dumps(self.summary, indent=2, ensure_ascii=False) + "\n"
        texts = csv_text(self.mastery), csv_text(self.questions), summary, self.report()
        Output(Path(folder), overwrite).write(
            {**dict(zip(FILES, texts, strict=False)), **self.saved.files()}
        )

    def __str__(self) -> str:
        held_out = self.saved.accuracy
        lines = [
            "{:,} students diagnosed on {:,} skills.".format(*self.chance.shape),
            f"On held-out answers, when the model was trained ({held_out['split']} split):",
            *(
                f"  {name}: AUC {metrics['auc']:.3f}, accuracy {metrics['acc']:.3f}"
                for name, metrics in (
                    (self.saved.model, held_out["model"]),
                    ("rasch", held_out["rasch"]),
                )
            ),
        ]
        return "\n".join(lines)


@working("diagnosing")
def diagnose(data: Any, reading: Reading, model: str | None, load: Path | None) -> Diagnosis:
    if load and model:
        raise UserError("choose one of --model and --load")
    saved = SavedModel.read(load) if load else None
    log = load_data(
        data, remembered(reading, saved) if saved and not isinstance(data, AnswerLog) else reading
    )
    if log.domain.students * max(log.domain.skills, len(saved.skills) if saved else 0) > MAX_CELLS:
        raise UserError(
            f"{log.name} is past the limit of {MAX_CELLS:,} student-skill pairs for diagnose"
        )
    if saved:
        fitted, log = restore(saved, log, relinked=reading.skills is not None)
    announce(log)
    if not saved:
        fitted, saved = train(log, model or DEFAULT_MODEL)
    result = Diagnosis(log, typical_chances(fitted, log, saved), saved)
    for kind in ("questions", "skills"):
        if unseen := result.summary[f"unseen_{kind}"]:
            note(
                f"{len(unseen):,} {kind} are new to the model and count as typical, such as "
                f"{unseen[0]}"
            )
    return result
