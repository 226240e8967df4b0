from dataclasses import replace

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn.functional import softplus

from gcdm.encoder import GCDMConfig
from gcdm.extensions import GCDIRT, GCDMIRT, GCDNCDM
from gcdm.model import GCDM

from support import per_edge
from support.graphs import assert_same_function, batch_and_all_pairs, random_data, scrambled, seeds

SMALL = GCDMConfig(width=5, dropout=0)


@pytest.mark.parametrize("ablation", [{}, {"propagator": False}, {"aggregator": False}])
@given(seed=seeds, heads=st.integers(1, 3), layers=st.integers(0, 2))
def test_gcdm_equals_its_per_edge_transcription(ablation, seed, heads, layers):
    domain, answers = random_data(seed)
    config = replace(SMALL, heads=heads, layers=layers, **ablation)
    model = scrambled(GCDM(config, domain, answers), seed)
    for pairs in batch_and_all_pairs(domain, answers):
        assert_same_function(model(pairs), per_edge.gcdm(model, pairs), model.parameters())


def test_swapping_right_and_wrong_edges_fails_the_comparison():
    domain, answers = random_data(1)
    model = scrambled(GCDM(SMALL, domain, replace(answers, correct=1 - answers.correct)), 1)
    model.train_answers = answers  # the graph is swapped; the transcription sees the truth
    _, pairs = batch_and_all_pairs(domain, answers)
    with pytest.raises(AssertionError, match="not close"):
        assert_same_function(model(pairs), per_edge.gcdm(model, pairs), model.parameters())


@given(seeds)
def test_a_training_batch_cannot_see_its_own_answers(seed):
    domain, answers = random_data(seed)
    batch, _ = batch_and_all_pairs(domain, answers)
    flipped = answers.correct.copy()
    flipped[batch.row] = 1 - flipped[batch.row]
    first, second = (
        scrambled(GCDM(SMALL, domain, replace(answers, correct=correct)), seed)(batch)
        for correct in (answers.correct, flipped)
    )
    torch.testing.assert_close(first, second)


def test_mastery_is_equation_16():
    model = scrambled(GCDM(SMALL, *random_data(2)), 2)
    students, _ = per_edge.gcdm_encoder(model)
    expected = model.head.output(students[:, None] + model.encoder.skills).sigmoid()[..., 0]
    torch.testing.assert_close(torch.from_numpy(model.mastery()), expected)


@pytest.mark.parametrize("extension", [GCDIRT, GCDMIRT, GCDNCDM])
@given(seed=seeds)
def test_extensions_are_equations_20_22_and_24(extension, seed):
    domain, answers = random_data(seed)
    model = scrambled(extension(SMALL, domain, answers), seed)
    pairs, _ = batch_and_all_pairs(domain, answers)
    e_s, e_q = per_edge.gcdm_encoder(model, pairs.row)
    gap = model.ability(e_s[pairs.student]) - model.difficulty(e_q[pairs.question])
    q = per_edge.q_matrix(domain)[pairs.question]
    if extension is GCDMIRT:
        literal = (q * gap).sum(1)
    else:
        scaled = gap * softplus(model.discrimination[pairs.question, None])
        irt = extension is GCDIRT
        literal = 1.702 * scaled[:, 0] if irt else per_edge.monotone_head(model.head, q * scaled)
    assert_same_function(model(pairs), literal, model.parameters())


def test_gcd_ncdm_starts_from_the_trained_encoder():
    data = random_data(3)
    parent, child = GCDM(SMALL, *data), GCDNCDM(SMALL, *data)
    child.start_from(parent.weights())
    torch.testing.assert_close(child.encoder.encode_all(), parent.encoder.encode_all())
