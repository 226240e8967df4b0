from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings

from benchmark.data.simulated import simulate
from edugraph_core.data import Answers, Queries, positions
from edugraph_core.protocol import without_validation
from edugraph_core.seeding import seeded
from gckt.features import CONTEXT, OF_QUESTION, OF_TOPIC, RISING_OF_TOPIC
from gckt.peers import COUNT, RESIDUAL, previous_questions
from gckt.plus import Batch, GCKTPlus, GCKTPlusConfig

from support.graphs import assert_same_function, random_data, scrambled, seeds
from support.per_step import moments, skills_of


def random_model(seed):
    """Any weights that training could reach."""
    domain, answers = random_data(seed)
    model = GCKTPlus(GCKTPlusConfig(width=6, embedding=3, rank=2, averaged=0), domain, answers)
    with torch.no_grad():
        scrambled(model, seed).eval().after_step()
    return model, answers


def every_question(model, history, seen):
    student, step, question = np.indices((1, len(seen), model.domain.questions)).reshape(3, -1)
    asked = Queries(student, np.array(seen)[step], question)
    return model.predict_ahead(history, asked).reshape(len(seen), -1)


def literal(model, answers, own, columns):
    """The equations of docs/our-models.md, one answer at a time."""
    memory, logits = model.memory, []
    n = memory.context
    for row, (question, right) in enumerate(zip(answers.question, answers.correct, strict=True)):
        if positions(answers.student)[row] == 0:
            overall, on_skill = torch.zeros(3 * n), torch.zeros(model.domain.skills, n).double()
        skills = skills_of(model.domain, question)
        e = torch.cat([model.skills[skills].mean(0), model.questions[question]])
        known = torch.tensor(columns[row])
        h = model.context(torch.cat([known[:CONTEXT], e, overall[:n]])).relu()
        z = torch.cat([known[CONTEXT:], overall[n:], on_skill[skills].mean(0)])
        shift, g, r, base = model.heads(h).split([len(h), len(h), len(z), 1])
        mixed = g.sigmoid() @ (model.mix(z) + shift).tanh()
        weighed = (r + model.relevance(e)).sigmoid() @ z
        logits.append(base + model.direct(known[:CONTEXT]) + (mixed + weighed) / 2)

        seen, sign = torch.cat([e, torch.tensor(own[row])]), 2.0 * float(right) - 1
        target, plain, signed = memory.of_question(seen).split([n, n, 3 * n])
        rate = torch.cat([plain, signed + sign * memory.of_outcome(seen)]).sigmoid()
        target = torch.cat([target.tanh(), torch.full((2 * n,), sign)])
        overall = overall + rate[: 3 * n] * (target - overall)
        on_skill = on_skill.clone()
        on_skill[skills] = on_skill[skills] + rate[3 * n :] * (sign - on_skill[skills])
    return torch.cat(logits)


@settings(max_examples=15)
@given(seeds)
def test_the_network_equals_its_equations(seed):
    model, answers = random_model(seed)
    own, before = model.features.of_histories(answers, None)
    fast = model(Batch(answers, own, before.columns))
    assert_same_function(fast, literal(model, answers, own, before.columns), model.parameters())


@settings(max_examples=15)
@given(seeds)
def test_the_tallies_of_a_question_equal_their_definition(seed):
    model, answers = random_model(seed)
    answers = answers[answers.student == answers.student[0]]
    own, before = model.features.of_histories(answers, None)
    asked, given = np.array([*moments(answers, model.counted["pace"].item())]).T
    residual = answers.correct - 1 / (1 + np.exp(-own[:, 0]))
    context = before.columns[:, OF_QUESTION + OF_TOPIC :][:, :OF_TOPIC]
    evidence = before.columns[:, CONTEXT + RISING_OF_TOPIC :][:, :RISING_OF_TOPIC]
    for t, question in enumerate(answers.question):
        past = np.flatnonzero(answers.question[:t] == question)
        weights, right = 0.9 ** np.arange(len(past))[::-1], answers.correct[past].sum()
        mean = 3 * weights @ residual[past] / (weights.sum() + 2)
        counts = np.log1p(right) / 2, -np.log1p(len(past) - right) / 2
        assert evidence[t, [2, 5, 6]] == pytest.approx([mean, *counts], abs=1e-6)
        since = [t - past[-1], asked[t] - given[past[-1]]] if len(past) else [0, 0]
        assert context[t, 4:6] == pytest.approx(np.log1p(since) / [2, 4], abs=1e-6)


