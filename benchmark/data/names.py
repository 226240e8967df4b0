"""The order in which names are shown. A log's own numbering goes by their text."""

import re
from collections.abc import Iterable

import numpy as np

from edugraph_core.data import Ids


def counting_order(names: Iterable[str]) -> Ids:
    """The indices that sort names as people count: Q2 before Q10, and 2a before 2b."""

    def key(name: str) -> list[object]:
        parts = re.split(r"(\d{1,30})", name.casefold())
        return [int(part) if place % 2 else part for place, part in enumerate(parts)]

    keys = [key(name) for name in names]
    return np.array(sorted(range(len(keys)), key=keys.__getitem__), np.int64)
