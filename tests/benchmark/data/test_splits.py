from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given

from benchmark.data.parts import TEST, TRAIN, VALIDATION, runs_forward
from benchmark.data.simulated import simulate
from benchmark.data.splits import HOLD_OUT, Split
from edugraph_core.protocol import UnsuitableError

from support.graphs import random_data, seeds

LOG = simulate(300, answers=43).log


def split_rows(answers, domain, split, seed, given=None, **options):
    log = replace(LOG, answers=answers, domain=domain, part=given)
    return Split(split).parts(log, seed, **options)


def parts(split, seed, **options):
    return split_rows(LOG.answers, LOG.domain, split, seed, **options)


@pytest.mark.parametrize("split", HOLD_OUT)
def test_shares_are_72_8_and_20(split):
    assert np.bincount(parts(split, 3)) / len(LOG) == pytest.approx([0.72, 0.08, 0.2], abs=0.008)


@pytest.mark.parametrize("split", ["random", "future"])
def test_each_student_gives_a_fifth(split):
    assert set(np.bincount(LOG.answers.student[parts(split, 1) == TEST])) == {8, 9}


@pytest.mark.parametrize(("split", "unit"), [("cold-question", "question"), ("student", "student")])
@given(seed=seeds)
def test_no_held_out_question_or_student_is_in_another_part(split, unit, seed):
    domain, answers = random_data(seed)
    part, ids = split_rows(answers, domain, split, seed), getattr(answers, unit)
    assert all(len(set(part[ids == one])) == 1 for one in set(ids))
    assert TEST in part


@given(seeds)
def test_the_future_follows_the_past(seed):
    domain, answers = random_data(seed)
    part = split_rows(answers, domain, "future", seed)
    assert all(sorted(own := part[answers.student == s]) == list(own) for s in set(answers.student))


@pytest.mark.parametrize("split", ["random", "cold-question", "student"])
def test_a_fixed_test_set_stays_while_the_rest_varies(split):
    first, second = (parts(split, seed, fixed_test=True) for seed in (0, 1))
    assert ((first == TEST) == (second == TEST)).all()
    assert ((first == VALIDATION) != (second == VALIDATION)).any()
    assert ((parts(split, 1) == TEST) != (first == TEST)).any()


@pytest.mark.parametrize("split", HOLD_OUT)
def test_outcomes_play_no_part(split):
    flipped = replace(LOG.answers, correct=1 - LOG.answers.correct)
    assert (split_rows(flipped, LOG.domain, split, 2) == parts(split, 2)).all()


@pytest.mark.parametrize("like", ["future", "student"])
def test_a_given_split_gets_validation_rows_of_its_own_kind(like):
    given_part = np.where(parts(like, 0) == TEST, TEST, TRAIN)
    part = parts("given", 4, given=given_part)
    assert ((part == TEST) == (given_part == TEST)).all()
    assert VALIDATION in part
    assert runs_forward(LOG.answers, part)


def test_future_needs_order():
    with pytest.raises(UnsuitableError, match="order"):
        split_rows(LOG.answers, replace(LOG.domain, ordered=False), "future", 0)
