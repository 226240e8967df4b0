"""An answer with several skills stays one step, and takes the mean over its skills."""

import torch
from torch import Tensor

from edugraph_core.data import Ids
from edugraph_core.layers.dense import take
from edugraph_core.layers.means import mean_by
from edugraph_core.sequences.steps import Places


def mean_over_skills(of_links: Tensor, places: Places) -> Tensor:
    """[links, columns] to [places, columns]."""
    answer = torch.as_tensor(places.link_answer, device=of_links.device)
    return mean_by(of_links, answer, len(places))


def embedded(table: Tensor, rows: Ids, places: Places) -> Tensor:
    """[places, width]: the mean of the table's `rows`, of which each link has one."""
    return mean_over_skills(take(table, torch.as_tensor(rows, device=table.device)), places)
