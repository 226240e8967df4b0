"""From a saved model of an earlier format to today's. No other module knows that there were any."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import expit, logit

from benchmark.data.readers.cells import one_form
from benchmark.models import registry
from edugraph_core.data import Floats
from edugraph_core.protocol import Weights
from edugraph_core.skill_graphs import skill_matrix

ABSENT_PARTS = {
    "gcdm-plus": {"averaged": 0.0, "together_std": 0.0},
    "gckt-plus": {"rank": 0},
}
"""A model that was saved before it had one of these settings lacks that part."""


def upgraded(
    version: int, described: dict[str, Any], state: Weights, wanted: str | None
) -> tuple[dict[str, Any], Weights, registry.Entry]:
    """Its description, its state, and the model that gives what it always gave."""
    if version == 1:
        described = _from_format_1(described)
    if wanted == "bifactor" and "posterior/ease" in state:
        described = described | {"model": wanted, "accuracy": None, "mastery": ""}
        described["settings"] = {"repeats_as_one": True}
        state = _from_stored_posterior(state)
    model, entry = described["model"], registry.entry(described["model"])
    described["settings"] = ABSENT_PARTS.get(model, {}) | described["settings"]
    if model == "gcdm-plus":
        state = {re.sub(r"^(\w+_)?ease$", r"\1intercept", name): x for name, x in state.items()}
    if model == "gckt-plus":
        entry = replace(entry, target="benchmark.serving.lstm_gckt_plus:LSTMGCKTPlus")
    if entry.kind == "tracing":
        state = state | _absent_arrays(entry.model_class(), len(described["questions"]))
    if described.pop("mastery", "") == "typical question":
        entry = replace(entry, target=_on_typical_questions(entry, len(described["questions"])))
    return described, state, entry


def _from_stored_posterior(state: Weights) -> Weights:
    """Beside any diagnosis model, format 2 held a bifactor model with no learning and no skew."""
    renamed = {"ease": "intercept", "doubt": "class_variance"}
    names = "ease", "slope", "loading", "spread", "doubt", "common"
    questions = len(state["posterior/ease"])
    return {renamed.get(name, name): state[f"posterior/{name}"] for name in names} | {
        "dispersion": np.ones(questions),
        "rate": np.zeros(2),
        "rate_variance": np.full(2, 1e-9),
        "most_practice": np.zeros(2),
        "skew": np.zeros(1),
        "retry": np.zeros(1),
        "trained": np.array([questions]),
    }


def _absent_arrays(kind: type, questions: int) -> Weights:
    """A network predicted first answers itself, and a regression took counts of any size."""
    if hasattr(kind, "with_first_answers"):
        return {"first_typical": np.array([np.nan]), "first_departure": np.zeros(questions)}
    is_regression = hasattr(kind, "blocks")
    return {"most": np.full((2, 3), np.inf), "first": np.zeros(1)} if is_regression else {}


def _from_format_1(described: dict[str, Any]) -> dict[str, Any]:
    """Its mastery was on a typical question, its pass mark a score, and its accents as typed."""
    reading = described["reading"]
    if reading.get("pass_mark") is not None:
        reading["columns"]["marks"] = ""
    for names in ("questions", "skills"):
        composed = list(map(one_form, described[names]))
        described[names] = composed if len({*composed}) == len(composed) else described[names]
    return described | {"mastery": "typical question"}


def _on_typical_questions(entry: registry.Entry, questions: int) -> type:
    def reported_mastery(model: Any) -> Floats:
        """On a question with no difficulty of its own, and the skill's usual company."""
        links = skill_matrix(model.domain)[:questions]
        mix = (links.T @ (links / links.sum(1)[:, None])).toarray()
        mix += np.diag(~mix.any(1))  # a skill that is new to the model
        logits = logit(model.mastery().astype(np.float64).clip(1e-7, 1 - 1e-7))
        return expit(logits @ (mix / mix.sum(1, keepdims=True)).T)

    kind = entry.model_class()
    return type(kind.__name__, (kind,), {"reported_mastery": reported_mastery})
