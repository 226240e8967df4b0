"""Other implementations of our models, each as a function that trains on some batches."""

import contextlib
import importlib.util
import io
import sys
import types
from pathlib import Path

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy, binary_cross_entropy_with_logits, one_hot
from torch.nn.utils.rnn import pad_sequence
from torch.utils.data import DataLoader, TensorDataset
from torch_geometric.utils import to_torch_csr_tensor

from edugraph_core.diagnosis import Pairs

from support import per_edge


def load(package, file):
    """One model file of a peer, without the rest of its package or that package's dependencies."""
    folder = Path(importlib.machinery.PathFinder.find_spec(package).origin).parent
    for depth in range(len(file.parts)):
        stub = types.ModuleType(".".join([package, *file.parts[:depth]]))
        stub.__path__, stub.CDM = [str(folder.joinpath(*file.parts[:depth]))], object
        sys.modules.setdefault(stub.__name__, stub)
    return importlib.import_module(".".join([package, *file.parts]))


def educdm(name, ours, steps, loader=True):
    """EduCDM's own `train`, fed by a DataLoader as in its documentation, or by ready batches."""
    domain, size = ours.domain, ours.config.batch_size
    train = ours.train_answers[np.random.default_rng(0).permutation(len(ours.train_answers))]
    train = train[: steps * size]
    columns = [torch.tensor(x) for x in (train.student, train.question, train.correct)]
    if name in ("dina", "ncdm"):
        columns.insert(2, per_edge.q_matrix(domain)[train.question].float())
    data = DataLoader(TensorDataset(*columns), size, shuffle=True)
    data = data if loader else list(data)
    file, build = {
        "irt": ("IRT/GD/IRT", lambda m: m.IRT(domain.students, domain.questions)),
        "mirt": (
            "MIRT/MIRT",
            lambda m: m.MIRT(domain.students, domain.questions, ours.config.width),
        ),
        "dina": (
            "DINA/GD/DINA",
            lambda m: m.DINA(domain.students, domain.questions, domain.skills),
        ),
        "ncdm": ("NCDM/NCDM", lambda m: m.NCDM(domain.skills, domain.questions, domain.students)),
    }[name]
    model = build(load("EduCDM", Path(file)))

    def run():
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            model.train(data, epoch=1)

    return run


def stock_loop(module, batches, loss):
    optimizer = torch.optim.Adam(module.parameters(), 1e-3)

    def run():
        for batch in batches:
            optimizer.zero_grad()
            loss(*batch).backward()
            optimizer.step()

    return run


def pykt(name, ours, steps):
    """pyKT's network on ready batches, padded to their longest history, one skill an answer."""
    domain, config, train = ours.domain, ours.config, ours.train_answers
    first_skill = domain.link_skill[np.searchsorted(domain.link_question, train.question)]
    lengths = np.unique(train.student, return_counts=True)[1].tolist()
    histories = torch.tensor(np.stack([first_skill, train.correct.astype(int)], 1)).split(lengths)
    batches = []
    for chosen in torch.randperm(len(histories)).split(config.batch_size)[:steps]:
        skill, correct = pad_sequence([histories[i] for i in chosen], True, -1).unbind(2)
        batches.append((skill.clamp(min=0), correct.clamp(min=0), skill[:, 1:] >= 0))
    module = load("pykt", Path("models", name))
    if name == "dkt":
        network = module.DKT(domain.skills, config.width)
    else:
        graph = torch.tensor(ours.counted["adjacency"]).float()
        network = module.GKT(domain.skills, config.width, config.embedding, "transition", graph)

    def loss(skill, correct, scored):
        if name == "dkt":
            every_skill = network(skill[:, :-1], correct[:, :-1])
            chance = (every_skill * one_hot(skill[:, 1:], domain.skills)).sum(-1)
        else:
            chance = network(skill, correct)
        return binary_cross_entropy(chance[scored], correct[:, 1:][scored].float())

    return stock_loop(network, batches, loss)


def transcription(name, ours, steps, sparse=False):
    """The forms that the equation tests compare with: PyG's layers, or GCDM and RCD per edge."""
    if name == "gcdm":
        forward, graph = per_edge.gcdm, ()
    elif name == "rcd":
        forward, graph = per_edge.rcd, (per_edge.rcd_edges(ours),)
    else:
        index, _ = per_edge.edge_index(ours)
        stock = to_torch_csr_tensor(index, size=ours.domain.nodes) if sparse else index
        forward, graph = per_edge.pyg, (stock,)

    def loss(pairs: Pairs, correct):
        return binary_cross_entropy_with_logits(forward(ours, pairs, *graph), correct)

    return stock_loop(ours.train(), list(ours.batches())[:steps], loss)
