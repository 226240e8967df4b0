"""`--ahead`: what a model sees, for every tracing model, and that it trains nothing again."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import benchmark
from baselines.tracing.pfa import PFA
from benchmark.data.parts import TEST
from benchmark.data.simulated import simulate
from benchmark.data.splits import Split
from benchmark.models import registry
from benchmark.runs import fitting
from benchmark.runs.job import Query
from benchmark.runs.spec import RunSpec
from edugraph_core.data import Answers, positions
from edugraph_core.protocol import without_validation
from edugraph_core.sequences.windows import skipped

TRACING = [name for name, entry in registry.MODELS.items() if entry.kind == "tracing"]
LOG = simulate(30, 20, 4, 16).log


@pytest.mark.parametrize("name", TRACING)
def test_each_answer_is_predicted_as_if_it_followed_those_before_the_gap(name):
    job = RunSpec(name, LOG, Split("student"), 0).job()
    if hasattr(job.config, "epochs"):
        job = replace(job, config=replace(job.config, epochs=1))
    with job.seeded():
        model = job.build()
        model.fit(without_validation(), "cpu")
    for window in (None, 6):
        query = Query(replace(job, window=window), TEST, ahead=4)
        place, copies = positions(LOG.answers.student), []
        for n, row in enumerate(query.rows):
            first, seen = row - place[row], np.maximum(0, place[row] - 3)
            rows = [*range(first + (skipped(seen, window) if window else 0), first + seen), row]
            copies.append(replace(LOG.answers[np.array(rows)], student=np.full(len(rows), n)))
        expected = model.predict(Answers.joined(copies))[np.cumsum([*map(len, copies)]) - 1]
        assert query.ask(model) == pytest.approx(expected, abs=1e-5)


class Forgetful(PFA):
    def load(self, weights):
        """Only `fit` can call this with effect."""
        self.fitted = {name: x * ("fitting" in vars(self)) for name, x in weights.items()}

    def fit(self, validate, device):
        self.fitting = True
        super().fit(validate, device)


def test_a_curve_trains_once_and_starts_at_the_default_run(monkeypatch):
    trained, train = [], fitting.train
    monkeypatch.setattr(fitting, "train", lambda job: trained.append(job) or train(job))
    plain = benchmark.evaluate("pfa", LOG, seeds=[0])
    assert benchmark.evaluate("pfa", LOG, seeds=[0], ahead=1).equals(plain)
    curve = benchmark.evaluate("pfa", LOG, seeds=[0], ahead=[1, 2, 5])
    assert len(trained) == 1
    assert curve["ahead"].tolist() == [1, 2, 5]
    assert curve["auc"][0] == plain["auc"][0]
    assert curve["auc"].is_unique
    assert curve[["seconds", "parameters", "scoring_rate"]].nunique().tolist() == [1, 1, 1]
    benchmark.register("forgetful", Forgetful, kind="tracing")
    loaded, again = (
        benchmark.evaluate(name, LOG, seeds=[0], ahead=[1, 2, 5], preset="paper")
        for name in ("pfa", "forgetful")
    )
    assert again["auc"].equals(loaded["auc"])


def test_the_horizon_is_for_tracing_alone(cli):
    common = "simulated --seeds 0 --no-tracking --ahead"
    cli(f"compare {common} 1,3 --models pfa,rasch --metric log_loss --out out")
    points = pd.read_csv("out/curve.csv")
    assert set(points["model"]) == {"pfa", "history-logistic"}
    assert (set(points["ahead"]), set(points["metric"])) == ({1, 3}, {"log_loss"})
    assert "for tracing models" in cli(f"run rasch {common} 3", code=2).err
    assert "for tracing models" in cli(f"compare {common} 3 --models rasch", code=2).err
    assert "whole number from 1" in cli(f"run pfa {common} 0", code=2).err
    assert "leave out --ahead" in cli(f"run pfa {common} 2 --support 3", code=2).err
    assert "leave out --ahead" in cli("tune pfa simulated --ahead 2", code=2).err
