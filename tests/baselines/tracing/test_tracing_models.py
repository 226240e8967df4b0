import pytest
from hypothesis import given

from baselines.tracing.dkt import DKT
from baselines.tracing.gkt import GKT

from support import per_step
from support.graphs import assert_same_function, random_data, scrambled, seeds


@pytest.mark.parametrize(
    ("network", "literal", "extra"),
    [(DKT, per_step.dkt, {}), (GKT, per_step.gkt, {}), (GKT, per_step.gkt, {"graph": "dense"})],
)
@given(seed=seeds)
def test_fast_tracing_equals_one_answer_at_a_time(network, literal, extra, seed):
    domain, answers = random_data(seed)
    model = scrambled(network(network.Config(width=4, embedding=3, **extra), domain, answers), seed)
    fast = per_step.fast_chances(model, answers)
    assert_same_function(fast, literal(model, answers), model.parameters())
