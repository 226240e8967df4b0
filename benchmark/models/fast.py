"""The `fast` preset: what each of the papers' models changes, to train in less time.

A larger batch with a higher rate follows much the same path in fewer steps. These were chosen on
seed 0's validation rows, to score as the `paper` preset does there.
"""

from typing import Any

_GCDM = {"batch_size": 8192, "lr": 0.002}
FAST: dict[str, dict[str, Any]] = {
    **{model: {"batch_size": 4096, "lr": 0.007} for model in ("irt", "mirt", "dina")},
    "ncdm": {"batch_size": 4096, "lr": 0.005},
    "rcd": {"batch_size": 32768, "lr": 0.0008},
    **dict.fromkeys(("gcd-irt", "gcd-mirt", "gcdm-no-propagator", "gcdm"), _GCDM),
    **{model: {"batch_size": 4096, "lr": 0.0015} for model in ("gcd-ncdm", "gcdm-no-aggregator")},
    "gkt": {"batch_size": 64, "width": 16},
    **{model: {"batch_size": 64, "lr": 0.02, "width": 16} for model in ("gckt", "gckt-no-time")},
    # These are quick already, and GIN loses 0.01 of AUC at four times the batch.
    **{model: {} for model in ("gcn", "rgcn", "sage", "gin", "gat", "dkt")},
}
