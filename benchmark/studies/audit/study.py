"""The audit's runs and numbers."""

import pandas as pd

from benchmark.runs.runner import Runner
from benchmark.runs.spec import RunSpec
from benchmark.studies.audit import plan
from benchmark.studies.audit.scope import Scope
from benchmark.studies.papers import TABLE2
from benchmark.studies.record import AUDIT_RUNS, runs_frame
from benchmark.studies.selection import Selection
from benchmark.studies.study import Numbers, Study

CONTRASTS = "numbers/contrasts.csv"
LEAKS = "numbers/leaks.csv"
ABLATIONS = "numbers/ablations.csv"
RECOVERY = "numbers/recovery.csv"


class Audit(Study):
    name = "audit"
    models = tuple(dict.fromkeys((*plan.DIAGNOSIS, *TABLE2.models, *plan.TRACING)))
    datasets = tuple(dict.fromkeys(s.dataset for claim in plan.CLAIMS for s in claim.settings))
    numbers = AUDIT_RUNS, CONTRASTS, LEAKS, ABLATIONS, RECOVERY
    has_fast = False

    def applies(self, selection: Selection) -> bool:
        scope = Scope(selection)
        return bool(scope.leaderboards() or scope.contrasts())

    def runs(self, selection: Selection) -> list[RunSpec]:
        scope = Scope(selection)
        return scope.scored_runs() + scope.ablation_runs() + scope.recovery_runs()

    def measure(self, runner: Runner, selection: Selection) -> Numbers:
        from benchmark.studies.audit import measure

        scope = Scope(selection)
        ablations = (result.row() for result in runner.run(scope.ablation_runs()))
        frames = {
            AUDIT_RUNS: runs_frame(runner.run(scope.scored_runs())),
            CONTRASTS: pd.DataFrame(measure.contrast_rows(scope, runner)),
            LEAKS: pd.DataFrame(measure.leak_rows(scope, runner)),
            ABLATIONS: pd.DataFrame(
                ablations, columns=["model", "dataset", "split", "seed", "auc"]
            ),
            RECOVERY: pd.DataFrame(measure.recovery_rows(runner.run(scope.recovery_runs()))),
        }
        return {name: frame for name, frame in frames.items() if len(frame)}


AUDIT = Audit()
