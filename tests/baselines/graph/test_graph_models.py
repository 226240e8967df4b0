import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from baselines.graph.concept_map import concept_map
from baselines.graph.gat import GAT
from baselines.graph.gcn import GCN
from baselines.graph.gin import GIN
from baselines.graph.rcd import RCD, RCDConfig
from baselines.graph.rgcn import RGCN
from baselines.graph.sage import SAGE
from edugraph_core.data import Answers, Domain

from support import per_edge
from support.graphs import assert_same_function, batch_and_all_pairs, random_data, scrambled, seeds


@pytest.mark.parametrize(
    ("network", "extra"),
    [(GCN, {}), (RGCN, {}), (SAGE, {}), (GIN, {}), (GAT, {}), (GAT, {"heads": 3})],
)
@given(seed=seeds, layers=st.integers(0, 2))
def test_each_gnn_equals_pyg_on_an_edge_index(network, extra, seed, layers):
    domain, answers = random_data(seed)
    config = network.Config(width=5, dropout=0, layers=layers, **extra)
    model = scrambled(network(config, domain, answers), seed)
    graph, _ = per_edge.edge_index(model)
    for pairs in batch_and_all_pairs(domain, answers):
        assert_same_function(model(pairs), per_edge.pyg(model, pairs, graph), model.parameters())


@given(seed=seeds, layers=st.integers(1, 2), ordered=st.booleans())
def test_rcd_equals_its_per_edge_transcription(seed, layers, ordered):
    domain, answers = random_data(seed, ordered)
    model = scrambled(RCD(RCDConfig(layers=layers), domain, answers), seed)
    for pairs in batch_and_all_pairs(domain, answers):
        literal = per_edge.rcd(model, pairs, per_edge.rcd_edges(model))
        assert_same_function(model(pairs), literal, model.parameters())


def test_rcd_mastery_is_the_students_half_of_the_head():
    model = scrambled(RCD(RCDConfig(), *random_data(0)), 0)
    nodes = model.encode()
    hidden = model.proficiency(torch.cat([nodes["student"][1], nodes["skill"][2]])).sigmoid()
    assert model.mastery()[1, 2] == pytest.approx(
        (hidden @ model.output.weight[0]).sigmoid().item()
    )


def test_concept_map_by_hand():
    # Consecutive right answers: 0>1 three times, 1>0 twice, 0>2 once, 1>2 twice, 2>3 once.
    # Rows give 3/4, 1/2, 1/4, 1/2 and 1, which scale to 2/3, 1/3, 0, 1/3 and 1: 0>2 is cut.
    pairs = [(0, 1)] * 3 + [(1, 0)] * 2 + [(0, 2)] + [(1, 2)] * 2 + [(2, 3), (3, 0)]
    correct = np.ones(20, np.float32)
    correct[-1] = 0
    train = Answers(np.repeat(np.arange(10), 2), np.ravel(pairs), correct, correct)
    prerequisite, similar = concept_map(Domain(10, 4, 4, np.arange(4), np.arange(4), True), train)
    assert np.argwhere(prerequisite).tolist() == [[1, 2], [2, 3]]
    assert np.argwhere(similar).tolist() == [[0, 1], [1, 0]]
