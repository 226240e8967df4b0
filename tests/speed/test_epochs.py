"""One training epoch, ours and theirs: the same process, rows, batch size, width and one thread."""

from functools import partial

import peers
import pytest

from benchmark.data.splits import Split
from benchmark.models import registry
from benchmark.runs.spec import RunSpec
from edugraph_core.protocol import without_validation
from edugraph_core.seeding import seeded
from edugraph_core.training import Trainer

NAIVE = "naive reference"
PYG = {
    "PyG": (peers.transcription, 3),
    "PyG, sparse tensor": (partial(peers.transcription, sparse=True), 3),
}
EDUCDM = {
    "EduCDM": (peers.educdm, 300),
    "EduCDM, ready batches": (partial(peers.educdm, loader=False), 300),
}
RIVALS = {
    **dict.fromkeys(("irt", "mirt", "dina"), EDUCDM),
    "ncdm": {name: (make, 12) for name, (make, _) in EDUCDM.items()},
    **dict.fromkeys(("gcn", "sage", "gin"), PYG),
    # PyG's RGCN takes sparse tensors from torch-sparse only, and its GAT unpacks them to edges.
    **dict.fromkeys(("rgcn", "gat"), {"PyG": PYG["PyG"]}),  # noqa: RUF024
    "gcdm": {NAIVE: (peers.transcription, 2)},
    "rcd": {NAIVE: (peers.transcription, 1)},
    "dkt": {"pyKT": (peers.pykt, 12)},
    "gkt": {"pyKT": (peers.pykt, 2)},
    "kancd": {name: (make, 12) for name, (make, _) in EDUCDM.items()},
    "dkt-plus": {"pyKT": (peers.pykt, 8)},
    "dkvmn": {"pyKT": (peers.pykt, 1)},
    "sakt": {"pyKT": (peers.pykt, 2)},
    "akt": {"pyKT": (peers.pykt, 1)},
}
"""For each model, its rivals and how many of an epoch's steps to time for each."""
DATA = {"diagnosis": ("assist0910", "assist2017"), "tracing": ("assist2009", "cloze")}
OWN_DATA = {"kancd": ("assist0910",)} | dict.fromkeys(
    ("dkt-plus", "dkvmn", "sakt", "akt"), ("assist2009-pykt",)
)
OUR_STEPS = {"dkvmn": 8, "sakt": 8, "akt": 3}
"""At pyKT's widths a whole epoch is too long to time."""
CASES = [
    (model, dataset, rival)
    for model, rivals in RIVALS.items()
    for dataset in OWN_DATA.get(model, DATA[registry.entry(model).kind])
    for rival in ("ours", *rivals)
]


@pytest.mark.parametrize(("model", "dataset", "rival"), CASES)
def test_epoch(benchmark, logs, model, dataset, rival):
    split = "student" if registry.entry(model).kind == "tracing" else "random"
    job = RunSpec(model, logs[dataset], Split(split), 0).job()
    with seeded(0):
        ours = job.build()
        batches = list(ours.batches())
        if rival == "ours":
            trainer, steps = Trainer(ours), len(batches)
            trainer.step(*batches[0])
            run = trainer.epoch
            if model in OUR_STEPS:
                steps = OUR_STEPS[model]
                run = lambda: [trainer.step(*batch) for batch in batches[:steps]]  # noqa: E731
        else:
            make, steps = RIVALS[model][rival]
            steps = min(steps, len(batches))
            run = make(model, ours, steps)
        benchmark.group = f"{model} on {dataset}"
        benchmark.extra_info.update(
            model=model, dataset=dataset, peer=rival, scale=len(batches) / steps
        )
        benchmark.pedantic(run, rounds=6 if model == "dkt" else 2)


@pytest.mark.parametrize("rival", ["ours", "pyBKT"])
def test_bkt_fit(benchmark, logs, rival):
    job = RunSpec("bkt", logs["assist2009"], Split("student"), 0).job()
    with seeded(0):
        ours = job.build()
        fit = partial(ours.fit, without_validation(), "cpu")
        fit()
        benchmark.group = "bkt on assist2009"
        benchmark.extra_info.update(model="bkt", dataset="assist2009", peer=rival, scale=1)
        benchmark.pedantic(fit if rival == "ours" else peers.pybkt(ours), rounds=1)
