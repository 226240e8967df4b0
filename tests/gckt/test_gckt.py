import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmark.data.simulated import simulate
from edugraph_core.protocol import UnsuitableError
from gckt.model import GCKT, GCKTConfig
from gckt.time_weight import time_scale, time_weight

from support import per_step
from support.graphs import assert_same_function, random_data, scrambled, seeds


def weigher(train_seconds, scaling):
    return lambda seconds: time_weight(seconds, time_scale(train_seconds, scaling), scaling)


@given(seed=seeds, layers=st.integers(1, 2), time=st.sampled_from(["min-max", "none"]))
def test_gckt_equals_its_equations(seed, layers, time):
    domain, answers = random_data(seed)
    config = GCKTConfig(width=4, embedding=3, layers=layers, time=time)
    model = scrambled(GCKT(config, domain, answers), seed)
    fast = per_step.fast_chances(model, answers)
    assert_same_function(fast, per_step.gckt(model, answers), model.parameters())


def test_time_weight_by_hand():
    weight = weigher(np.array([10, 20, 50, 0, -3, np.nan]), "min-max")
    assert weight(np.array([10, 30, 50, 1, 80_000])).tolist() == [0.25, 0.75, 1.25, 0.25, 1.25]
    assert weight(np.array([0, -7, np.nan, np.inf])).tolist() == [0.5] * 4  # as the median, 20


def test_one_very_long_time_flattens_min_max_but_not_log():
    times = np.append(np.linspace(2, 120, 500), 80_000)
    assert np.ptp(weigher(times, "min-max")(times[:-1])) < 0.002
    assert np.ptp(weigher(times, "log")(times[:-1])) == pytest.approx(1)


@pytest.mark.parametrize("scaling", ["min-max", "log"])
def test_a_log_without_times_gives_every_answer_weight_one(scaling):
    assert weigher(np.full(4, np.nan), scaling)(np.array([np.nan, 5])).tolist() == [1, 1]


def test_a_large_log_of_many_skills_is_refused_with_the_reason():
    log = simulate(4000, 2000, 1000, 100).log
    with pytest.raises(UnsuitableError, match="between all 1,000 skills"):
        GCKT.check(GCKTConfig(batch_size=1), log.domain, log.answers)
