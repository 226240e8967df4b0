"""What makes a run repeatable. A model that has not imported torch does not wait for it here."""

import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from edugraph_core.data import Answers, Domain
from edugraph_core.protocol import Model

_TRAINING, _BUILDING = threading.Lock(), threading.RLock()
"""torch's random state and thread count belong to the whole process."""

AnyModel = TypeVar("AnyModel", bound=Model)


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """One thread and a fresh random state, so that numbers do not depend on the core count."""
    with _TRAINING, ExitStack() as stack:
        if torch := sys.modules.get("torch"):
            stack.enter_context(torch.random.fork_rng(devices=[]))
            stack.callback(torch.set_num_threads, torch.get_num_threads())
            stack.callback(torch.set_flush_denormal, False)
            torch.set_num_threads(1)
            torch.set_flush_denormal(True)  # Adam's moments of rarely seen rows become denormal
            torch.manual_seed(seed)
        with threadpool_limits(1):
            yield


def built(kind: type[AnyModel], config: Any, domain: Domain, rows: Answers) -> AnyModel:
    """A model that starts in the same way each time. The caller's random state is left alone."""
    with _BUILDING, ExitStack() as stack:
        if torch := sys.modules.get("torch"):
            stack.enter_context(torch.random.fork_rng(devices=[]))
            torch.default_generator.manual_seed(0)
        return kind(config, domain, rows)
