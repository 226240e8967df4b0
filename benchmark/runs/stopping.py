"""The stopping rule: what judges an epoch, and how many epochs there may be."""

from dataclasses import dataclass
from typing import Any

FEW, MANY, LARGE = 20_000, 100_000, 500_000
VISITS = 10_000_000


@dataclass(frozen=True)
class Stopping:
    """Without `answers` it is the field's rule: validation AUC, and the model's own epochs."""

    answers: int | None = None
    """The size of a user's log, which the rule then suits."""

    @property
    def by_log_loss(self) -> bool:
        """Where an epoch is few steps, AUC peaks long before the chances are right."""
        return self.answers is not None and self.answers < MANY

    def limits(self, config: Any) -> dict[str, int]:
        """A small log needs more epochs. A large one has a smooth curve, and needs fewer."""
        if self.answers is None or not hasattr(config, "epochs"):
            return {}
        if self.answers < FEW:
            return {"epochs": 4 * config.epochs}
        if self.answers < LARGE:
            return {}
        limits = {"epochs": max(5, VISITS // self.answers), "patience": 3}
        return {n: min(x, getattr(config, n)) for n, x in limits.items() if hasattr(config, n)}
