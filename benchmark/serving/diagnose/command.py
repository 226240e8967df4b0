"""From a user's data to a diagnosis, by training a model or with a saved one."""

from pathlib import Path
from typing import Any

from benchmark.data.defaults import without_test_rows
from benchmark.data.loading import load_data
from benchmark.data.log import AnswerLog
from benchmark.data.readers.options import Reading
from benchmark.messages import UserError
from benchmark.models import registry
from benchmark.progress import working
from benchmark.serving import training
from benchmark.serving.diagnose.findings import Findings
from benchmark.serving.fitted import FittedModel
from benchmark.serving.origins import origins_of
from benchmark.serving.queries import observe_file

DEFAULT_MODEL = "gcdm-plus"
MAX_CELLS = 20_000_000


@working("diagnosing")
def diagnose(data: Any, reading: Reading, model: str | None, load: Path | None) -> Findings:
    if load and model:
        raise UserError("choose one of --model and --load")
    if load:
        fitted = FittedModel.restore(load)
        _require_diagnosis(fitted.saved.about.model)
        log = observe_file(fitted, data, reading)
        _require_size(log, len(fitted.vocabulary.skills))
    else:
        _require_diagnosis(model or DEFAULT_MODEL)
        whole = load_data(data, reading)
        log = without_test_rows(whole)
        _require_size(log, log.domain.skills)
        fitted = training.fit(
            model or DEFAULT_MODEL, whole, origins_of("diagnose", data, reading, log)
        )
    return Findings.of(log, fitted, origins_of("diagnose", data, reading, log))


def _require_diagnosis(label: str) -> None:
    if registry.kind_of(label) == "tracing":
        raise UserError(f"{label} is a tracing model; diagnose needs a diagnosis model")


def _require_size(log: AnswerLog, skills: int) -> None:
    if log.domain.students * skills > MAX_CELLS:
        raise UserError(
            f"{log.name} is past the limit of {MAX_CELLS:,} student-skill pairs for diagnose; "
            "take some students at a time with --keep"
        )
