"""The `fast` preset: what each of the papers' models changes, to train in less time.

A larger batch with a higher rate follows much the same path in fewer steps. These were chosen on
seed 0's validation rows, to score as the `paper` preset does there.
"""

from typing import Any

_TABLES = {"batch_size": 4096, "lr": 0.01}
_GCDM = {"batch_size": 8192, "lr": 0.004}
_GCKT = {"batch_size": 64, "lr": 0.02, "width": 16}
FAST: dict[str, dict[str, Any]] = {
    **dict.fromkeys(("irt", "mirt", "dina"), _TABLES),
    "ncdm": {"batch_size": 4096, "lr": 0.008},
    "rcd": {"batch_size": 32768, "lr": 0.001},
    **{model: {"batch_size": 32768, "lr": 0.02} for model in ("gcn", "sage", "gat")},
    **{model: {"batch_size": 32768, "lr": 0.004} for model in ("rgcn", "gin")},
    **dict.fromkeys(("gcd-irt", "gcd-mirt", "gcd-ncdm"), _GCDM),
    **dict.fromkeys(("gcdm-no-aggregator", "gcdm-no-propagator", "gcdm"), _GCDM),
    "dkt": {},
    "gkt": {"batch_size": 64, "width": 16},
    **dict.fromkeys(("gckt", "gckt-no-time"), _GCKT),
}
