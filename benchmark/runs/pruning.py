"""Optuna's median pruner, for a trial that runs in a worker, far from its study."""

from collections.abc import Mapping, Sequence

GRACE_EPOCHS = 4

Curve = Mapping[int, float]
"""Validation scores by epoch, from 1."""


def should_prune(scores: Sequence[float], finished: Sequence[Curve]) -> bool:
    """Whether a trial with these scores so far has fallen below the finished trials' median."""
    if not finished:
        return False
    import optuna
    from optuna.trial import TrialState, create_trial

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    study = optuna.create_study(direction="maximize")
    study.add_trials(create_trial(value=0, intermediate_values=dict(curve)) for curve in finished)
    trial = create_trial(state=TrialState.RUNNING, intermediate_values=dict(enumerate(scores, 1)))
    pruner = optuna.pruners.MedianPruner(n_startup_trials=1, n_warmup_steps=GRACE_EPOCHS + 1)
    return bool(pruner.prune(study, trial))
