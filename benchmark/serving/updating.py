"""`update`: a model goes on from what it has learned, with the answers that it holds."""

from dataclasses import replace

import numpy as np

from benchmark.messages import UserError, note
from benchmark.models import registry
from benchmark.progress import working
from benchmark.runs.result import NOT_CONVERGED
from benchmark.serving.difficulty import difficulty_of
from benchmark.serving.saved import SavedModel
from benchmark.serving.vocabulary import Vocabulary
from edugraph_core.data import Answers, Mask
from edugraph_core.predictor import Predictor
from edugraph_core.protocol import UnsuitableError
from edugraph_core.seeding import seeded

UNKNOWN_COUNT = 10**12
"""Where a model does not say how many answers it has learned, no update outweighs them."""


@working("updating")
def updated(
    saved: SavedModel, predictor: Predictor, vocabulary: Vocabulary, rows: Answers, fresh: Mask
) -> SavedModel:
    """`vocabulary` extends the saved one, and `fresh` marks the rows that are not learned yet."""
    about, size = saved.about, len(vocabulary.questions)
    domain = replace(vocabulary.domain, students=int(rows.student[-1]) + 1)
    learned = np.zeros(size, np.int64)
    learned[: len(about.questions)] = about.answers or UNKNOWN_COUNT
    try:
        predictor.kind.check(predictor.config, domain, rows)
        start = predictor.start(vocabulary.domain, rows, fresh, learned)
        with seeded(0):
            model = predictor.kind(predictor.config, domain, rows)
            state = model.refit(start)
    except (UnsuitableError, FloatingPointError, MemoryError, RuntimeError) as error:
        raise UserError(f"cannot update {about.model}: {error}") from error
    if model.converged is False:
        note(f"warning: {about.model}: {NOT_CONVERGED}")
    held, added = (np.bincount(q, minlength=size) for q in (rows.question, rows.question[fresh]))
    difficulty = difficulty_of(model, domain, rows, predictor.tracing).round(4)
    is_settled = held < learned
    difficulty[is_settled] = np.array(about.difficulty)[is_settled[: len(about.questions)]]
    changes = {
        "questions": vocabulary.questions,
        "skills": vocabulary.skills,
        "question_skills": vocabulary.question_skills,
        "difficulty": difficulty.tolist(),
        "answers": np.where(is_settled, learned + added, held).tolist() if about.answers else [],
        "converged": model.converged,
    }
    return SavedModel(about.model_copy(update=changes), registry.entry(about.model), state)
