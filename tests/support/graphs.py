"""Small random data, and the comparison of two ways to compute one function."""

from dataclasses import replace

import numpy as np
import torch
from hypothesis import strategies as st

from edugraph_core.data import Answers, Domain
from edugraph_core.diagnosis import Pairs

seeds = st.integers(0, 10_000)


def random_data(seed, ordered=True):
    """Repeated answers and several skills a question. The last node of each kind is isolated.

    Some timestamps are unknown, equal or out of order.
    """
    rng = np.random.default_rng(seed)
    students, questions, skills = rng.integers(3, 8, 3).tolist()
    links = rng.random((questions, skills)) < 0.3
    links[np.arange(questions), rng.integers(skills - 1, size=questions)] = True
    links[:, -1] = False
    size = int(rng.integers(8, 60))
    answers = Answers(
        np.sort(rng.integers(students - 1, size=size)),
        rng.integers(questions - 1, size=size),
        rng.integers(2, size=size).astype(np.float32),
        rng.uniform(1, 60, size).astype(np.float32),
    )
    pauses = rng.choice([-40, 0, 25, 280, 2e3, 5e4, 4e5, 2e6], size)
    timestamp = np.where(rng.random(size) < 0.1, np.nan, 1.7e9 + np.cumsum(pauses))
    answers = replace(answers, timestamp=timestamp)
    return Domain(students, questions, skills, *np.nonzero(links), ordered), answers


def scrambled(model, seed):
    """In double precision, and far from its start, where zero biases could hide a fault."""
    torch.manual_seed(seed)
    for parameter in model.double().parameters():
        parameter.data.normal_(0, 0.7)
    return model


def batch_and_all_pairs(domain, answers):
    """A training batch of every third row, and every pair as a prediction would ask for it."""
    rows = torch.arange(0, len(answers), 3)
    batch = Pairs(torch.tensor(answers.student)[rows], torch.tensor(answers.question)[rows], rows)
    pairs = torch.cartesian_prod(torch.arange(domain.students), torch.arange(domain.questions))
    return batch, Pairs(*pairs.T.contiguous())


def assert_same_function(fast, literal, parameters):
    parameters = list(parameters)
    torch.testing.assert_close(fast, literal)
    direction = torch.randn_like(fast)
    gradients = [
        torch.autograd.grad(out, parameters, direction, materialize_grads=True)
        for out in (fast, literal)
    ]
    torch.testing.assert_close(*gradients)
