import pytest
import torch
from hypothesis import given
from torch.nn.functional import binary_cross_entropy_with_logits

from baselines.graph.orcdf import ORCDF
from baselines.graph.response_graph import ResponseGraph
from baselines.neural.kancd import KaNCD
from baselines.neural.kscd import KSCD

from support import standard_models
from support.graphs import assert_same_function, batch_and_all_pairs, random_data, scrambled, seeds

EQUATIONS = {
    KaNCD: (standard_models.kancd, {"dropout": 0}),
    KSCD: (standard_models.kscd, {"hidden": 5}),
    ORCDF: (standard_models.orcdf, {"dropout": 0, "edge_dropout": 0, "flip": 1, "contrast": 0.5}),
}


def built(network, seed):
    config = network.Config(width=4, **EQUATIONS[network][1])
    model = scrambled(network(config, *random_data(seed)), seed)
    return model, batch_and_all_pairs(model.domain, model.train_answers)


@pytest.mark.parametrize("network", EQUATIONS)
@given(seed=seeds)
def test_a_network_equals_its_equations(network, seed):
    model, (_, pairs) = built(network, seed)
    assert_same_function(model(pairs), EQUATIONS[network][0](model, pairs), model.parameters())


@given(seeds)
def test_kancd_gives_the_proficiency_that_it_predicts_from(seed):
    model, _ = built(KaNCD, seed)
    literal = model.proficiency(model.students[:, None] * model.skills).sigmoid()[..., 0]
    assert model.mastery() == pytest.approx(literal.detach().numpy())


def test_a_large_batch_goes_through_the_head_in_parts(monkeypatch):
    model, (_, pairs) = built(KaNCD, 0)
    monkeypatch.setattr("edugraph_core.layers.heads.ROWS_AT_ONCE", 4)
    assert_same_function(model(pairs), standard_models.kancd(model, pairs), model.parameters())


@given(seeds)
def test_orcdf_holds_a_flipped_view_to_the_plain_one(seed):
    model, (batch, _) = built(ORCDF, seed)
    model.batches()
    correct = model.train_answers.correct
    plain, flipped = (standard_models.orcdf_vectors(model, y) for y in (correct, 1 - correct))
    outcomes = model.tensor(correct)[batch.row]
    literal = binary_cross_entropy_with_logits(standard_models.orcdf(model, batch), outcomes)
    for kind in (0, 1):
        ids = batch[kind].unique()
        similar = (plain[kind][ids] @ flipped[kind][ids].T / 0.8).exp()
        literal = literal - 0.5 * (similar.diag() / similar.sum(1)).log().mean()
    assert_same_function(model.loss(batch, outcomes), literal, model.parameters())


def test_an_edge_is_dropped_in_both_directions():
    domain, answers = random_data(0)
    one = torch.eye(domain.nodes).double()
    full, thinned = (ResponseGraph(domain, answers, one).sum_of_layers(one, 1, p) for p in (0, 0.5))
    torch.testing.assert_close(thinned, thinned.T)
    assert 0 < (thinned > 0).sum() < (full > 0).sum()
