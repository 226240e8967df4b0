import copy

import pytest
import torch

from baselines.psychometric.mirt import MIRT, MIRTConfig
from edugraph_core.training import Trainer

from support.graphs import random_data


def test_the_trainer_takes_torchs_own_adam_steps():
    ours = MIRT(MIRTConfig(lr=0.05, weight_decay=0.01, clip=0.1), *random_data(0))
    theirs = copy.deepcopy(ours)
    trainer = Trainer(ours)
    optimizer = torch.optim.Adam(theirs.parameters(), lr=0.05, weight_decay=0.01)
    for batch in ours.batches():
        trainer.step(*batch)
        optimizer.zero_grad()
        theirs.loss(*batch).backward()
        torch.nn.utils.clip_grad_value_(theirs.parameters(), 0.1)
        optimizer.step()
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict())


def test_fit_keeps_the_best_epoch_and_stops_five_after_it():
    model = MIRT(MIRTConfig(), *random_data(0))
    scores, seen = [0.5, 0.7, 0.6, 0.7, 0.6, 0.6, 0.6, 0.9], []

    def validate(loss):
        seen.append(model.weights())
        return scores[len(seen) - 1]

    model.fit(validate, "cpu")
    assert len(seen) == 7
    torch.testing.assert_close(model.weights(), seen[1], rtol=0, atol=0)


@pytest.mark.parametrize(("least_gain", "epochs"), [(1e-4, 5), (0, 9)])
def test_gains_too_small_to_matter_do_not_prolong_training(least_gain, epochs):
    model = MIRT(MIRTConfig(patience=3, least_gain=least_gain, epochs=9), *random_data(0))
    seen = []

    def validate(loss):
        seen.append(model.weights())
        return 0.7 + 2e-5 * len(seen) if len(seen) > 1 else 0.5

    model.fit(validate, "cpu")
    assert len(seen) == epochs
    torch.testing.assert_close(model.weights(), seen[-1], rtol=0, atol=0)


@pytest.mark.parametrize("cached_rows", [0, 1_000_000])
def test_an_epoch_visits_every_training_row_once(monkeypatch, cached_rows):
    monkeypatch.setattr("edugraph_core.diagnosis.CACHED_ROWS", cached_rows)
    domain, answers = random_data(1)
    batches = list(MIRT(MIRTConfig(), domain, answers).batches())
    rows = torch.cat([pairs.row for pairs, _ in batches])
    assert sorted(rows.tolist()) == list(range(len(answers)))
    assert torch.cat([correct for _, correct in batches]).tolist() == answers.correct[rows].tolist()


def test_divergence_is_an_error():
    model = MIRT(MIRTConfig(), *random_data(0))
    model.ability.data.fill_(torch.nan)
    with pytest.raises(FloatingPointError, match="diverged"):
        model.fit(lambda loss: 0.5, "cpu")
