"""Training for a diagnosis: first on held-out terms, to measure it, and then on every answer."""

from dataclasses import replace
from itertools import count
from typing import Any

import numpy as np

from benchmark.data.defaults import honest_split, require_both_outcomes
from benchmark.data.leaks import first_attempts, without_twins
from benchmark.data.log import AnswerLog
from benchmark.data.splits import TEST
from benchmark.diagnosis.mastery import difficulty
from benchmark.diagnosis.saved import SavedModel
from benchmark.evaluation import seeded_specs
from benchmark.messages import UserError
from benchmark.runs.fitting import fit_and_score
from benchmark.runs.runner import refuse_unsuitable
from benchmark.runs.seeding import seeded
from benchmark.runs.settings import full_settings, model_class, parse_model
from benchmark.runs.spec import RunSpec

SMALL = 20_000
"""Below this many answers one split says little, so accuracy is the mean of three."""
VISITS = 10_000_000
"""The epochs are limited so that training visits about this many answers, with at least five."""


def train(log: AnswerLog, label: str) -> tuple[Any, SavedModel]:
    """The model, fitted to all answers, and what to save of it."""
    name, changes = parse_model(label)
    require_both_outcomes(log)
    # Where there is order, an earlier attempt is fair evidence; elsewhere it may be a later one.
    held = replace(without_twins(log), part=None)
    held = held if log.domain.ordered else first_attempts(held)
    base = RunSpec(name, held, honest_split(held, "diagnosis"), 0, changes=changes)
    if base.entry.kind == "tracing":
        raise UserError(f"{name} is a tracing model; diagnose needs a diagnosis model")
    if base.entry.parent:
        raise UserError(f"{name} starts from another trained model, which diagnose cannot do")
    if epochs := full_settings(name, {}).get("epochs"):
        base = replace(base, changes={"epochs": min(epochs, max(5, VISITS // len(log))), **changes})
    specs = _specs(base)
    ours, rasch = (_summaries(s) for s in (specs, _specs(replace(base, model="rasch", changes={}))))
    settings = ours[0]["settings"]
    if epochs:
        settings["epochs"] = round(np.mean([np.argmax(run["scores"]) + 1 for run in ours]))

    with seeded(0):
        kind = model_class(name)
        model: Any = kind(kind.Config(**settings), log.domain, log.answers)
        epoch = count()
        model.fit(lambda _: next(epoch), "cpu")  # every epoch counts as the best so far
    accuracy = {
        "split": base.split,
        "splits": len(specs),
        "test_answers": len(specs[0].job().rows(TEST)),
        "model": _mean_metrics(ours),
        "rasch": _mean_metrics(rasch),
    }
    links = np.split(log.domain.link_skill, np.flatnonzero(np.diff(log.domain.link_question)) + 1)
    return model, SavedModel(
        name,
        settings,
        log.reading,
        log.domain.ordered,
        log.skill_names,
        log.question_ids,
        [skills.tolist() for skills in links],
        difficulty(model, log).round(4).tolist(),
        accuracy,
        model.weights(),
    )


def _specs(base: RunSpec) -> list[RunSpec]:
    seeds = range(3 if len(base.log) < SMALL else 1)
    return [replace(spec, fixed_test=False) for spec in seeded_specs(base, seeds, "tuned", False)]


def _summaries(specs: list[RunSpec]) -> list[dict[str, Any]]:
    refuse_unsuitable(specs[:1])
    return [fit_and_score(spec.job()).summary for spec in specs]


def _mean_metrics(summaries: list[dict[str, Any]]) -> dict[str, float]:
    names = "auc", "acc", "log_loss"
    return {n: round(float(np.nanmean([s["metrics"][n] for s in summaries])), 4) for n in names}
