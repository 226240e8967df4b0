import torch

from edugraph_core.training import Trainer
from gcdm.plus import GCDMPlus, GCDMPlusConfig

from support.graphs import random_data


def test_the_mean_predicts_and_training_goes_on_from_the_last_weights():
    paths = {}
    for averaged in (0, 1):
        torch.manual_seed(0)
        model = GCDMPlus(GCDMPlusConfig(averaged=averaged), *random_data(0))
        trainer, paths[averaged] = Trainer(model), []
        for batch in model.batches():
            model.train()
            trainer.step(*batch)
            paths[averaged].append(model.eval().shift.detach().clone())
    weights = torch.stack([paths[0][0], *paths[0]])  # the first step counts twice
    torch.testing.assert_close(paths[1][-1], weights.mean(0))
    assert not torch.allclose(paths[1][-1], paths[0][-1])
