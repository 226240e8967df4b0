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


def time_scale(train_seconds: Floats, scaling: Scaling) -> Floats:
    """The two ends of the scale, and the median time."""
    times = train_seconds[known(train_seconds)].astype(np.float64)
    if not len(times) or scaling == "none":
        return np.ones(3)
    scaled, ends = (np.log(times), LOG_PERCENTILES) if scaling == "log" else (times, (0, 100))
    return np.append(np.percentile(scaled, ends), np.median(times))


def time_weight(seconds: Floats, scale: Floats, scaling: Scaling) -> Floats:
    """Maps a response time to [0.25, 1.25], by a scale taken from training times.

    "min-max" is Eq. 2. "log" scales log time between the 1st and 99th percentiles, so a few
    hours-long times do not flatten all the others. Times past either end are clipped, and an
    unknown time counts as the median. With "none", or no spread of times, every weight is 1.
    """
    low, high, median = scale
    if high == low:
        return np.ones(len(seconds))
    times = np.where(known(seconds), seconds.astype(np.float64), median)
    times = np.log(times) if scaling == "log" else times
    return np.clip((times - low) / (high - low), 0, 1) + LOWEST_WEIGHT
