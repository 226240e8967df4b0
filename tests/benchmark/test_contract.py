import numpy as np
import pytest

from baselines.dkt import DKT
from baselines.history_logistic import HistoryLogistic
from baselines.logistic import Rasch
from benchmark import registry
from benchmark.contract import check_contract
from benchmark.plugins import register


@pytest.mark.parametrize("model", list(registry.MODELS))
def test_every_model_keeps_the_contract(model):
    assert {check: fault for check, fault in check_contract(model, {}).items() if fault} == {}


class Peeks(HistoryLogistic):
    def predict(self, answers):
        return 0.8 * super().predict(answers) + 0.2 * answers.correct


class PeeksAtTime(HistoryLogistic):
    def predict(self, answers):
        return super().predict(answers) * (1 - 0.01 * (answers.seconds > 60))


class Unseeded(Rasch):
    def predict(self, answers):
        return super().predict(answers) * np.random.default_rng().uniform(0.99, 1)


class NormalisesByBatch(Rasch):
    def predict(self, answers):
        chance = super().predict(answers)
        return chance / chance.max()


class Backwards(Rasch):
    def predict(self, answers):
        return 1 - super().predict(answers)


class NeedsEveryQuestion(Rasch):
    def predict(self, answers):
        return np.where(
            np.isin(answers.question, self.train.question), super().predict(answers), np.nan
        )


class Forgets(DKT):
    def weights(self):
        return {name: 0 * array for name, array in super().weights().items()}

    def fit(self, validate, device):
        validate(1.0)


@pytest.mark.parametrize(
    ("model", "kind", "check"),
    [
        (Peeks, "tracing", "test answers stay hidden"),
        (Peeks, "tracing", "learns nothing from coin flips"),
        (PeeksAtTime, "tracing", "test answers stay hidden"),
        (Unseeded, None, "same seed same numbers"),
        (NormalisesByBatch, None, "batches do not matter"),
        (Backwards, None, "learns simulated data"),
        (NeedsEveryQuestion, None, "copes with the unseen"),
        (Forgets, None, "stored weights give the same model"),
    ],
)
def test_each_check_can_fail(model, kind, check):
    register("faulty", model, kind=kind)
    assert check_contract("faulty", {})[check]
