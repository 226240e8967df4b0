"""`fit`: the run that `compare` ranks, to measure the model; then the same on all the answers."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from benchmark.data.defaults import honest_split, require_both_outcomes, sealed, without_test_rows
from benchmark.data.loading import announce
from benchmark.data.log import AnswerLog
from benchmark.data.numbering import by_content
from benchmark.data.parts import TRAIN
from benchmark.data.splits import Split
from benchmark.messages import UserError, note
from benchmark.models import registry
from benchmark.models.abilities import restoring_fault
from benchmark.models.presets import was_ever_tuned
from benchmark.models.settings import config_of, parse_model
from benchmark.progress import working
from benchmark.runs.fitting import Outcome, fit_and_predict, train
from benchmark.runs.job import Job, TooFewAnswersError
from benchmark.runs.result import NOT_CONVERGED
from benchmark.runs.spec import RunSpec
from benchmark.runs.stopping import FEW
from benchmark.scoring.metrics import score
from benchmark.serving.difficulty import difficulty_of
from benchmark.serving.fitted import FittedModel
from benchmark.serving.saved import Accuracy, Description, SavedModel, Scores
from benchmark.serving.transductive import TransductiveModel
from benchmark.serving.vocabulary import Vocabulary
from benchmark.studies.evaluation import seeds_of
from edugraph_core.protocol import Model, UnsuitableError

REFERENCE = "rasch"
"""Its accuracy stands beside a diagnosis model's."""


@working("fitting")
def fit(
    label: str,
    log: AnswerLog,
    origins: tuple[str, ...],
    *,
    seed: int = 0,
    changes: Iterable[str] = (),
    preset: str = "tuned",
    whatever_the_names: bool = False,
) -> FittedModel:
    """It has observed the log, less any test rows. A log too small to split is not measured.

    With `whatever_the_names`, the ids play no part in which answers are held out, unless
    the user tunes this model: tuning has seen all but the test rows of the log's own numbering.
    """
    name, settings = parse_model(label, changes)
    (seed,) = seeds_of(Split(), [seed])
    kept = without_test_rows(log)
    announce(kept)
    require_both_outcomes(kept)
    registry.entry(name).require_data(kept)
    measured = log if log.part is None else replace(kept, part=None, fold=None)
    if whatever_the_names and not was_ever_tuned(name):
        log = measured = by_content(measured)
    spec = compared(name, log, seed, settings).with_preset(preset)
    if measured is not log:  # the preset is the one for the whole file, but no test row is scored
        spec = replace(compared(name, measured, seed, settings), preset=spec.preset)
    try:
        return _fit(spec, kept, origins)
    except UserError:
        raise
    except (UnsuitableError, FloatingPointError, MemoryError, RuntimeError) as error:
        raise UserError(
            f"cannot fit {label} to {log.name}: {error}; change its settings"
        ) from error


def compared(model: str, log: AnswerLog, seed: int, changes: Mapping[str, Any]) -> RunSpec:
    """The run that `compare` would rank."""
    kind = registry.entry(model).kind
    clean = sealed(log, kind)
    split = honest_split(clean, kind, Split())
    return RunSpec(model, clean, split, seed, changes=changes, fixed_test=True)


def _fit(spec: RunSpec, log: AnswerLog, origins: tuple[str, ...]) -> FittedModel:
    entry = spec.entry
    model, summary, accuracy = _trained(spec, log)
    if model.converged is False:
        note(f"warning: {spec.model}: {NOT_CONVERGED}")
    difficulty = difficulty_of(model, log.domain, log.answers, entry.kind == "tracing")
    about = Description(
        model=spec.model,
        settings=summary["settings"],
        reading=log.reading,
        **vars(Vocabulary.of(log)),
        difficulty=difficulty.round(4).tolist(),
        answers=np.bincount(log.answers.question).tolist(),
        accuracy=accuracy,
        converged=model.converged,
    )
    why = "declares that it cannot meet new students"
    if entry.new_students:
        try:
            fitted = FittedModel(SavedModel(about, entry, model.state()), origins)
            why = entry.source and restoring_fault(model, fitted.predictor, log.answers)
        except Exception as error:
            if not entry.source:
                raise
            why = repr(error)
        if not why:
            fitted.observe(log)
            fitted.count_as_learned()
            return fitted
        why = f"cannot be restored from its state ({why}; see docs/adding-a-model.md)"
    return TransductiveModel(SavedModel(about, entry, {}), origins, model, log, why)


def _trained(spec: RunSpec, log: AnswerLog) -> tuple[Model, dict[str, Any], Accuracy | None]:
    """The spec's run on its own split, and then on all of `log` for the epochs that that chose."""
    config, accuracy = config_of(spec.model, changes=spec.settings), None
    spec.entry.model_class().check(config, log.domain, log.answers)
    try:
        with working(f"measuring {spec.model} on held-out answers"):
            spec.check()
            outcome = _run(spec)
            accuracy = _accuracy(spec, outcome)
            if hasattr(config, "epochs"):
                config = replace(config, epochs=_best_epoch(spec, outcome))
    except TooFewAnswersError:
        note(f"{log.name} is too small to hold answers out, so the model is not measured")
    job = Job(
        spec.entry.model_class(),
        config,
        spec.entry.kind == "tracing",
        log.answers,
        log.domain,
        np.full(len(log), TRAIN, np.int8),
        spec.seed,
        parent=_trained(spec.parent, log)[0].weights() if spec.parent else None,
    )
    with working(f"training {spec.model} on all answers"), job.seeded():
        return *train(job), accuracy


def _run(spec: RunSpec) -> Outcome:
    parent = _run(spec.parent).weights if spec.parent else None
    return fit_and_predict(replace(spec.job(), parent=parent, mastery=False))


def _best_epoch(spec: RunSpec, outcome: Outcome) -> int:
    """A small log's validation rows say little, so there it is the mean over three seeds."""
    outcomes = [outcome]
    for n in (1, 2) if len(spec.log) < FEW else ():
        outcomes.append(_run(replace(spec, seed=(spec.seed + n) % 2**32)))
    return round(np.mean([np.argmax(each.summary["scores"] or [0]) + 1 for each in outcomes]))


def _accuracy(spec: RunSpec, outcome: Outcome) -> Accuracy:
    def scores(of: Outcome) -> Scores:
        found = score(spec.log.answers.correct[of.rows], of.chance)
        return Scores(**{name: round(found[name], 4) for name in Scores.model_fields})

    reference = None
    if spec.entry.kind == "diagnosis" and not spec.log.partial_credit:
        reference = scores(_run(replace(spec, model=REFERENCE, changes={}).with_preset("tuned")))
    tested = len(outcome.rows)
    return Accuracy(
        split=spec.split.name, splits=1, test_answers=tested, model=scores(outcome), rasch=reference
    )
