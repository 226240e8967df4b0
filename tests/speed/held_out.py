"""`diagnose`'s model on real held-out answers. Writes results/numbers/held-out.csv."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
from recording import record_rows

import benchmark
from benchmark.data.defaults import sealed
from benchmark.data.parts import TEST
from benchmark.data.splits import Split
from benchmark.runs.spec import RunSpec
from edugraph_core.protocol import without_validation

GROUPS = "none right", "under half", "half or more", "all right"
EXAMS = Path(os.environ["EDUGRAPH_EXAMS"])


def groups(name, log, split):
    """Each test answer, once for each skill on which its student has 3 or more other answers."""
    spec = RunSpec("bifactor", sealed(log, "diagnosis"), Split(split), 0).with_preset("tuned")
    job, answers, cells_of = spec.job(), spec.log.answers, spec.log.domain.cells_of
    known, tested = answers[spec.part != TEST], answers[spec.part == TEST]
    model = job.kind(job.config, job.domain, known)
    model.fit(without_validation(), "cpu")
    chance = model.predict(tested.hidden())
    row, cell = cells_of(known)
    evidence = pd.Series(known.correct[row]).groupby(cell).agg(["mean", "size"])
    row, cell = cells_of(tested)
    rows = evidence.reindex(cell).assign(predicted=chance[row], got=tested.correct[row])
    rows = rows[rows["size"] >= 3]
    level = np.select([rows["mean"] == 0, rows["mean"] < 0.5, rows["mean"] < 1], [0, 1, 2], 3)
    table = rows.groupby(level).agg(
        answers=("got", "size"), predicted=("predicted", "mean"), got=("got", "mean")
    )
    return table.assign(dataset=name, split=split, evidence=np.take(GROUPS, table.index))


exams = {
    name: benchmark.load(EXAMS / f"{name}-gradebook.csv", skills=EXAMS / f"{name}-qmatrix.csv")
    for name in ("ecpe", "fraction")
}
cases = [("assist2009", benchmark.load("assist2009"), split) for split in ("future", "random")]
cases += [(name, log, "random") for name, log in exams.items()]
rows = pd.concat(groups(*case) for case in cases)
rows = rows[["dataset", "split", "evidence", "answers", "predicted", "got"]]
rows = rows.astype({"predicted": float, "got": float}).round(4)
print(rows.to_string(index=False))
record_rows("numbers/held-out.csv", rows)
print(benchmark.compare(exams["ecpe"], models=["bifactor", "gcdm-plus"], against="gcdm-plus"))
