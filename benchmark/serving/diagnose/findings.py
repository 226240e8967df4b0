"""What `diagnose` finds, and the files that it is written as."""

import json
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmark.csv_files import csv_text
from benchmark.data.cleaning import met_before
from benchmark.data.log import UNTAGGED, AnswerLog
from benchmark.outputs import Output
from benchmark.progress import working
from benchmark.serving import saved
from benchmark.serving.diagnose.certainty import Certainty
from benchmark.serving.diagnose.page import report_page
from benchmark.serving.diagnose.questions import question_checks
from benchmark.serving.fitted import FittedModel
from edugraph_core.data import Answers, Floats
from edugraph_core.protocol import Estimate

TABLES = "mastery", "skills", "questions", "parameters"
FILES = *(f"{name}.csv" for name in TABLES), "summary.json", "report.html", *saved.FILES
THIN = 3
"""Fewer answers on a skill than this are thin evidence."""
OF_A_QUESTION = "slope", "intercept", "guess", "slip"


@dataclass(frozen=True)
class Findings:
    log: AnswerLog
    model: FittedModel = field(repr=False)
    origins: tuple[str, ...] = field(repr=False)
    answers: Answers = field(repr=False)
    """With the model's numbers for the questions."""
    chance: Floats = field(repr=False)
    """[students, skills]."""
    certainty: Certainty | None = field(repr=False)
    """None for a model of format 1."""

    @classmethod
    def of(cls, log: AnswerLog, model: FittedModel, origins: tuple[str, ...]) -> "Findings":
        known, answers, seen = model.history_of(log.student_ids)
        chance = model.shares(known, log.student_ids, answers, np.arange(len(seen)), seen)
        domain, certainty = replace(model.vocabulary.domain, students=len(seen)), None
        if "posterior/ease" in model.saved.state:
            certainty = Certainty(model.saved.state, domain, answers, retries=log.has_questions)
        return cls(log, model, origins, answers, chance, certainty)

    @cached_property
    def mastery(self) -> pd.DataFrame:
        """For each student and skill: the estimate, its 90% interval, and its evidence."""
        student, skill = np.indices(self.chance.shape).reshape(2, -1)
        row, cell = self.model.vocabulary.domain.cells_of(self.answers)
        answers = np.bincount(cell, minlength=len(skill))
        low, high = self._intervals()
        standing = self.certainty.standings().ravel() if self.certainty else 0 * skill
        return pd.DataFrame(
            {
                "student": pd.Categorical.from_codes(student, self.log.student_ids),
                "skill": pd.Categorical.from_codes(skill, self.model.vocabulary.skills),
                "mastery": self.chance.ravel().round(4),
                "answers": answers,
                "thin": answers < THIN,
                "low": low.ravel().round(4),
                "high": high.ravel().round(4),
                "standing": pd.Categorical.from_codes(standing + 1, ["below", "", "above"]),
                "right": np.bincount(cell, self.answers.correct[row], len(skill)).astype(int),
            }
        )

    def _intervals(self) -> tuple[Floats, Floats]:
        """Stretched, where need be, to hold the estimate, which comes from another model."""
        if self.certainty is None:
            return (np.full_like(self.chance, np.nan),) * 2
        yes_or_no = self.chance >= 0.95, self.chance > 0.05
        low, high = yes_or_no if self.model.entry.profiles else self.certainty.intervals()
        return np.minimum(low, self.chance), np.maximum(high, self.chance)

    @cached_property
    def skills(self) -> pd.DataFrame:
        """Over the students who answered on the skill."""
        answers = self.mastery["answers"].to_numpy().reshape(self.chance.shape)
        students = (answers > 0).sum(0)
        mean = (self.chance * (answers > 0)).sum(0) / np.where(students, students, np.nan)
        columns = {
            "skill": self.model.vocabulary.skills,
            "students": students,
            "answers": answers.sum(0),
            "mastery": mean,
            "reliability": self.certainty.reliabilities() if self.certainty else np.nan,
        }
        return pd.DataFrame(columns).round(4)

    @cached_property
    def questions(self) -> pd.DataFrame:
        """Difficulty is the share of the model's own students expected to get it wrong."""
        vocabulary, answers = self.model.vocabulary, self.answers
        count, links = len(vocabulary.questions), vocabulary.question_skills
        outcomes = pd.Series(answers.correct, dtype=float).groupby(answers.question)
        table = pd.DataFrame(
            {
                "question": pd.Series(vocabulary.questions),
                "skills": ["; ".join(vocabulary.skills[k] for k in own) for own in links],
                "difficulty": pd.Series(self.model.saved.about.difficulty),
                "answers": outcomes.size().reindex(range(count), fill_value=0),
                "share_correct": outcomes.mean().round(4),
            }
        ).join(question_checks(answers[~met_before(answers)], count))
        for name, rows in self.parameters.groupby("parameter"):
            if name in OF_A_QUESTION:
                own = rows.set_index("question").reindex(table["question"])
                table[name], table[f"{name}_se"] = own["value"].array, own["se"].array
        return table

    @cached_property
    def parameters(self) -> pd.DataFrame:
        """Every parameter that the model names, with its standard error where it has one."""
        about = self.model.saved.about
        found: list[Estimate] = (
            self.model.trained.estimates(about.skills) if self.model.entry.estimates else []
        )
        rows = [("" if q is None else about.questions[q], *rest) for q, *rest in found]
        return pd.DataFrame(rows, columns=["question", "parameter", "value", "se"]).round(5)

    @property
    def headline(self) -> str:
        """What a reader must know before anything else."""
        if self.model.vocabulary.skills == [UNTAGGED]:
            return (
                "No question has a skill, so there is only each student's overall level. "
                "Give the skills with --skills."
            )
        if self.certainty is None:
            return (
                "This model was saved without intervals, so it cannot say what stands out. "
                "Train it again for that."
            )
        if not self.certainty.tells_skills_apart:
            return (
                "This test cannot tell a student's skills apart, so nothing stands out for anyone. "
                "The class's results on each skill, and each student's overall level, still hold."
            )
        students = self.mastery["student"][self.mastery["standing"] != ""].nunique()
        if not students:
            return "Nothing stands out: every student does about as their overall level predicts."
        share = f"{students:,} of {len(self.chance):,}"
        return f"For {share} students, a skill stands out from their overall level."

    @property
    def summary(self) -> dict[str, Any]:
        log, model = self.log, self.model
        about = model.saved.about
        statistics = getattr(model.trained, "statistics", dict) if model.entry.estimates else dict
        return {
            "headline": self.headline,
            "tells_skills_apart": bool(self.certainty and self.certainty.tells_skills_apart),
            "data": log.name,
            "model": about.model,
            "students": log.domain.students,
            "questions": len(model.vocabulary.questions),
            "skills": len(model.vocabulary.skills),
            "answers": len(log),
            "ordered": model.vocabulary.ordered,
            "held_out": about.accuracy and about.accuracy.model_dump(),
            "converged": about.converged,
            **statistics(),
            "unseen_questions": model.unseen_questions,
            "unseen_skills": model.unseen_skills,
            "notes": log.account(),
        }

    def report(self) -> str:
        tables = self.mastery, self.skills, self.questions
        return report_page(self.summary, *tables, thin=THIN, profiles=self.model.entry.profiles)

    @working("writing the diagnosis")
    def write(self, folder: str | Path, *, overwrite: bool = False) -> None:
        tables = {name: getattr(self, name) for name in TABLES}
        contents = {
            **{f"{name}.csv": csv_text(table) for name, table in tables.items() if len(table)},
            "summary.json": json.dumps(self.summary, indent=2, ensure_ascii=False) + "\n",
            "report.html": self.report(),
            **(self.model.saved.files() if self.model.can_be_saved else {}),
        }
        Output(Path(folder), overwrite, self.origins).write(contents, stale=FILES)

    def __str__(self) -> str:
        about = self.model.saved.about
        flagged = (self.questions["flag"] != "").sum()
        lines = [
            self.headline,
            "{:,} students diagnosed on {:,} skills.".format(*self.chance.shape),
            *[f"{flagged:,} questions deserve a look; see their flags in questions.csv."]
            * bool(flagged),
        ]
        return "\n".join(lines + ([about.accuracy.text(about.model)] if about.accuracy else []))
