"""What `diagnose` finds, and the files that it is written as."""

import json
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any

from benchmark.csv_files import csv_text
from benchmark.data.log import UNTAGGED, AnswerLog
from benchmark.data.student_groups import group_notes
from benchmark.outputs import Output
from benchmark.progress import working
from benchmark.serving import saved
from benchmark.serving.diagnose.later_quiz import Progress
from benchmark.serving.diagnose.page import report_page
from benchmark.serving.diagnose.tables import TABLES, Tables
from benchmark.serving.fitted import FittedModel

FILES = *(f"{name}.csv" for name in TABLES), "summary.json", "report.html", *saved.FILES


class Findings(Tables):
    def __init__(
        self, log: AnswerLog, model: FittedModel, origins: tuple[str, ...], *, is_later: bool
    ) -> None:
        """`is_later` says that the model was saved earlier, and not trained on this log."""
        super().__init__(log, model)
        self.origins = origins
        self.progress = Progress.of(model.saved.about, self.items.first) if is_later else None

    @property
    def headline(self) -> str:
        """What a reader must know before anything else."""
        if self.model.vocabulary.skills == [UNTAGGED]:
            return (
                "No question has a skill, so there is only each student's overall level. "
                "Give the skills with --skills."
            )
        if self.estimates.tells_skills_apart is None:
            return (
                f"{self.model.saved.about.model} cannot say which skills stand out from a "
                "student's overall level. For that, give --model bifactor."
            )
        if not self.estimates.tells_skills_apart:
            return (
                "This test cannot tell a student's skills apart, so nothing stands out for anyone. "
                "The class's results on each skill, and each student's overall level, still hold."
            )
        students = self.mastery["student"][self.mastery["standing"] != ""].nunique()
        if not students:
            return "Nothing stands out: every student does about as their overall level predicts."
        share = f"{students:,} of {self.log.domain.students:,}"
        return f"For {share} students, a skill stands out from their overall level."

    @property
    def reliability(self) -> float | None:
        """Empirical: the variance of the levels' estimates, as a share of that of the levels."""
        if self.estimates.level is None:
            return None
        mean, error = self.estimates.level
        return round(float(mean.var() / (mean.var() + (error**2).mean())), 4)

    @cached_property
    def summary(self) -> dict[str, Any]:
        log, model = self.log, self.model
        about, alpha = model.saved.about, self.items.alpha(self.marks)
        statistics = getattr(model.trained, "statistics", dict) if model.entry.estimates else dict
        return {
            "headline": self.headline,
            "tells_skills_apart": self.estimates.tells_skills_apart,
            "progress": self.progress and asdict(self.progress),
            "data": log.name,
            "model": about.model,
            "students": log.domain.students,
            "questions": len(model.vocabulary.questions),
            "questions_checked": int(self.items.checked.sum()),
            "skills": len(model.vocabulary.skills),
            "answers": len(log),
            "ordered": model.vocabulary.ordered,
            "alpha": alpha and round(float(alpha), 4),
            "reliability": self.reliability,
            "held_out": about.accuracy and about.accuracy.model_dump(),
            "converged": about.converged,
            **statistics(),
            "unseen_questions": model.unseen_questions,
            "unseen_skills": model.unseen_skills,
            "notes": log.account(),
        }

    def report(self) -> str:
        cautions = [note[0].upper() + note[1:] + "." for note in group_notes(self.log)]
        if self.progress:
            cautions.append(str(self.progress))
        return report_page(self, self.summary, cautions)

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
        about, summary = self.model.saved.about, self.summary
        lines = [self.headline]
        if self.progress:
            lines.append(str(self.progress))
        skills = "1 skill" if summary["skills"] == 1 else f"{summary['skills']:,} skills"
        lines.append(f"{summary['students']:,} students diagnosed on {skills}.")
        reasons = self.questions[["flag", "suggested_key", "suggested_skill"]]
        if flagged := (reasons != "").any(axis=1).sum():
            lines.append(f"Questions that deserve a look: {flagged:,}; questions.csv says why.")
        if about.accuracy:
            lines.append(about.accuracy.text(about.model))
        return "\n".join(lines)
