"""How runs are executed. Only `device` can change their numbers."""

import re
from dataclasses import dataclass
from numbers import Integral

from benchmark.messages import UserError


@dataclass(frozen=True)
class Execution:
    jobs: int | None = None
    device: str = "cpu"
    fresh: bool = False
    tracking: bool = True
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.jobs is not None and not (isinstance(self.jobs, Integral) and self.jobs > 0):
            raise UserError("jobs must be 1 or more")
        if not re.fullmatch(r"cpu|cuda(:\d+)?", str(self.device)):
            raise UserError(f"unknown device {self.device!r}; choose from: cpu, cuda, cuda:N")
        if self.device != "cpu" and not self.scheduler:
            import torch

            if (torch.device(self.device).index or 0) >= torch.cuda.device_count():
                raise UserError(f"torch sees no device {self.device!r}; choose from: cpu")
