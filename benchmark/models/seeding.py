"""What makes a run repeatable."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

_ONE_AT_A_TIME = threading.Lock()
"""torch's random state and thread count belong to the whole process."""


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """One thread and a fresh random state, so that numbers do not depend on the core count."""
    import torch
    from threadpoolctl import threadpool_limits

    with _ONE_AT_A_TIME, torch.random.fork_rng(devices=[]):
        threads = torch.get_num_threads()
        torch.set_num_threads(1)
        torch.set_flush_denormal(True)  # Adam's moments of rarely seen rows decay into denormals
        torch.manual_seed(seed)
        try:
            with threadpool_limits(1):
                yield
        finally:
            torch.set_flush_denormal(False)
            torch.set_num_threads(threads)
