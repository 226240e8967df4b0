import re
import time

import numpy as np
import pytest

from baselines.reference.history_logistic import HistoryLogistic
from baselines.reference.logistic import Rasch
from baselines.tracing.dkt import DKT
from benchmark.models import registry
from benchmark.models.contract import CHECKS, WIDE, check_contract
from benchmark.models.plugins import register
from benchmark.models.settings import full_settings
from edugraph_core.protocol import Estimate

from support.files import answer_table, save

ORDER = {"timestamp": "order"}
LARGEST = {"width": WIDE, "blocks": 1}
"""A larger network runs the same code, for far longer."""


@pytest.mark.parametrize("model", list(registry.MODELS))
def test_every_model_keeps_the_contract(model):
    own = full_settings(model, {})
    found = check_contract(model, {k: most for k, most in LARGEST.items() if own.get(k, 0) > most})
    assert {check: fault for check, fault in found.items() if fault} == {}


class Peeks(HistoryLogistic):
    def predict(self, answers):
        return 0.8 * super().predict(answers) + 0.2 * answers.correct


class PeeksAtTime(HistoryLogistic):
    def predict(self, answers):
        return super().predict(answers) * (1 - 0.01 * (answers.seconds > 60))


class PeeksAtTheNextTimestamp(HistoryLogistic):
    def predict(self, answers):
        return super().predict(answers) * (1 - 0.01 * (np.diff(answers.timestamp, append=0) > 1e6))


class ReadsWhatItSkips(HistoryLogistic):
    def predict_ahead(self, history, asked):
        return super().predict_ahead(history, asked._replace(seen=asked.seen + 2))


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


class PeeksInDiagnosis(Rasch):
    def predict(self, answers):
        return 0.9 * super().predict(answers) + 0.1 * np.nan_to_num(answers.correct)


class MasteryOfOneSkill(Rasch):
    def mastery(self):
        return self.fitted["student"]


class NoSkillVectors(Rasch):
    def embeddings(self):
        return {name: self.fitted[name][:, None] for name in ("student", "question")}


class EstimatesOfNoQuestion(Rasch):
    def estimates(self, skill_names):
        return [Estimate(-1, "intercept", 0)]


class ReadsItsTrainingRows(HistoryLogistic):
    def logits(self, blocks):
        return super().logits(blocks) + self.train.correct.mean()


class TurnsNewcomersAround(Rasch):
    def resume(self, state):
        super().resume(state)
        self.fitted["student"] = -self.fitted["student"]


class SavesItsStudents(Rasch):
    def state(self):
        return self.weights()


class NeedsTimes(Rasch):
    def predict(self, answers):
        return super().predict(answers) + 0 * self.train.seconds.mean()


class KeepsScratchOnItself(HistoryLogistic):
    def logits(self, blocks):
        self.scratch = super().logits(blocks)
        time.sleep(0.01)
        return self.scratch


class DividesByItsSkills(Rasch):
    def predict(self, answers):
        return super().predict(answers) ** (4 / self.domain.skills)


BROKEN = [
    (Peeks, "test answers stay hidden"),
    (PeeksAtTime, "test answers stay hidden"),
    (PeeksInDiagnosis, "test answers stay hidden"),
    (PeeksAtTheNextTimestamp, "later timestamps stay hidden"),
    (Peeks, "learns nothing from coin flips"),
    (ReadsWhatItSkips, "predicts ahead from what it has seen"),
    (Unseeded, "same seed same numbers"),
    (NormalisesByBatch, "batches do not matter"),
    (Backwards, "learns simulated data"),
    (NeedsEveryQuestion, "copes with the unseen"),
    (Forgets, "stored weights give the same model"),
    (MasteryOfOneSkill, "gives the mastery it declares"),
    (NoSkillVectors, "gives the embeddings it declares"),
    (EstimatesOfNoQuestion, "gives the estimates it declares"),
    (ReadsItsTrainingRows, "is restored without its training rows"),
    (TurnsNewcomersAround, "meets new students"),
    (KeepsScratchOnItself, "is right under threads"),
    (DividesByItsSkills, "is right with equally many"),
    (SavesItsStudents, "saves no student"),
    (NeedsTimes, "needs no more than it declares"),
]


@pytest.mark.parametrize(("model", "check"), BROKEN)
def test_a_broken_model_fails_its_check(model, check):
    register("faulty", model, kind="tracing" if issubclass(model, HistoryLogistic) else None)
    fault = check_contract("faulty", {})[check]
    assert fault
    assert "Error" not in fault


def test_each_check_has_a_broken_model():
    assert {check for _, check in BROKEN} == {c.__name__.replace("_", " ") for c in CHECKS}


def test_what_a_model_declares_is_listed_and_asked_for_before_training(cli):
    register("timed", NeedsTimes, needs_times=True, saving=False)
    assert not any(check_contract("timed", {}).values())
    assert re.search(r"timed +diagnosis +plug-in +yes +yes\n", cli("list").out)
    data = save(answer_table().drop(columns="seconds"))
    assert "needs response times" in cli("run timed", data, code=2).err
    data = save(answer_table().assign(timestamp=range(len(answer_table()))).rename(columns=ORDER))
    assert "needs timestamps" in cli("run das3h", data, code=2).err
