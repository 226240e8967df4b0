"""The checks that every model must pass, ours and a user's alike."""

import sys
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from benchmark.data.parts import TEST, TRAIN, VALIDATION
from benchmark.data.simulated import simulate
from benchmark.data.splits import Split
from benchmark.models import registry
from benchmark.models.abilities import moved, restoring_fault
from benchmark.models.settings import full_settings, model_class
from benchmark.scoring.ranking import auc, validation_score
from edugraph_core.data import Answers, Domain, Floats, Mask, Queries, positions
from edugraph_core.predictor import Predictor
from edugraph_core.protocol import without_validation
from edugraph_core.seeding import seeded

QUICK = {"lr": 0.02, "epochs": 8, "patience": 8}
"""Settings, where a model has them, under which it should learn a small log in a second."""
WIDE = 128
"""A network of this width or more would diverge at that rate, and gets a tenth of it."""
THREADS = 8
EQUALLY_MANY = 6


class Contract:
    """One model on 200 simulated students. Each check returns what is wrong, or ""."""

    def __init__(self, model: str, changes: Mapping[str, Any]) -> None:
        self.entry, self.kind = registry.entry(model), model_class(model)
        self.tracing = self.entry.kind == "tracing"
        own = full_settings(model, changes)
        quick = QUICK | ({"batch_size": 36} if self.tracing else {})
        quick["lr"] /= 10 if own.get("width", 0) >= WIDE else 1
        settings = own | {name: x for name, x in quick.items() if name in own} | dict(changes)
        self.config = self.kind.Config(**settings)
        self.brief = self.kind.Config(**settings | ({"epochs": 1} if "epochs" in own else {}))
        students = 200
        while students in (x for name, x in settings.items() if name != "window"):
            students += 1  # or an axis of that width would look like one of students
        log = simulate(students=students, questions=40, skills=4, answers=20, seed=1).log
        self.answers, self.domain = log.answers, log.domain
        self.part = Split("student" if self.tracing else "random").parts(log, 0)
        self.test, self.train = self.part == TEST, log.answers[self.part == TRAIN]

    def fitted(self, config: Any, answers: Answers) -> Any:
        def validate(_loss: float) -> float:
            rows = answers[self.part == VALIDATION]
            return validation_score(rows.correct, self.predict(model, rows))

        with seeded(0):
            model = self.kind(config, self.domain, answers[self.part == TRAIN])
            model.fit(validate, "cpu")
        return model

    @cached_property
    def model(self) -> Any:
        return self.fitted(self.config, self.answers)

    @cached_property
    def chance(self) -> Floats:
        return self.predict(self.model, self.answers)

    def predict(self, model: Any, answers: Answers) -> Floats:
        return model.predict(answers if self.tracing else answers.hidden())

    def changed(self, rows: Mask) -> Answers:
        answers = self.answers
        correct = np.where(rows, 1 - answers.correct, answers.correct)
        return replace(
            answers, correct=correct, seconds=np.where(rows, 7 * answers.seconds, answers.seconds)
        )

    def test_answers_stay_hidden(self) -> str:
        """Shown outcomes and times, a diagnosis ignores them, and tracing uses earlier ones."""
        place = positions(self.answers.student)
        shown = self.model.predict(self.changed(self.test & (place >= 10 * self.tracing)))
        safe = place <= 10 if self.tracing else slice(None)
        return moved(self.chance[safe], shown[safe], "changed test answers")

    def later_timestamps_stay_hidden(self) -> str:
        """The time to the next answer tells how long this one took, and often how it went."""
        later = positions(self.answers.student) > 10
        delayed = replace(self.answers, timestamp=self.answers.timestamp + later * 3e6)
        return moved(self.chance[~later], self.model.predict(delayed)[~later], "a later timestamp")

    def predicts_ahead_from_what_it_has_seen(self) -> str:
        """`--ahead` asks from several places in one history. No answer may reach an earlier one."""
        if not self.tracing:
            return ""
        history = self.answers[self.answers.student < 8]
        seen = (positions(history.student) - 4).clip(0)
        asked = Queries(history.student, seen, history.question, history.timestamp)
        changed = self.changed(positions(self.answers.student) >= 10)[: len(history)]
        before, after = (self.model.predict_ahead(rows, asked) for rows in (history, changed))
        return moved(before[seen <= 10], after[seen <= 10], "an answer that it skips")

    def same_seed_same_numbers(self) -> str:
        first, second = (self.fitted(self.brief, self.answers) for _ in range(2))
        both = (self.predict(model, self.answers) for model in (first, second))
        return moved(next(both), next(both), "a second run", 0)

    def stored_weights_give_the_same_model(self) -> str:
        weights = self.model.weights()
        with seeded(1):
            again = self.kind(self.config, self.domain, self.train)
        again.load(weights)
        return moved(self.chance, self.predict(again, self.answers), "loading its weights")

    def batches_do_not_matter(self) -> str:
        """Some rows on their own; for tracing, histories cut to unequal lengths."""
        answers = self.answers
        some = (answers.student % 7 == 3) & (positions(answers.student) <= answers.student % 20)
        return moved(self.chance[some], self.predict(self.model, answers[some]), "a smaller batch")

    def learns_simulated_data(self) -> str:
        area = auc(self.answers.correct[self.test], self.chance[self.test])
        return "" if area > 0.6 else f"its AUC is {area:.3f}, and should be above 0.6"

    def learns_nothing_from_coin_flips(self) -> str:
        """A quarter of the questions have two skills, which must not give the answer away."""
        flips = self.changed(np.random.default_rng(0).random(len(self.answers)) < 0.5)
        tested = flips[self.test]
        area = auc(tested.correct, self.predict(self.fitted(self.config, flips), tested))
        return "" if abs(area - 0.5) < 0.07 else f"its AUC on coin flips is {area:.3f}"

    def copes_with_the_unseen(self) -> str:
        """No validation rows, a student and a question with no rows, and a student with one."""
        train, last = self.train, self.domain.questions - 1
        kept = (train.student != train.student[-1]) & (train.question != last)
        kept[1:] &= train.student[1:] != train.student[0]
        with seeded(0):
            model = self.kind(self.brief, self.domain, train[kept])
            model.fit(without_validation(), "cpu")
        finite = np.isfinite(self.predict(model, self.answers)).all()
        return "" if finite else "a prediction is not finite"

    def gives_the_mastery_it_declares(self) -> str:
        if not self.entry.mastery:
            return ""
        mastery, shape = self.model.mastery(), (self.domain.students, self.domain.skills)
        fits = mastery.shape == shape and np.isfinite(mastery).all()
        return "" if fits else f"mastery must be {shape} finite numbers"

    def gives_the_embeddings_it_declares(self) -> str:
        if not self.entry.embeddings:
            return ""
        domain = self.domain
        rows = {"student": domain.students, "question": domain.questions, "skill": domain.skills}
        found = {kind: len(vectors) for kind, vectors in self.model.embeddings().items()}
        return "" if found == rows else f"embeddings must have these rows: {rows}"

    def gives_the_estimates_it_declares(self) -> str:
        if not self.entry.estimates:
            return ""
        found = self.restored.model.estimates(list("abcd"))  # type: ignore[attr-defined]
        known = None, *range(self.domain.questions)
        fine = found and all(e.question in known and np.isfinite(e.value) for e in found)
        return "" if fine else "estimates must be finite, and of its questions"

    @cached_property
    def restored(self) -> Predictor:
        return Predictor(self.kind, self.config, self.domain, self.model.state(), self.tracing)

    def is_restored_without_its_training_rows(self) -> str:
        if not self.entry.new_students:
            return ""
        return restoring_fault(self.model, self.restored, self.train)

    def meets_new_students(self) -> str:
        """With no answers, or all of them right or wrong. Right ones must not lower the mean."""
        if not self.entry.new_students:
            return ""
        history = self.answers.prefixes(np.zeros(3, np.int64), np.array([0, 20, 20]))
        history = replace(history, correct=(history.student == 2).astype(np.float32))
        student, question = np.indices((3, self.domain.questions)).reshape(2, -1)
        chance = self.restored(history, Queries(student, 20 * (student > 0), question))
        _, wrong, right = chance.reshape(3, -1).mean(1)
        fine = np.isfinite(chance).all() and right >= wrong - 1e-6
        return "" if fine else "a new student's chances are not finite, or fall with right answers"

    def is_right_under_threads(self) -> str:
        """Eight threads, each with students of its own, get what one thread gets."""
        shares = [self.answers[self.answers.student % 25 == n] for n in range(THREADS)]

        def chances(rows: Answers) -> Floats:
            if not self.entry.new_students:
                return self.predict(self.model, rows)
            return self.restored(rows, Queries(rows.student, rows.student % 20, rows.question))

        expected = np.concatenate(list(map(chances, shares)))
        interval = sys.getswitchinterval()
        sys.setswitchinterval(1e-5)  # or each call would end within its thread's first turn
        try:
            with ThreadPoolExecutor(THREADS) as pool:
                found = np.concatenate(list(pool.map(chances, shares)))
        finally:
            sys.setswitchinterval(interval)
        return moved(expected, found, "another thread's call")

    def is_right_with_equally_many(self) -> str:
        """As many students as questions and skills, and then new questions with new skills.

        No axis can be told by its length here. The known questions' chances must stay.
        """
        if not self.entry.new_students:
            return ""
        size, rng = EQUALLY_MANY, np.random.default_rng(0)
        student, question = np.indices((size, size)).reshape(2, -1)
        correct, seconds = rng.integers([[0], [5]], [[2], [60]], (2, size**2)).astype(np.float32)
        answers = Answers(student, question, correct, seconds, 100.0 * question)
        domain = Domain(size, size, size, np.arange(size), np.arange(size), ordered=True)
        with seeded(0):
            model = self.kind(self.brief, domain, answers)
            model.fit(without_validation(), "cpu")
        restored = Predictor(self.kind, self.brief, domain, model.state(), self.tracing)
        extended = restored.extended(domain.with_question([size, size + 1, size + 2]))
        known = Queries(student, np.full(len(student), size), question)
        new = extended(answers, known._replace(question=np.full(len(student), size)))
        if not np.isfinite(new).all():
            return "the chance on a new question is not finite"
        return moved(restored(answers, known), extended(answers, known), "a new question", 1e-3)

    def saves_no_student(self) -> str:
        """No axis of its state is as long as the students, or as the training rows."""
        if not self.entry.saving:
            return ""
        sizes = {self.domain.students, len(self.train)}
        own = [name for name, array in self.restored.state.items() if sizes & set(array.shape)]
        return f"{own[0]} has an entry for each student or answer" if own else ""

    def needs_no_more_than_it_declares(self) -> str:
        answers, domain = self.answers, self.domain
        if not self.entry.needs_times:
            answers = replace(answers, seconds=np.full(len(answers), np.nan, np.float32))
        if not self.entry.needs_timestamps:
            answers = replace(answers, timestamp=np.full(len(answers), np.nan))
        with seeded(0):
            domain = replace(domain, ordered=self.entry.needs_order)
            model = self.kind(self.brief, domain, answers[self.part == TRAIN])
            model.fit(without_validation(), "cpu")
        finite = np.isfinite(self.predict(model, answers)).all()
        return "" if finite else "without times or order, a prediction is not finite"


CHECKS: list[Callable[[Contract], str]] = [
    Contract.test_answers_stay_hidden,
    Contract.later_timestamps_stay_hidden,
    Contract.same_seed_same_numbers,
    Contract.predicts_ahead_from_what_it_has_seen,
    Contract.stored_weights_give_the_same_model,
    Contract.batches_do_not_matter,
    Contract.learns_simulated_data,
    Contract.learns_nothing_from_coin_flips,
    Contract.copes_with_the_unseen,
    Contract.gives_the_mastery_it_declares,
    Contract.gives_the_embeddings_it_declares,
    Contract.gives_the_estimates_it_declares,
    Contract.is_restored_without_its_training_rows,
    Contract.meets_new_students,
    Contract.is_right_under_threads,
    Contract.is_right_with_equally_many,
    Contract.saves_no_student,
    Contract.needs_no_more_than_it_declares,
]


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
