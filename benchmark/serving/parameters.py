"""The parameters that a model names, as a table."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

COLUMNS = ["question", "parameter", "value", "se"]


def named_parameters(model: Any, questions: Sequence[str], skills: list[str]) -> pd.DataFrame:
    """A row for each skill, if all are a skill's. Otherwise a row each, with its standard error."""
    if hasattr(model, "skill_parameters"):
        return pd.DataFrame({"skill": skills, **model.skill_parameters()})
    rows = [("" if q is None else questions[q], *rest) for q, *rest in model.estimates(skills)]
    return pd.DataFrame(rows, columns=COLUMNS)
