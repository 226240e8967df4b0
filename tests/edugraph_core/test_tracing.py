from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from sklearn.metrics import roc_auc_score

from benchmark.data.simulated import simulate
from benchmark.data.splits import Split
from benchmark.models import registry
from benchmark.models.settings import full_settings, model_class
from benchmark.runs.fitting import fit_and_predict
from benchmark.runs.spec import RunSpec
from edugraph_core.data import Answers, positions
from edugraph_core.training import GradientModel

from support.graphs import random_data, scrambled, seeds

TRACING = [name for name, entry in registry.MODELS.items() if entry.kind == "tracing"]


def built(name, domain, answers):
    kind = model_class(name)
    model = kind(kind.Config(**registry.entry(name).settings), domain, answers)
    if isinstance(model, GradientModel):
        return scrambled(model, 0)
    model.fit(lambda loss: 0, "cpu")
    return model


@pytest.mark.parametrize("name", TRACING)
@settings(max_examples=8)
@given(seed=seeds)
def test_an_answer_and_its_time_reach_only_that_students_later_predictions(name, seed):
    domain, answers = random_data(seed)
    model, here = built(name, domain, answers), np.arange(len(answers)) == seed % len(answers)
    changed = replace(
        answers,
        correct=np.where(here, 1 - answers.correct, answers.correct),
        seconds=np.where(here, 900, answers.seconds),
    )
    later = (np.cumsum(here) - here > 0) & (answers.student == answers.student[here])
    changed = replace(changed, timestamp=answers.timestamp + 1e6 * later)
    assert model.predict(changed)[~later] == pytest.approx(model.predict(answers)[~later], abs=1e-6)


@pytest.mark.parametrize("name", ["das3h", "boosted", "gckt-plus"])
def test_a_timestamp_taken_at_submission_does_not_give_away_the_answers_duration(name):
    """Wrong answers take four minutes, and right ones ten seconds."""
    log = simulate(60, 20, 4, 40).log

    def stamped(correct):
        return replace(log.answers, timestamp=np.cumsum(np.where(correct, 10.0, 240)))

    model = built(name, log.domain, stamped(log.answers.correct))
    last = positions(log.answers.student) == 39
    quick, slow = (stamped(np.where(last, right, log.answers.correct)) for right in (1, 0))
    assert model.predict(quick) == pytest.approx(model.predict(slow), abs=1e-6)


@pytest.mark.parametrize("name", TRACING)
def test_two_skill_coin_flips_stay_at_chance(name):
    log = simulate(150, 20, 4, 20).log
    question = np.arange(20).repeat(2)
    skill = np.sort((question + np.tile([0, 1], 20)).reshape(-1, 2) % 4).ravel()
    flips = np.random.default_rng(0).integers(2, size=len(log)).astype(np.float32)
    log = replace(
        log,
        answers=replace(log.answers, correct=flips),
        domain=replace(log.domain, link_question=question, link_skill=skill),
    )
    changes = {"epochs": 3, "batch_size": 16} if "epochs" in full_settings(name, {}) else {}
    job = RunSpec(name, log, Split("student"), 0, changes=changes).job()
    outcome = fit_and_predict(job)
    assert roc_auc_score(flips[outcome.rows], outcome.chance) == pytest.approx(0.5, abs=0.07)


@pytest.mark.parametrize("name", ["dkt", "gkt", "gckt"])
def test_one_very_long_history_adds_only_its_own_answers(name):
    short = simulate(60, 20, 4, 10).log
    long = Answers(
        np.full(5000, 60),
        *(np.resize(column, 5000) for column in list(vars(short.answers).values())[1:]),
    )
    answers = Answers(
        *map(np.concatenate, zip(vars(short.answers).values(), vars(long).values(), strict=True))
    )
    model = built(name, replace(short.domain, students=61), answers)
    batches = [steps for steps, _ in model.batches()]
    assert (sum(map(len, batches)), max(len(steps.going) for steps in batches)) == (5600, 200)
    assert model.predict(answers)[:600] == pytest.approx(model.predict(short.answers), abs=1e-5)
