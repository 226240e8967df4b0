"""What one model says of a class. Intervals and standings are that model's own, or absent."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from baselines.bifactor.model import Bifactor
from baselines.bifactor.standing import reliabilities, standings
from baselines.bifactor.tagging import likelier_skills
from benchmark.messages import UserError
from benchmark.serving.fitted import FittedModel
from benchmark.serving.mastery import standing_for_skills
from edugraph_core.data import Answers, Floats, Ids

ALL_PAIRS = 2_000_000
"""With more student-skill pairs than this, only those that have answers are diagnosed."""
MOST_PAIRS = 20_000_000
"""For a model that works out all pairs, whichever are wanted."""
SURE = 0.95
"""A yes-or-no skill's interval is 0 to 1, unless one of the two has this chance."""


@dataclass(frozen=True)
class Estimates:
    model: Any
    student: Ids
    skill: Ids
    mastery: Floats
    low: Floats
    high: Floats
    standing: Ids
    """Each [pairs]. A standing is -1 for below, 1 for above, or 0."""
    level: tuple[Floats, Floats] | None = None
    """[students]: its posterior mean and deviation."""
    tells_skills_apart: bool | None = None
    class_error: Floats | None = None
    reliability: Floats | None = None
    """Each [skills]."""
    likelier_skill: Ids | None = None
    """[questions], with -1 for none."""


def require_size(kind: type, students: int, skills: int) -> None:
    if students * skills > MOST_PAIRS and not issubclass(kind, Bifactor):
        raise UserError(
            f"the data is past this model's limit of {MOST_PAIRS:,} student-skill pairs; take some "
            "students at a time with --keep, or give --model bifactor"
        )


def estimates_of(fitted: FittedModel, names: list[str], answers: Answers) -> Estimates:
    """`answers` are those that the model has observed of the students with these names."""
    domain = fitted.vocabulary.domain
    pairs = len(names) * domain.skills
    cells = np.arange(pairs) if pairs <= ALL_PAIRS else np.unique(domain.cells_of(answers)[1])
    student, skill = np.divmod(cells, domain.skills)
    model = fitted.trained
    if hasattr(model, "levels"):
        model = fitted.history_of([])[0].predictor.given(answers, len(names))
    if isinstance(model, Bifactor):
        return _of_bifactor(model.equated(), student, skill)

    mastery = fitted.mastery(names)["mastery"].to_numpy()[cells]
    unknown = np.full(len(cells), np.nan)
    found = Estimates(model, student, skill, mastery, unknown, unknown, 0 * cells)
    if fitted.entry.profiles:
        return replace(found, low=1.0 * (mastery >= SURE), high=1.0 * (mastery > 1 - SURE))
    if hasattr(model, "levels"):
        standing_for = standing_for_skills(domain, np.array(fitted.saved.about.difficulty))
        low, high = (end[student, skill] for end in model.interval(*standing_for))
        mean, error = (each[: len(names)] for each in model.levels())
        return replace(found, low=low, high=high, level=(mean, error))
    return found


def _of_bifactor(model: Bifactor, student: Ids, skill: Ids) -> Estimates:
    of_cells = standings(model.parameters, model.posterior)
    standing, likelier = 0 * student, None
    if of_cells is not None:
        met, cell = model.evidence.find(student, skill)
        standing[met] = of_cells[cell]
        likelier = likelier_skills(model.cautious, model.posterior)
    return Estimates(
        model,
        student,
        skill,
        *model.mastery_of(student, skill),
        standing,
        level=model.levels(),
        tells_skills_apart=of_cells is not None,
        class_error=model.class_errors(),
        reliability=reliabilities(model.parameters, model.posterior),
        likelier_skill=likelier,
    )
