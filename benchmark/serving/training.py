"""`fit`: with answers held out, to measure the model and choose its epochs; then on everything."""

from collections.abc import Iterable
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from benchmark.data.cleaning import first_attempts, without_twins
from benchmark.data.defaults import honest_split, require_both_outcomes
from benchmark.data.log import AnswerLog
from benchmark.data.parts import TEST, TRAIN
from benchmark.data.splits import Split
from benchmark.messages import UserError, note
from benchmark.models.abilities import restoring_fault
from benchmark.models.seeding import seeded
from benchmark.models.settings import full_settings, parse_model
from benchmark.progress import working
from benchmark.runs.fitting import fit_and_predict
from benchmark.runs.job import Job
from benchmark.runs.runner import refuse_unsuitable
from benchmark.runs.spec import RunSpec
from benchmark.scoring.metrics import score
from benchmark.serving.fitted import FittedModel
from benchmark.serving.posterior import Evidence, fit_posterior
from benchmark.serving.saved import Accuracy, Description, SavedModel, Scores
from benchmark.serving.transductive import TransductiveModel
from benchmark.serving.vocabulary import Vocabulary
from benchmark.studies.evaluation import seeds_of
from edugraph_core.data import Answers, Floats, Queries
from edugraph_core.protocol import Model, UnsuitableError, Weights, without_validation

REFERENCE = "rasch"
"""Its accuracy stands beside a diagnosis model's."""
SMALL = 20_000
"""Below this many answers one split says little, so accuracy is the mean of three. An epoch
is few steps, so a model may take four times as many as its preset allows."""
LARGE = 100_000
"""Below this, AUC peaks long before the chances are right, so log loss chooses the epochs."""
VISITS = 5_000_000
"""The epochs are limited so that training visits about this many answers, with at least five."""
PAIRS_AT_MOST = 500_000
"""Difficulty is a mean over as many students as keeps the predictions under this."""


@working("fitting")
def fit(
    label: str,
    log: AnswerLog,
    *,
    seed: int = 0,
    changes: Iterable[str] = (),
    preset: str = "tuned",
    must_measure: bool = False,
) -> FittedModel:
    """A log too small to split trains for all its epochs, unless `must_measure` refuses it."""
    name, settings = parse_model(label, changes)
    require_both_outcomes(log)
    (seed,) = seeds_of(Split(), [seed])
    spec = RunSpec(name, log, Split(), seed, changes=settings)
    spec.entry.require_data(log)
    try:
        return _fit(spec, preset, must_measure)
    except UserError:
        raise
    except (UnsuitableError, FloatingPointError, MemoryError, RuntimeError) as error:
        raise UserError(
            f"cannot fit {label} to {log.name}: {error}; change its settings"
        ) from error


def _fit(spec: RunSpec, preset: str, must_measure: bool) -> FittedModel:
    log, entry = spec.log, spec.entry
    # Where there is order, an earlier attempt is fair evidence; elsewhere it may be a later one.
    held = replace(without_twins(log), part=None, fold=None)
    held = held if log.domain.ordered else first_attempts(held)
    spec = replace(spec, log=held, split=honest_split(held, entry.kind, Split()))
    with working(f"measuring {spec.model} on held-out answers"):
        spec, accuracy = _measured(spec.with_preset(preset), must_measure)
    with working(f"training {spec.model} on all answers"):
        model, config = _trained(spec, log)
    about = Description(
        model=spec.model,
        settings=asdict(config),
        reading=log.reading,
        **vars(Vocabulary.of(log)),
        difficulty=_difficulty(model, log, entry.kind == "tracing").round(4).tolist(),
        accuracy=accuracy,
    )
    posterior = {}
    if entry.kind == "diagnosis":
        evidence = Evidence(log.domain, log.answers, repeats_are_retries=log.has_questions)
        posterior = vars(fit_posterior(log.domain, evidence))
    why = "declares that it cannot meet new students"
    if entry.new_students:
        try:
            fitted = FittedModel(SavedModel(about, model.state(), posterior))
            why = entry.source and restoring_fault(model, fitted.predictor, log.answers)
        except Exception as error:
            if not entry.source:
                raise
            why = repr(error)
        if not why:
            fitted.observe(log)
            return fitted
        why = f"cannot be restored from its state ({why}; see docs/adding-a-model.md)"
    return TransductiveModel(SavedModel(about, {}, posterior), model, log, why)


