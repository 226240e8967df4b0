"""The checks that every model must pass, ours and a user's alike."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from benchmark import registry
from benchmark.data.simulated import simulate
from benchmark.data.splits import TEST, TRAIN
from benchmark.runs.fitting import Outcome, fit_and_score
from benchmark.runs.seeding import seeded
from benchmark.runs.settings import full_settings
from benchmark.runs.spec import RunSpec
from edugraph_core.data import Answers, Floats, Mask, positions

QUICK = {"lr": 0.02, "epochs": 8, "patience": 8}
"""Settings, where a model has them, under which it should learn a small log in a second."""


class Contract:
    """One model on 200 simulated students. Each check returns what is wrong, or ""."""

    def __init__(self, model: str, changes: Mapping[str, Any]) -> None:
        tracing = registry.entry(model).kind == "tracing"
        own = full_settings(model, changes)
        quick = QUICK | ({"batch_size": 36} if tracing else {})
        quick = {name: value for name, value in quick.items() if name in own}
        log = simulate(students=200, questions=40, skills=4, answers=20, seed=1).log
        self.job = RunSpec(
            model, log, "student" if tracing else "random", 0, changes={**quick, **changes}
        ).job()
        self.brief = replace(
            self.job, settings={**self.job.settings, **({"epochs": 1} if "epochs" in own else {})}
        )

    @cached_property
    def trained(self) -> Outcome:
        return fit_and_score(self.job)

    @cached_property
    def briefly_trained(self) -> Outcome:
        return fit_and_score(self.brief)

    @cached_property
    def model(self) -> Any:
        with seeded(1):
            model = self.job.build()
        model.load(self.trained.weights)
        return model

    def predict(self, answers: Answers) -> Floats:
        return self.model.predict(answers if self.job.tracing else answers.hidden())

    def changed(self, rows: Mask) -> Answers:
        answers = self.job.answers
        correct = np.where(rows, 1 - answers.correct, answers.correct)
        return replace(
            answers, correct=correct, seconds=np.where(rows, 7 * answers.seconds, answers.seconds)
        )

    def test_answers_stay_hidden(self) -> str:
        """No test answer or time changes a diagnosis; in tracing, only later predictions move."""
        job, place = self.brief, positions(self.job.answers.student)
        late = (job.part == TEST) & (place >= 10 * job.tracing)
        again = fit_and_score(replace(job, answers=self.changed(late)))
        safe = place[again.rows] <= 10 if job.tracing else slice(None)
        return _same(self.briefly_trained.chance[safe], again.chance[safe], "changed test answers")

    def same_seed_same_numbers(self) -> str:
        return _same(
            self.briefly_trained.chance, fit_and_score(self.brief).chance, "a second run", 0
        )

    def stored_weights_give_the_same_model(self) -> str:
        again = self.predict(self.job.answers)[self.trained.rows]
        return _same(self.trained.chance, again, "loading its weights")

    def batches_do_not_matter(self) -> str:
        """Some rows on their own; for tracing, histories cut to unequal lengths."""
        answers = self.job.answers
        place = positions(answers.student)
        some = (answers.student % 7 == 3) & (place <= answers.student % 20)
        return _same(self.predict(answers)[some], self.predict(answers[some]), "a smaller batch")

    def learns_simulated_data(self) -> str:
        auc = self.trained.summary["metrics"]["auc"]
        return "" if auc > 0.6 else f"its AUC is {auc:.3f}, and should be above 0.6"

    def learns_nothing_from_coin_flips(self) -> str:
        """A quarter of the questions have two skills, which must not give the answer away."""
        flips = np.random.default_rng(0).random(len(self.job.answers)) < 0.5
        outcome = fit_and_score(replace(self.job, answers=self.changed(flips)))
        auc = outcome.summary["metrics"]["auc"]
        return "" if abs(auc - 0.5) < 0.07 else f"its AUC on coin flips is {auc:.3f}"

    def copes_with_the_unseen(self) -> str:
        """The last student and question have no training rows, and one student has only one."""
        job, answers, domain = self.brief, self.job.answers, self.job.domain
        last = answers.student == domain.students - 1
        question = np.minimum(answers.question, domain.questions - 2)
        question[np.flatnonzero(job.part == TEST)[1::5]] = domain.questions - 1
        lone = answers.student == answers.student[job.part == TRAIN][0]
        part = np.where(last | lone, TEST, job.part)
        part[lone.argmax()] = TRAIN
        unseen = replace(job, answers=replace(answers, question=question), part=part)
        return (
            "" if np.isfinite(fit_and_score(unseen).chance).all() else "a prediction is not finite"
        )


CHECKS: list[Callable[[Contract], str]] = [
    Contract.test_answers_stay_hidden,
    Contract.same_seed_same_numbers,
    Contract.stored_weights_give_the_same_model,
    Contract.batches_do_not_matter,
    Contract.learns_simulated_data,
    Contract.learns_nothing_from_coin_flips,
    Contract.copes_with_the_unseen,
]


def _same(expected: Floats, found: Floats, cause: str, tolerance: float = 1e-5) -> str:
    gap = np.abs(expected - found).max()
    return "" if gap <= tolerance else f"{cause} moved a prediction by {gap:.2g}"


def check_contract(model: str, changes: Mapping[str, Any]) -> dict[str, str]:
    """For each check, what is wrong, or ""."""
    contract, found = Contract(model, changes), {}
    for check in CHECKS:
        try:
            fault = check(contract)
        except Exception as error:
            fault = f"{type(error).__name__}: {error}"
        found[check.__name__.replace("_", " ")] = fault
    return found
