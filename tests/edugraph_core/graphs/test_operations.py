import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from edugraph_core.graphs.attention import attend, attend_in_torch
from edugraph_core.graphs.compiled import SOURCES_AT_ONCE
from edugraph_core.graphs.edges import Edges
from edugraph_core.graphs.neighbours import neighbour_sum, neighbour_sum_in_torch
from edugraph_core.layers import dense
from edugraph_core.seeding import seeded
from edugraph_core.sequences.history import Earlier

from support.graphs import assert_same_function, seeds

CHOSEN = torch.tensor([5, 0, 3, 3, 1])


def random_edges(rng):
    """Edges, some to leave out, and the chosen targets' counts without them: 5 and 0 have none."""
    source, target = rng.integers(4, size=40), rng.integers(5, size=40)
    left_out = (target == 0) | (rng.random(40) < 0.3)
    count = np.zeros((6, 4))
    np.add.at(count, (target[~left_out], source[~left_out]), 1)
    edges = Edges(source, target, 4, 6).double()
    return edges, torch.tensor(np.flatnonzero(left_out)), torch.tensor(count)[CHOSEN]


@pytest.mark.parametrize("backend", [attend, attend_in_torch])
@given(seed=seeds, slope=st.sampled_from([0.0, 0.2, 1.0]), spread=st.sampled_from([1, 7]))
def test_both_attention_back_ends_equal_a_dense_softmax(backend, seed, slope, spread):
    rng = np.random.default_rng(seed)
    edges, left_out, count = random_edges(rng)
    shapes = (5,), (3,), (4, 3)
    u, v, values = (torch.tensor(rng.normal(0, spread, s), requires_grad=True) for s in shapes)
    with seeded(0), edges.without(left_out):
        fast = backend(edges, CHOSEN, u, v, values, slope)

    scores = torch.nn.functional.leaky_relu(u[:, None] + values @ v, slope) + count.log().clamp(
        min=-1e9
    )
    assert_same_function(fast, (scores.softmax(1) * (count > 0)) @ values, [u, v, values])
    assert edges.count.sum() == 40


@pytest.mark.parametrize("backend", [neighbour_sum, neighbour_sum_in_torch])
@given(seed=seeds, mean=st.booleans())
def test_both_neighbour_sums_equal_a_dense_product(backend, seed, mean):
    rng = np.random.default_rng(seed)
    edges, left_out, count = random_edges(rng)
    values = torch.tensor(rng.normal(size=(4, 3)), requires_grad=True)
    with edges.without(left_out):
        fast = backend(edges, CHOSEN, values, mean)

    weights = count / count.sum(1, keepdim=True).clamp(min=1) if mean else count
    assert_same_function(fast, weights @ values, [values])


def test_a_graph_whose_sources_take_several_blocks_has_the_same_gradients():
    rng, sources = np.random.default_rng(0), 3 * SOURCES_AT_ONCE + 1
    source = np.append(rng.integers(sources, size=200), [0, SOURCES_AT_ONCE, sources - 1])
    edges = Edges(source, rng.integers(5, size=len(source)), sources, 6).double()
    u, v, values = (
        torch.tensor(rng.normal(size=s), requires_grad=True) for s in ((5,), (3,), (sources, 3))
    )
    sums = (f(edges, CHOSEN, values, True) for f in (neighbour_sum, neighbour_sum_in_torch))
    assert_same_function(*sums, [values])
    attended = (f(edges, CHOSEN, u, v, values, 0.2) for f in (attend, attend_in_torch))
    assert_same_function(*attended, [u, v, values])


@pytest.mark.parametrize(("inputs", "outputs"), [(128, 160), (160, 128)])
def test_the_large_linear_map_equals_torchs(inputs, outputs):
    x, weight, bias = (
        (torch.randn(shape) / 20).requires_grad_()
        for shape in [(150, inputs), (outputs, inputs), (outputs,)]
    )
    assert_same_function(dense.linear(x, weight, bias), x @ weight.T + bias, [x, weight, bias])


def test_dropout_drops_at_its_rate_and_keeps_the_mean():
    out = dense.dropout(torch.ones(999, 201), 0.4, training=True)
    assert out.unique().tolist() == pytest.approx([0, 1 / 0.6])
    for lane in range(4):
        assert (out.flatten()[lane::4] == 0).float().mean() == pytest.approx(0.4, abs=0.01)
    assert dense.dropout(torch.ones(9), 0.4, training=False).tolist() == [1] * 9


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(-5, 5)), min_size=1))
def test_earlier_sums_equal_a_loop(rows):
    group, values = np.array(rows).T
    expected = [values[:i][group[:i] == group[i]].sum() for i in range(len(rows))]
    assert Earlier(group).sums(values).tolist() == expected