def _measured(spec: RunSpec, required: bool) -> tuple[RunSpec, Accuracy | None]:
    """The spec with the epochs that validation chose, and its accuracy on test rows."""
    own = full_settings(spec.model, spec.settings)
    if epochs := own.get("epochs"):
        most = min(epochs * (4 if len(spec.log) < SMALL else 1), max(5, VISITS // len(spec.log)))
        limits = {"epochs": most}
        if "patience" in own and len(spec.log) >= LARGE:  # its validation curve is smooth
            limits["patience"] = 3
        spec = replace(spec, changes={**limits, **spec.changes})
    seeds = range(3 if len(spec.log) < SMALL else 1)
    specs = [replace(spec, seed=(spec.seed + n) % 2**32) for n in seeds]
    try:
        refuse_unsuitable(specs[:1])
    except UserError as error:
        if required or "too few answers" not in str(error):
            raise
        note(f"{spec.log.name} is too small to hold answers out, so the model is not measured")
        return spec, None
    ours, best_epochs = _scores(specs)
    reference = None
    if spec.entry.kind == "diagnosis":
        plain = (RunSpec(REFERENCE, s.log, s.split, s.seed).with_preset("tuned") for s in specs)
        reference, _ = _scores(plain)
    if epochs:
        spec = replace(spec, changes={**spec.changes, "epochs": best_epochs})
    tested = len(specs[0].job().rows(TEST))
    return spec, Accuracy(
        split=spec.split.name, splits=len(specs), test_answers=tested, model=ours, rasch=reference
    )


def _scores(specs: Iterable[RunSpec]) -> tuple[Scores, int]:
    """Means over the runs: their metrics, and their best epochs."""
    found, epochs = [], []
    for spec in specs:
        outcome = fit_and_predict(
            replace(_job(spec), mastery=False, by_log_loss=len(spec.log) < LARGE)
        )
        found.append(score(spec.log.answers.correct[outcome.rows], outcome.chance))
        epochs.append(np.argmax(outcome.summary["scores"] or [0]) + 1)
    means = {n: round(float(np.nanmean([x[n] for x in found])), 4) for n in Scores.model_fields}
    return Scores(**means), round(np.mean(epochs))


def _job(spec: RunSpec) -> Job:
    parent = fit_and_predict(_job(spec.parent)).weights if spec.parent else None
    return replace(spec.job(), parent=parent)


def _trained(spec: RunSpec, log: AnswerLog) -> tuple[Model, Any]:
    parent: Weights | None = None
    if spec.parent:
        parent = _trained(_measured(spec.parent, False)[0], log)[0].weights()
    part, tracing = np.full(len(log), TRAIN), spec.entry.kind == "tracing"
    job = Job(spec.entry.target, spec.settings, tracing, log.answers, log.domain, part, spec.seed)
    job.model_class().check(job.config(), log.domain, log.answers)
    with seeded(spec.seed):
        model = replace(job, parent=parent).build()
        model.fit(without_validation(), "cpu")
    return model, job.config()


def _difficulty(model: Model, log: AnswerLog, tracing: bool) -> Floats:
    """The share of these students expected to get each question wrong; in tracing, at the start."""
    domain = log.domain
    most = 1 if tracing else max(20, PAIRS_AT_MOST // domain.questions)
    students = np.sort(np.random.default_rng(0).permutation(domain.students)[:most])
    row, question = np.indices((len(students), domain.questions)).reshape(2, -1)
    chance = (
        model.predict_ahead(log.answers, Queries(students[row], 0 * row, question))
        if tracing
        else model.predict(Answers.unanswered(students[row], question))
    )
    return 1 - chance.reshape(len(students), -1).mean(0, dtype=np.float64)


def without_test_rows(log: AnswerLog) -> AnswerLog:
    """A model that is kept may be scored later on the rows that the file marks as test rows."""
    if log.part is None or (log.part == TEST).all():
        return log
    return log.keep(log.part != TEST, "the file marks it as a test row")
