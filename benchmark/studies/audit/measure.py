"""The numbers that the audit's verdicts rest on."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from benchmark.data.simulated import simulate
from benchmark.runs.resampled import Resampler, Sampler, auc_on, resampled_auc
from benchmark.runs.result import Result
from benchmark.runs.runner import Runner
from benchmark.scoring.clusters import cluster_scores
from benchmark.scoring.metrics import doa_samples
from benchmark.scoring.paired import Difference, bootstrap_counts
from benchmark.studies.audit.scope import Scope
from benchmark.studies.figure_numbers import clustered_questions
from edugraph_core.data import Floats


def resampled_clusters(result: Result) -> Floats:
    """Log Calinski-Harabasz, so that a difference is a ratio. Questions are resampled."""
    points, _, skill = clustered_questions(result)
    counts = bootstrap_counts(len(points)).T
    return np.log([cluster_scores(points, skill, c)["calinski_harabasz"] for c in counts])


def resampled_doa(result: Result, *, of_mean: bool = False) -> Floats:
    log, mastery = result.spec.log, result.model().mastery()
    answers, counts = log.answers[result.outcome().rows], bootstrap_counts(log.domain.students)
    answer, skill = log.domain.skills_of(answers.question)
    student = answers.student[answer]
    mastery = mastery.mean(1, dtype=np.float64)[student] if of_mean else mastery[student, skill]
    return np.concatenate(
        [
            doa_samples(mastery, answers, log.domain, part)
            for part in np.array_split(counts, 4, axis=1)
        ]
    )


SAMPLERS: dict[str, tuple[Sampler, Sampler]] = {
    "auc": (resampled_auc, resampled_auc),
    "log_calinski_harabasz": (resampled_clusters, resampled_clusters),
    "doa": (resampled_doa, partial(resampled_doa, of_mean=True)),
}
"""For each metric, how the model is measured and how its rival is."""


def _rounded(difference: Difference) -> dict[str, Any]:
    return {name: round(value, 7) for name, value in asdict(difference).items()}


def contrast_rows(scope: Scope, runner: Runner) -> Iterator[dict[str, Any]]:
    resampler = Resampler()
    for claim, metric, model, rival, setting in scope.contrasts():
        ours, theirs = (runner.run(scope.specs(label, setting)) for label in (model, rival))
        difference = resampler.difference(ours, theirs, SAMPLERS[metric])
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
