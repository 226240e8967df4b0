"""How runs are executed. Only `device` can change their numbers."""

import re
from dataclasses import dataclass

from benchmark.messages import UserError


@dataclass(frozen=True)
class Execution:
    jobs: int | None = None
    device: str = "cpu"
    fresh: bool = False
    tracking: bool = True
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise UserError("jobs must be 1 or more")
        if not re.fullmatch(r"cpu|cuda(:\d+)?", self.device):
            raise UserError(f"unknown device {self.device!r}; choose from: cpu, cuda, cuda:N")
        if self.device != "cpu" and not self.scheduler:
            import torch

            if (torch.device(self.device).index or 0) >= torch.cuda.device_count():
                raise UserError(f"torch sees no device {self.device!r}; choose from: cpu")