@settings(max_examples=30)
@given(seeds)
def test_a_wrong_answer_never_leaves_any_later_chance_higher_than_a_right_one(seed):
    model, answers = random_model(seed)
    mostly_wrong = answers.correct * (np.arange(len(answers)) % (1 + seed % 9) == 0)
    here, seen = np.arange(len(answers)) == seed % len(answers), range(len(answers) + 1)
    histories = (
        replace(answers, student=0 * answers.student, correct=np.where(here, y, mostly_wrong))
        for y in (0, 1)
    )
    wrong, right = (every_question(model, history, seen) for history in histories)
    assert (wrong <= right + 1e-12).all()


@settings(max_examples=30)
@given(seeds)
def test_ten_wrong_answers_on_a_skill_leave_its_questions_below_a_new_students(seed):
    model, answers = random_model(seed)
    domain = model.domain
    own = domain.link_question[domain.link_skill == domain.link_skill[0]]
    question = np.append(answers.question, np.resize(own, 10))
    correct = np.append(answers.correct, np.zeros(10))
    history = Answers(0 * question, question, correct, 5 + correct)
    start, end = every_question(model, history, [0, len(history)])[:, own]
    assert (end < start).all()


@settings(max_examples=15)
@given(seeds)
def test_a_training_row_gets_the_sums_of_the_other_students_alone(seed):
    model, answers = random_model(seed)
    peers, previous = model.peers, previous_questions(answers)
    found, residual = peers.sums_of_others(slice(None)), peers._residuals(slice(None))[:, RESIDUAL]
    for row, student in enumerate(answers.student):
        same = (answers.student != student) & (answers.question == answers.question[row])
        pair = same & (previous == previous[row])
        assert found[row, 0, [COUNT, RESIDUAL]] == pytest.approx(
            [same.sum(), residual[same].sum()], abs=1e-5
        )
        assert found[row, 2:, RESIDUAL].sum() == pytest.approx(residual[pair].sum(), abs=1e-5)


def trained(answers, domain, **settings):
    with seeded(0):
        model = GCKTPlus(GCKTPlusConfig(epochs=8, width=16, **settings), domain, answers)
        model.fit(without_validation(), "cpu")
    return model


def test_it_learns_that_a_month_brings_forgetting():
    log, rng = simulate(150, 20, 4, 30).log, np.random.default_rng(0)
    is_late = rng.random(len(log)) < 0.3
    correct = (rng.random(len(log)) < np.where(is_late, 0.3, 0.8)).astype("f")
    timestamp = np.cumsum(np.where(is_late, 2.6e6, 60))
    answers = replace(log.answers, correct=correct, timestamp=timestamp)
    asked = Queries(np.arange(150), np.full(150, 30), np.arange(150) % 20)
    now = timestamp[29::30]
    model = trained(answers, log.domain)
    chances = [
        model.predict_ahead(answers, asked._replace(timestamp=when)).mean()
        for when in (None, now + 60, now + 2.6e6, now + 1e12)
    ]
    assert chances[0] == chances[1]
    assert chances[1:] == pytest.approx([0.8, 0.3, 0.3], abs=0.1)


def test_times_that_it_never_trained_on_change_nothing():
    log = simulate(40, 20, 4, 30).log
    unknown = np.full(len(log), np.nan)
    without = replace(log.answers, seconds=unknown, timestamp=unknown)
    model = trained(without, log.domain)
    assert model.predict(log.answers) == pytest.approx(model.predict(without), abs=1e-6)
