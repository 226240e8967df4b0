"""The response-time weight (Eq. 2)."""

from typing import Literal

import numpy as np

from edugraph_core.data import Floats, Mask

Scaling = Literal["min-max", "log", "none"]
LOWEST_WEIGHT = 0.25
LOG_PERCENTILES = 1, 99


def known(seconds: Floats) -> Mask:
    """A missing, zero, negative or infinite time says nothing about the student."""
    return np.isfinite(seconds) & (seconds > 0)


class TimeWeight:
    """Maps a response time to [0.25, 1.25], by a scale taken from training times.

    "min-max" is Eq. 2. "log" scales log time between the 1st and 99th percentiles, so a few
    hours-long times do not flatten all the others. Times past either end are clipped, and an
    unknown time counts as the median. With "none", or no spread of times, every weight is 1.
    """

    def __init__(self, train_seconds: Floats, scaling: Scaling) -> None:
        self.transform = np.log if scaling == "log" else np.positive
        times = train_seconds[known(train_seconds)].astype(np.float64)
        self.low = self.high = self.median = 1.0
        if len(times) and scaling != "none":
            self.median = float(np.median(times))
            ends = LOG_PERCENTILES if scaling == "log" else (0, 100)
            self.low, self.high = np.percentile(self.transform(times), ends)

    def __call__(self, seconds: Floats) -> Floats:
        if self.high == self.low:
            return np.ones(len(seconds))
        times = self.transform(np.where(known(seconds), seconds.astype(np.float64), self.median))
        return np.clip((times - self.low) / (self.high - self.low), 0, 1) + LOWEST_WEIGHT
