"""An exponential for compiled loops. The C library's would stop them from being vectorised."""

import math
from typing import Any

import numpy as np
from numba import types
from numba.extending import overload

f32 = np.float32


def exp(x: Any) -> Any:
    """In single precision it is within 3e-7 of the true one, with x held between -80 and 80."""
    return math.exp(x)


@overload(exp, jit_options={"fastmath": {"contract"}})
def _compiled_exp(x: Any) -> Any:
    def single(x: Any) -> Any:
        """2^n e^r, with a small r and Taylor's series."""
        x = f32(-80) if x < f32(-80) else f32(80) if x > f32(80) else x
        n = np.floor(x * f32(1.44269504) + f32(0.5))
        r = x - n * f32(0.693359375) + n * f32(2.12194440e-4)
        series = f32(1 / 24) + r * (f32(1 / 120) + r * f32(1 / 720))
        series = f32(1) + r * (f32(1) + r * (f32(1 / 2) + r * (f32(1 / 6) + r * series)))
        return series * np.int32(np.int32(n + f32(127)) << np.int32(23)).view(f32)

    def double(x: Any) -> Any:
        return math.exp(x)

    return single if x == types.float32 else double
