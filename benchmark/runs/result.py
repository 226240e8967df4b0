"""A run that has ended, and its row in `runs.csv`."""

import json
import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from benchmark.digests import module_file, source_digest
from benchmark.runs.fitting import Outcome
from benchmark.runs.spec import RunSpec
from benchmark.runs.store import Store
from benchmark.scoring.metrics import score, score_mastery
from edugraph_core.data import Floats, Ids

METRICS = "auc", "acc", "rmse", "log_loss", "calibration", "doa", "doa_general", "scoring_rate"
NOT_CONVERGED = "it ran out of iterations before it converged"


@dataclass(frozen=True)
class Result:
    spec: RunSpec
    store: Store
    summary: dict[str, Any] = field(default_factory=dict)
    error: str = ""
    """Why it failed, if it did."""

    @property
    def validation_auc(self) -> float:
        """Of the epoch that was kept. NaN if the validation answers are all alike."""
        return self.summary.get("validation_auc", math.nan)

    @cached_property
    def metrics(self) -> dict[str, float]:
        """From the stored predictions, so a change to a metric trains nothing."""

        def measure() -> dict[str, float]:
            log, outcome = self.spec.log, self.outcome()
            answers = log.answers[outcome.rows]
            found = score(answers.correct, outcome.chance)
            if outcome.mastery.size:
                found |= score_mastery(outcome.mastery, answers, log.domain)
            return found

        scorer = source_digest(module_file(score.__module__))
        return {} if self.error else self.store.metrics(self.spec.key, scorer, measure)

    def outcome(self) -> Outcome:
        return self.store.outcome(self.spec.key)

    def predictions(self) -> tuple[Ids, Floats]:
        """The scored rows of the log, and the chance given to each."""
        return self.store.predictions(self.spec.key)

    def correct(self, rows: Ids) -> Floats:
        return self.spec.log.answers.correct[rows]

    def model(self) -> Any:
        """The fitted model, rebuilt from its stored weights."""
        job = self.spec.job()
        with job.seeded():
            model = job.build()
        model.load(self.outcome().weights)
        return model

    def row(self) -> dict[str, Any]:
        spec, summary = self.spec, self.summary
        metrics = dict.fromkeys(METRICS, math.nan) | self.metrics
        metrics["validation_auc"] = self.validation_auc
        return {
            "model": spec.label,
            "dataset": spec.log.name,
            "split": spec.split.name,
            "preset": spec.preset.name,
            "seed": spec.seed,
            **{name: None if math.isnan(x) else round(x, 6) for name, x in metrics.items()},
            "epochs": len(summary.get("scores", ())),
            "converged": summary.get("converged"),
            "seconds": round(summary.get("seconds", 0), 2),
            "parameters": summary.get("parameters"),
            "device": spec.device,
            "scored": "validation" if spec.validation_only else "test",
            "test_set": "fixed" if spec.fixed_test else "redrawn",
            "trials": spec.preset.trials,
            "tuned_on": spec.preset.tuned_on,
            "settings": json.dumps(summary.get("settings", spec.settings)),
            "fingerprint": spec.log.fingerprint,
            "source": spec.source,
            "versions": summary.get("versions", ""),
            "error": self.error,
            **spec.split.options,
        }

    def __str__(self) -> str:
        if self.error:
            return f"{self.spec} FAILED: {self.error}"
        row = self.row()
        area = "undefined" if row["auc"] is None else f"{row['auc']:.4f}"
        line = f"{self.spec}: {row['scored']} AUC {area} in {row['seconds']:.1f} s"
        return f"{line}; {NOT_CONVERGED}" if row["converged"] is False else line
