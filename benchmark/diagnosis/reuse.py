"""A saved model on a new file, with no training."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from benchmark.data.log import UNTAGGED, AnswerLog
from benchmark.data.readers.options import Reading
from benchmark.diagnosis.saved import SavedModel
from benchmark.messages import UserError
from benchmark.runs.seeding import seeded
from benchmark.runs.settings import model_class
from edugraph_core.data import Domain


def remembered(reading: Reading, saved: SavedModel) -> Reading:
    """The saved way to read a file, except where the user now says otherwise."""
    options = {k: v for k, v in saved.reading.items() if k != "columns" and not getattr(reading, k)}
    return replace(reading, remembered=saved.reading.get("columns", {}), **options)


def restore(saved: SavedModel, log: AnswerLog, *, relinked: bool) -> tuple[Any, AnswerLog]:
    """The model on the log's students, and the log in the model's numbering.

    Questions and skills that the model has not seen come after its own, with weights of 0: they
    are taken as typical ones.
    """
    kind = model_class(saved.model)
    if not getattr(kind, "inductive", False):
        raise UserError(
            f"{saved.model} learns each student by training; run diagnose without --load"
        )
    if saved.ordered and not log.domain.ordered:
        raise UserError(
            "the saved model weighs recent answers more, so the file needs an order or time column"
        )
    if relinked:
        _require_same_skills(saved, log)
    log = _renumbered(saved, log)
    with seeded(0):
        model = kind(kind.Config(**saved.settings), log.domain, log.answers)
    shapes = {name: array.shape for name, array in model.weights().items()}
    model.load(
        {
            name: np.pad(
                array, [(0, new - old) for old, new in zip(array.shape, shapes[name], strict=True)]
            )
            for name, array in saved.weights.items()
        }
    )
    return model, log


def _require_same_skills(saved: SavedModel, log: AnswerLog) -> None:
    links = log.links().astype(str)
    given = links[links["skill"] != UNTAGGED].groupby("question")["skill"].agg(list)
    for question, own in zip(saved.questions, saved.question_skills, strict=True):
        before = [saved.skills[k] for k in own]
        now = given.get(question, before)
        if {name.lower() for name in now} != {name.lower() for name in before}:
            raise UserError(
                f"--skills gives {question} the skills {', '.join(now)}, and the saved model has "
                f"{', '.join(before)}; leave out --skills, or train afresh without --load"
            )


def _renumbered(saved: SavedModel, log: AnswerLog) -> AnswerLog:
    questions = pd.Index(saved.questions).union(log.question_ids, sort=False)
    links = log.links().astype(str)
    links = links[~links["question"].isin(saved.questions)]  # known questions keep their skills
    spelling = {name.lower(): name for name in saved.skills}
    named = links["skill"].map(lambda name: spelling.get(name.lower(), name))
    skills = pd.Index(saved.skills).union(named.unique(), sort=False)
    known = [(q, k) for q, own in enumerate(saved.question_skills) for k in own]
    new = zip(questions.get_indexer(links["question"]), skills.get_indexer(named), strict=True)
    link_question, link_skill = np.array(sorted({*known, *new})).T
    domain = Domain(
        log.domain.students, len(questions), len(skills), link_question, link_skill, saved.ordered
    )
    answers = replace(
        log.answers, question=questions.get_indexer(log.question_ids)[log.answers.question]
    )
    notes = tuple(note for note in log.notes if UNTAGGED not in note or UNTAGGED in skills)
    return replace(
        log,
        notes=notes,
        answers=answers,
        domain=domain,
        question_ids=list(questions),
        skill_names=list(skills),
    )
