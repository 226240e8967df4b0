"""From a user's data to a diagnosis, by training a model or with a saved one."""

from pathlib import Path
from typing import Any

from benchmark.data.defaults import without_test_rows
from benchmark.data.loading import load_data
from benchmark.data.readers.options import Reading
from benchmark.messages import UserError
from benchmark.models import registry
from benchmark.progress import working
from benchmark.serving import training
from benchmark.serving.diagnose import later_quiz
from benchmark.serving.diagnose.estimates import require_size
from benchmark.serving.diagnose.findings import Findings
from benchmark.serving.fitted import FittedModel
from benchmark.serving.origins import origins_of
from benchmark.serving.queries import observe_log, read_as_saved
from edugraph_core.data import Queries

DEFAULT_MODEL = "bifactor"


@working("diagnosing")
def diagnose(
    data: Any, reading: Reading, model: str | None, load: Path | None, new_questions: bool = False
) -> Findings:
    if load:
        return _with_saved(FittedModel.restore(load, model), data, reading, new_questions)
    if new_questions:
        raise UserError("--new-questions needs --load")
    entry = registry.entry(registry.name_in(model or DEFAULT_MODEL))
    _require_diagnosis(entry)
    whole = load_data(data, reading)
    log = without_test_rows(whole)
    require_size(entry.model_class(), log.domain.students, log.domain.skills)
    origins = origins_of("diagnose", data, reading, log)
    fitted = training.fit(model or DEFAULT_MODEL, whole, origins, whatever_the_names=True)
    return Findings(log, fitted, origins, is_later=False)


def _with_saved(fitted: FittedModel, data: Any, reading: Reading, new_questions: bool) -> Findings:
    about = fitted.saved.about
    _require_diagnosis(fitted.entry)
    log = read_as_saved(fitted, data, reading, new_questions=new_questions)
    origins = origins_of("diagnose", data, reading, log)
    if new_questions:
        log = later_quiz.as_new_questions(log, about)
    log = observe_log(fitted, log, reading)
    require_size(fitted.predictor.kind, log.domain.students, len(fitted.vocabulary.skills))
    found = Findings(log, fitted, origins, is_later=True)

    first = found.items.first
    if hasattr(fitted.trained, "equated"):
        expected = found.estimates.model.predict(first.hidden())
    else:
        later_quiz.require_typical_questions(about, first)
        known, history, seen = fitted.history_of(log.student_ids)
        expected = known.predictor(
            history, Queries(first.student, seen[first.student], first.question)
        )
    later_quiz.require_same_questions(about, fitted.vocabulary, first, expected)
    return found


def _require_diagnosis(entry: registry.Entry) -> None:
    if entry.kind == "tracing":
        raise UserError(f"{entry.title} is a tracing model; diagnose needs a diagnosis model")
