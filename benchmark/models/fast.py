"""The `fast` preset: what each of the papers' models changes, to train in less time.

A larger batch with a higher rate follows much the same path in fewer steps, and a smooth curve can
stop sooner. These were chosen on seed 0's validation rows, to score as `paper` does there.
"""

from typing import Any

_SOON = {"least_gain": 1e-3, "patience": 1}
_FAIRLY_SOON = _SOON | {"patience": 2}
_GCDM = {"batch_size": 8192, "lr": 0.002}
FAST: dict[str, dict[str, Any]] = {
    **{model: {"batch_size": 4096, "lr": 0.007} for model in ("irt", "mirt", "dina")},
    "ncdm": {"batch_size": 4096, "lr": 0.005, **_SOON},
    "rcd": {"batch_size": 32768, "lr": 0.0008, **_SOON},
    "gcd-irt": _GCDM | _FAIRLY_SOON,
    **dict.fromkeys(("gcd-mirt", "gcdm-no-propagator", "gcdm"), _GCDM | _SOON),
    **{m: {"batch_size": 4096, "lr": 0.0015, **_SOON} for m in ("gcd-ncdm", "gcdm-no-aggregator")},
    "gkt": {"batch_size": 64, "width": 16, **_FAIRLY_SOON},
    **{model: {"batch_size": 64, "lr": 0.02, "width": 16} for model in ("gckt", "gckt-no-time")},
    **dict.fromkeys(("rgcn", "sage", "gat"), _SOON),
    # These lose 0.004 of AUC or more by stopping sooner, and GIN 0.01 at four times the batch.
    **{model: {} for model in ("gcn", "gin")},
    "dkt": _FAIRLY_SOON,
}
