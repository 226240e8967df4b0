from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from numba import njit

from baselines.tracing import memory, monotonic_attention
from baselines.tracing.akt import AKT
from baselines.tracing.dkt_plus import DKTPlus
from baselines.tracing.dkvmn import DKVMN
from baselines.tracing.sakt import SAKT
from baselines.tracing.simplekt import SimpleKT
from edugraph_core.data import Queries, positions
from edugraph_core.layers.exponential import exp
from edugraph_core.sequences.steps import Steps
from edugraph_core.tracing import TracingModel

from support import per_step, standard_models
from support.graphs import assert_same_function, random_data, scrambled, seeds

ATTENTION = {"width": 4, "heads": 2, "blocks": 2, "dropout": 0}
EQUATIONS = {
    SAKT: (standard_models.sakt, ATTENTION),
    SimpleKT: (standard_models.simplekt, ATTENTION),
    AKT: (standard_models.akt, ATTENTION),
    DKVMN: (standard_models.dkvmn, {"width": 4, "slots": 3, "dropout": 0}),
}


def built(network, seed, **settings):
    domain, answers = random_data(seed)
    return scrambled(network(network.Config(**settings), domain, answers), seed), answers


def whole(domain, answers):
    return Steps(domain, answers, *np.unique(answers.student, True, False, True)[1:])


@pytest.mark.parametrize("network", EQUATIONS)
@pytest.mark.parametrize("seed", range(4))
def test_a_network_equals_its_equations(network, seed, monkeypatch):
    monkeypatch.setattr(monotonic_attention, "QUERIES", 3)
    equations, settings = EQUATIONS[network]
    model, answers = built(network, seed, **settings)
    literal = standard_models.chances(equations, model, answers)
    assert_same_function(per_step.fast_chances(model, answers), literal, model.parameters())


@given(seeds)
def test_dkt_plus_has_its_three_further_terms(seed):
    model, answers = built(DKTPlus, seed, width=4, embedding=3, reconstruction=0.5, waviness_l1=2)
    steps = whole(model.domain, answers)
    fast = model.loss(steps, model.tensor(steps.answers.correct))
    assert_same_function(fast, standard_models.dkt_plus_loss(model, answers), model.parameters())


def test_akt_penalises_each_answers_difficulty():
    model, answers = built(AKT, 0, **ATTENTION, penalty=0.5)
    steps = whole(model.domain, answers)
    batch = steps, model.tensor(steps.answers.correct)
    squares = sum(model.difficulties[q, 0] ** 2 for q in answers.question)
    torch.testing.assert_close(model.loss(*batch) - TracingModel.loss(model, *batch), squares / 2)


@pytest.mark.parametrize("network", [SAKT, SimpleKT, AKT])
def test_attention_reaches_back_no_further_than_its_window(network):
    model, answers = built(network, 1, **ATTENTION, window=4)
    place = positions(answers.student)
    chance = model.predict(answers)
    flipped = replace(answers, correct=np.where(place == 0, 1 - answers.correct, answers.correct))
    moved = np.abs(model.predict(flipped) - chance) > 1e-9
    assert set(place[moved]) == {1, 2, 3, 4}
    ahead = model.predict_ahead(answers, Queries(answers.student, place, answers.question))
    assert ahead == pytest.approx(chance, abs=1e-6)
    assert place.max() == 8


@given(seeds)
def test_the_back_ends_for_any_device_equal_the_compiled_ones(seed):
    torch.manual_seed(seed)

    def random(*shape):
        return torch.rand(*shape, dtype=torch.float64, requires_grad=True)

    inputs = random(2, 3, 7, 1 + seed % 7), random(3)
    both = (
        f(*inputs, seed % 2)
        for f in (monotonic_attention._CompiledWeights.apply, monotonic_attention.weights_in_torch)
    )
    assert_same_function(*both, inputs)
    going, inputs = np.array([3, 2, 2, 1]), (random(4, 5), random(8, 4), random(8, 5), random(8, 5))
    assert_same_function(
        memory.reads(going, *inputs), memory.reads_in_torch(going, *inputs), inputs
    )


def test_the_compiled_exponential_is_as_precise_as_it_says():
    x = np.linspace(-80, 80, 100_001, dtype=np.float32)
    found = njit(lambda x: np.array([exp(value) for value in x]))(x)
    assert found == pytest.approx(np.exp(x.astype(float)), rel=3e-7, abs=0)
