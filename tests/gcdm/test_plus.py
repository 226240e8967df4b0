from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from benchmark.data.simulated import simulate
from benchmark.data.splits import Split
from benchmark.runs.fitting import fit_and_predict
from benchmark.runs.spec import RunSpec
from benchmark.studies.audit.numbers import within_student_correlation
from edugraph_core.linear.effects import question_effects
from gcdm.plus import Batch, GCDMPlus, GCDMPlusConfig

from support.graphs import random_data, scrambled, seeds


@given(seed=seeds, ordered=st.booleans())
def test_a_wrong_answer_turned_right_never_lowers_mastery_whatever_the_weights(seed, ordered):
    domain, answers = random_data(seed, ordered)
    model = scrambled(GCDMPlus(GCDMPlusConfig(), domain, answers), seed)
    before = model.mastery()
    for row in np.flatnonzero(answers.correct == 0)[:5]:
        turned = np.where(np.arange(len(answers)) == row, 1, answers.correct)
        model.train_answers = replace(answers, correct=turned)
        gain = model.mastery() - before
        assert gain.min() >= 0
        assert gain[answers.student[row]].max() > 0 or before[answers.student[row]].max() > 0.999


@given(seed=seeds, ordered=st.booleans())
def test_related_skills_summed_pair_by_pair_equal_the_dense_product(seed, ordered):
    domain, answers = random_data(seed, ordered)
    model = scrambled(GCDMPlus(GCDMPlusConfig(), replace(domain, skills=60), answers), seed)
    batch, _ = next(model.batches())
    dense = model(batch)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("gcdm.evidence.DENSE_SKILLS", 0)
        sparse = model(batch)
    torch.testing.assert_close(sparse, dense)
    slopes = (torch.autograd.grad(x.sum(), model.pooling.closeness) for x in (sparse, dense))
    torch.testing.assert_close(*slopes)


@given(seeds)
def test_subtracting_an_answer_equals_never_having_it(seed):
    domain, answers = random_data(seed, ordered=False)
    model = scrambled(GCDMPlus(GCDMPlusConfig(), domain, answers), seed)
    own = model.histories(model.start[:-1], np.diff(model.start))
    row = seed % len(answers)
    subtracted = model(Batch(own, own.owner, own.question, own.row))[row]

    model.train_answers = answers[np.arange(len(answers)) != row]
    start = np.searchsorted(model.train_answers.student, np.arange(domain.students + 1))
    others, one = model.histories(start[:-1], np.diff(start)), slice(row, row + 1)
    model.recency = True  # so that nothing is subtracted
    torch.testing.assert_close(
        subtracted, model(Batch(others, own.owner[one], own.question[one], own.row[one]))[0]
    )


def test_ordered_training_predicts_each_answer_once_from_earlier_ones():
    domain, answers = random_data(5)
    targets = []
    for batch, _ in GCDMPlus(GCDMPlusConfig(), domain, answers).batches():
        targets += batch.row.tolist()
        for owner, row in zip(batch.owner, batch.row, strict=True):
            evidence = batch.histories.row[batch.histories.owner == owner].numpy()
            assert (evidence < row.item()).all()
            assert (answers.student[evidence] == answers.student[row]).all()
    assert sorted(targets) == list(range(len(answers)))


def test_a_question_effect_without_a_student_is_near_that_of_a_refit():
    log = simulate(60, 40, 2, 12).log
    answers, own = log.answers, log.answers.student == 7
    full, refit = (
        question_effects(log.domain, a, a.correct, 0.8, binary=True)
        for a in (answers, answers[~own])
    )
    truth = refit.question[answers.question[own]]
    errors = (
        full.question_without_student[own] - truth,
        full.question[answers.question[own]] - truth,
    )
    assert np.abs(errors[0]).mean() < np.abs(errors[1]).mean() / 3


@pytest.mark.parametrize(("name", "low", "high"), [("gcdm-plus", 0.5, 1), ("gcdm", -0.01, 0.01)])
def test_only_gcdm_plus_recovers_differences_between_a_students_skills(name, low, high):
    log, truth = simulate(150, 60, 4, 60)
    job = RunSpec(name, log, Split("random"), 0, changes={"epochs": 3}).job()
    model = job.build()
    model.load(fit_and_predict(job).weights)
    assert low < within_student_correlation(model.mastery(), truth) < high
