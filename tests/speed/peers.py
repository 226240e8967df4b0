"""Other implementations of our models, each as a function that trains on some batches."""

import contextlib
import importlib.util
import io
import sys
import types
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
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
    if name in ("dina", "ncdm", "kancd"):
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
        "kancd": (
            "KaNCD/KaNCD",
            lambda m: m.KaNCD(
                exer_n=domain.questions,
                student_n=domain.students,
                knowledge_n=domain.skills,
                dim=ours.config.width,
            ),
        ),
    }[name]
    model = build(load("EduCDM", Path(file)))

    def run():
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            if name == "kancd":
                model.eval = lambda *_: (0, 0)  # its `train` would score a validation set too
                model.train(data, None, epoch_n=1)
            else:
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
    rows = torch.tensor(np.stack([first_skill, train.correct.astype(int), train.question + 1], 1))
    lengths = np.unique(train.student, return_counts=True)[1].tolist()
    histories = [part for whole in rows.split(lengths) for part in whole.split(config.window)]
    batches = []
    for chosen in torch.randperm(len(histories)).split(config.batch_size)[:steps]:
        padded = pad_sequence([histories[i] for i in chosen], True, -1)
        batches.append((*padded.clamp(min=0).unbind(2), padded[:, 1:, 0] >= 0))
    module = load("pykt", Path("models", name.replace("-", "_")))
    skills, width = domain.skills, config.width
    if name == "dkt":
        network = module.DKT(skills, width)
    elif name == "dkt-plus":
        weights = config.reconstruction, config.waviness_l1, config.waviness_l2
        network = module.DKTPlus(skills, width, *weights)
    elif name == "dkvmn":
        network = module.DKVMN(skills, width, config.slots, config.dropout)
    elif name == "sakt":
        network = module.SAKT(
            skills, config.window, width, config.heads, config.dropout, config.blocks
        )
    elif name == "akt":
        sizes = {"d_ff": width, "final_fc_dim": 2 * width, "num_attn_heads": config.heads}
        network = module.AKT(
            skills, domain.questions, width, config.blocks, config.dropout, **sizes
        )
    else:
        graph = torch.tensor(ours.counted["adjacency"]).float()
        network = module.GKT(skills, width, config.embedding, "transition", graph)

    def loss(skill, correct, question, scored):
        penalty = 0
        if name in ("dkt", "dkt-plus"):
            every_skill = network(skill[:, :-1], correct[:, :-1])
            chance = (every_skill * one_hot(skill[:, 1:], skills)).sum(-1)
            if name == "dkt-plus":
                penalty = regularisers(config, every_skill, skill[:, :-1], correct[:, :-1], scored)
        elif name == "dkvmn":
            chance = network(skill, correct)[:, 1:]
        elif name == "sakt":
            chance = network(skill[:, :-1], correct[:, :-1], skill[:, 1:])
        elif name == "akt":
            chance, penalty = network(skill, correct, question)
            chance = chance[:, 1:]
        else:
            chance = network(skill, correct)
        return binary_cross_entropy(chance[scored], correct[:, 1:][scored].float()) + penalty

    return stock_loop(network, batches, loss)


def regularisers(config, every_skill, skill, correct, scored):
    """Those of DKT+, on padded outputs."""
    again = every_skill.gather(2, skill[..., None])[..., 0]
    change = every_skill.diff(dim=1)[scored[:, 1:]]
    return (
        config.reconstruction * binary_cross_entropy(again[scored], correct[scored].float())
        + config.waviness_l1 * change.abs().mean()
        + config.waviness_l2 * change.square().mean()
    )


def pybkt(ours):
    """A whole fit of the same chains, from as many starts, by its compiled build."""
    # On import it tries out scikit-learn's private functions, and one of them now raises.
    with mock.patch("sklearn.metrics._classification", object()):
        from pyBKT.fit import E_step  # noqa: F401 (its far slower Python build has none)
        from pyBKT.models import Model

    train = ours.train
    row, skill = ours.domain.skills_of(train.question)
    columns = {"user_id": train.student[row], "correct": train.correct[row].astype(int)}
    frame = pd.DataFrame(columns | {"order_id": row, "skill_name": [f"s{k}" for k in skill]})
    return lambda: Model(seed=0, num_fits=ours.config.starts, parallel=False).fit(data=frame)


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
