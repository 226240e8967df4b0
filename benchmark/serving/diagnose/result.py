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

from benchmark.csv_files import csv_text
from benchmark.data.loading import announce, load_data
from benchmark.data.log import AnswerLog
from benchmark.data.readers.options import Reading
from benchmark.messages import UserError
from benchmark.models import registry
from benchmark.outputs import Output
from benchmark.progress import working
from benchmark.serving import saved, training
from benchmark.serving.fitted import BoundModel, FittedModel
from benchmark.serving.queries import observe_file
from edugraph_core.data import Answers, Floats, Ids

DEFAULT_MODEL = "gcdm-plus"
FILES = "mastery.csv", "questions.csv", "summary.json", "report.html", *saved.FILES
THIN = 3
"""Fewer answers on a skill than this are thin evidence."""
MAX_CELLS = 20_000_000


@dataclass(frozen=True)
class Diagnosis:
    log: AnswerLog
    model: FittedModel = field(repr=False)
    answers: Answers = field(repr=False)
    """With the model's numbers for the questions."""
    chance: Floats = field(repr=False)
    """[students, skills]."""

    @cached_property
    def counts(self) -> Ids:
        """[students, skills]: the answers behind each estimate."""
        _, cell = self.model.syllabus.domain.cells_of(self.answers)
        return np.bincount(cell, minlength=self.chance.size).reshape(self.chance.shape)

    @property
    def mastery(self) -> pd.DataFrame:
        """For each student and skill: the chance on a typical question, and its evidence."""
        student, skill = np.indices(self.chance.shape).reshape(2, -1)
        return pd.DataFrame(
            {
                "student": pd.Categorical.from_codes(student, self.log.student_ids),
                "skill": pd.Categorical.from_codes(skill, self.model.syllabus.skills),
                "mastery": self.chance.ravel().astype(float).round(4),
                "answers": self.counts.ravel(),
                "thin": self.counts.ravel() < THIN,
            }
        )

    @property
    def questions(self) -> pd.DataFrame:
        """Difficulty is the share of the model's own students expected to get it wrong."""
        log = self.model.syllabus
        answers = pd.Series(self.answers.correct, dtype=float).groupby(self.answers.question)
        skills = pd.Series(np.array(log.skills)[log.domain.link_skill]).groupby(
            log.domain.link_question
        )
        columns = {
            "question": pd.Series(log.questions),
            "skills": skills.agg("; ".join),
            "difficulty": pd.Series(self.model.saved.about.difficulty),
            "answers": answers.size().reindex(range(log.domain.questions), fill_value=0),
            "share_correct": answers.mean().round(4),
        }
        return pd.DataFrame(columns)

    @property
    def summary(self) -> dict[str, Any]:
        log, about = self.log, self.model.saved.about
        return {
            "data": log.name,
            "model": about.model,
            "students": log.domain.students,
            "questions": log.domain.questions,
            "skills": log.domain.skills,
            "answers": len(log),
            "ordered": log.domain.ordered,
            "held_out": about.accuracy and about.accuracy.model_dump(),
            "unseen_questions": self.model.unseen_questions,
            "unseen_skills": self.model.unseen_skills,
            "notes": log.account(),
        }

    def report(self) -> str:
        """One offline page. An estimate takes two bytes, and only the rows in view are drawn."""
        percent, counts = (
            base64.b64encode(x.astype(np.uint8).tobytes()).decode()
            for x in ((self.chance * 100).round(), self.counts.clip(max=255))
        )
        data = {
            "students": self.log.student_ids,
            "skills": self.model.syllabus.skills,
            "thin": THIN,
        }
        pages = Environment(
            loader=PackageLoader("benchmark.serving.diagnose", "."), autoescape=True
        )
        return pages.get_template("report.html").render(
            summary=self.summary, data=data | {"percent": percent, "counts": counts}
        )

    @working("writing the diagnosis")
    def write(self, folder: str | Path, *, overwrite: bool = False) -> None:
        summary = json.dumps(self.summary, indent=2, ensure_ascii=False) + "\n"
        texts = csv_text(self.mastery), csv_text(self.questions), summary, self.report()
        kept = {} if isinstance(self.model, BoundModel) else self.model.saved.files()
        Output(Path(folder), overwrite).write({**dict(zip(FILES, texts, strict=False)), **kept})

    def __str__(self) -> str:
        about = self.model.saved.about
        lines = ["{:,} students diagnosed on {:,} skills.".format(*self.chance.shape)]
        return "\n".join(lines + ([about.accuracy.text(about.model)] if about.accuracy else []))


@working("diagnosing")
def diagnose(data: Any, reading: Reading, model: str | None, load: Path | None) -> Diagnosis:
    if load and model:
        raise UserError("choose one of --model and --load")
    if load:
        fitted = FittedModel.restore(load)
        log = observe_file(fitted, data, reading)
    else:
        log = load_data(data, reading)
        announce(log)
        if registry.kind_of(model or DEFAULT_MODEL) == "tracing":
            raise UserError(f"{model} is a tracing model; diagnose needs a diagnosis model")
        fitted = training.fit(model or DEFAULT_MODEL, log, must_measure=True)
    history, seen = fitted.history_of(log.student_ids)
    chance = fitted.shares(log.student_ids, history, np.arange(len(seen)), seen)
    return Diagnosis(log, fitted, history, chance)
