"""The numbers that the audit's verdicts rest on."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from benchmark.data.simulated import simulate
from benchmark.runs.resampled import Resampler, auc_on
from benchmark.runs.result import Result
from benchmark.runs.runner import Runner
from benchmark.scoring.paired import Difference
from benchmark.studies.audit.measures import MEASURES
from benchmark.studies.audit.scope import Scope
from edugraph_core.data import Floats


def _rounded(difference: Difference) -> dict[str, Any]:
    return {name: round(value, 7) for name, value in asdict(difference).items()}


def contrast_rows(scope: Scope, runner: Runner) -> Iterator[dict[str, Any]]:
    resampler = Resampler()
    for claim, metric, model, rival, setting in scope.contrasts():
        ours, theirs = (runner.run(scope.specs(label, setting)) for label in (model, rival))
        measure = MEASURES[metric]
        samplers = measure.of_model, measure.of_level or measure.of_model
        difference = resampler.difference(ours, theirs, samplers)
        names = {"claim": claim, "metric": metric, "model": model, "rival": rival}
        yield names | setting._asdict() | _rounded(difference)


def leak_rows(scope: Scope, runner: Runner) -> Iterator[dict[str, Any]]:
    for leak, model in scope.leaks():
        leaked, sealed = (runner.run(scope.specs(model, s)) for s in (leak.leaked, leak.sealed))
        if not any(result.error for result in leaked + sealed):
            pairs = [_on_the_same_rows(*pair) for pair in zip(leaked, sealed, strict=True)]
            with_leak, without = np.swapaxes(pairs, 0, 1)
            means = {
                "leaked": with_leak[:, 0].mean().round(6),
                "sealed": without[:, 0].mean().round(6),
            }
            yield (
                {"leak": leak.text, "model": model}
                | means
                | _rounded(Difference.of(with_leak - without))
            )


def _on_the_same_rows(leaked: Result, sealed: Result) -> tuple[Floats, Floats]:
    """Both runs' AUC samples on the test rows that they share, matched by their source rows."""
    first, second = leaked.outcome(), sealed.outcome()
    sealed_rows = pd.Index(sealed.spec.log.source_row[second.rows])
    match = sealed_rows.get_indexer(leaked.spec.log.source_row[first.rows])
    rows, shared = first.rows[match >= 0], match >= 0
    with_leak, without = first.chance[shared], second.chance[match[shared]]
    return auc_on(leaked, rows, with_leak), auc_on(leaked, rows, without)


def recovery_rows(results: Sequence[Result]) -> Iterator[dict[str, Any]]:
    truth = simulate().mastery
    for result in (result for result in results if not result.error):
        correlation = within_student_correlation(result.model().mastery(), truth)
        yield {
            "model": result.spec.model,
            "seed": result.spec.seed,
            "correlation": round(correlation, 5),
        }


def within_student_correlation(mastery: Floats, truth: Floats) -> float:
    """Between mastery logits and true ones, with each student's and each skill's mean taken out.

    It is 0 for a model whose logits hold nothing but those means, up to rounding.
    """
    chance = mastery.astype(np.float64).clip(1e-6, 1 - 1e-6)
    ours, true = (
        x - x.mean(0) - x.mean(1, keepdims=True) + x.mean()
        for x in (np.log(chance / (1 - chance)), truth)
    )
    return float(np.corrcoef(ours.ravel(), true.ravel())[0, 1]) if ours.std() > 1e-4 else 0.0
