from dataclasses import replace
from types import SimpleNamespace

import pytest

import benchmark
from benchmark.data.simulated import simulate
from benchmark.data.splits import Split
from benchmark.runs.fitting import fit_and_predict
from benchmark.runs.options import Execution
from benchmark.runs.pruning import should_prune
from benchmark.runs.runner import Runner
from benchmark.runs.spec import RunSpec
from benchmark.runs.tuning import Search, Trial, tune

from support.files import answer_table


@pytest.fixture
def spec():
    return RunSpec("irt", benchmark.load(answer_table()), Split("random"), 0)


@pytest.mark.parametrize(
    ("scores", "pruned"),
    [
        ([0.5] * 4, False),
        ([0.69] * 5, True),
        ([0.71, 0.5, 0.5, 0.5, 0.5], False),
        ([0.5] * 7, False),  # no finished trial has a score so late
    ],
)
def test_from_the_fifth_epoch_the_best_score_must_reach_the_median(scores, pruned):
    finished = [dict.fromkeys(range(1, 7), level) for level in (0.6, 0.7, 0.99)]
    assert should_prune(scores, finished) == pruned


def test_a_large_batch_is_judged_against_as_few_steps_of_the_others(spec):
    search = Search([spec])
    summary = {"scores": [0.6, 0.7, 0.65], "settings": {"batch_size": 1024}, "pruned": False}
    search.results = [Trial([SimpleNamespace(error="", summary=summary)])]
    curves = {
        size: search.curves_for(replace(search.base, changes={"batch_size": size, "epochs": 4}))
        for size in (256, 1024, 2048)
    }
    assert curves[256] == curves[1024] == ({1: 0.6, 2: 0.7, 3: 0.7, 4: 0.7},)
    assert curves[2048] == ({2: 0.6, 3: 0.6, 4: 0.7},)


def test_a_poor_trial_is_pruned(spec):
    summary = fit_and_predict(replace(spec, finished_trials=({5: 0.99},)).job()).summary
    assert (summary["pruned"], len(summary["scores"])) == (True, 5)


def test_the_number_of_workers_changes_no_trial(spec):
    def trials(jobs):
        with Runner("tune", Execution(jobs, fresh=True, tracking=False)) as runner:
            (search,) = tune([[replace(spec, changes={"epochs": 8})]], 8, runner)
        return search.trials().drop(columns="seconds")

    alone = trials(1)
    assert set(alone["state"]) == {"done", "pruned"}
    assert alone.equals(trials(2))


def test_a_preset_for_several_data_sets_has_the_best_mean(spec):
    bases = [replace(spec, model="rasch", log=simulate(40, 20, 3, 12, seed).log) for seed in (1, 2)]
    with Runner("tune", Execution(1, tracking=False)) as runner:
        (search,) = tune([bases], 4, runner)
    means = [sum(run.validation_auc for run in trial.runs) / 2 for trial in search.results]
    assert [run.spec.log for run in search.best().runs] == [base.log for base in bases]
    assert search.preset()["validation_auc"] == pytest.approx(max(means), abs=1e-6)
    assert len(set(means)) == 4
