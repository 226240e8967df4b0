"""One training epoch, ours and theirs: the same process, rows, batch size, width and one thread."""

from functools import partial

import peers
import pytest

from benchmark.data.splits import Split
from benchmark.models import registry
from benchmark.models.seeding import seeded
from benchmark.runs.spec import RunSpec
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
}
"""For each model, its rivals and how many of an epoch's steps to time for each."""
DATA = {"diagnosis": ("assist0910", "assist2017"), "tracing": ("assist2009", "cloze")}
CASES = [
    (model, dataset, rival)
    for model, rivals in RIVALS.items()
    for dataset in DATA[registry.entry(model).kind]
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
        else:
            make, steps = RIVALS[model][rival]
            steps = min(steps, len(batches))
            run = make(model, ours, steps)
        benchmark.group = f"{model} on {dataset}"
        benchmark.extra_info.update(
            model=model, dataset=dataset, peer=rival, scale=len(batches) / steps
        )
        benchmark.pedantic(run, rounds=6 if model == "dkt" else 2)
