"""The audit's runs and numbers."""

import pandas as pd

from benchmark.runs.runner import Runner
from benchmark.runs.spec import RunSpec
from benchmark.studies.audit import plan
from benchmark.studies.audit.claims import CLAIMS
from benchmark.studies.audit.numbers import contrast_rows, leak_rows, recovery_rows
from benchmark.studies.audit.scope import Scope
from benchmark.studies.papers import TABLE2
from benchmark.studies.record import AUDIT_RUNS, runs_frame
from benchmark.studies.selection import Selection
from benchmark.studies.study import Numbers, Study

CONTRASTS = "numbers/contrasts.csv"
LEAKS = "numbers/leaks.csv"
ABLATIONS = "numbers/ablations.csv"
RECOVERY = "numbers/recovery.csv"
SPLIT_SPREAD = "numbers/split-spread.csv"


class Audit(Study):
    name = "audit"
    models = tuple(dict.fromkeys((*plan.DIAGNOSIS, *TABLE2.models, *plan.TRACING)))
    datasets = tuple(dict.fromkeys(s.dataset for claim in CLAIMS for s in claim.settings))
    numbers = AUDIT_RUNS, CONTRASTS, LEAKS, ABLATIONS, RECOVERY, SPLIT_SPREAD
    has_fast = False

    def applies(self, selection: Selection) -> bool:
        scope = Scope(selection)
        return bool(scope.leaderboards() or scope.contrasts())

    def runs(self, selection: Selection) -> list[RunSpec]:
        scope = Scope(selection)
        further = scope.ablation_runs() + scope.recovery_runs() + scope.split_spread_runs()
        return scope.scored_runs() + further

    def measure(self, runner: Runner, selection: Selection) -> Numbers:
        scope = Scope(selection)

        def areas(specs: list[RunSpec]) -> pd.DataFrame:
            rows = (result.row() for result in runner.run(specs))
            return pd.DataFrame(rows, columns=["model", "dataset", "split", "seed", "auc"])

        frames = {
            AUDIT_RUNS: runs_frame(runner.run(scope.scored_runs())),
            CONTRASTS: pd.DataFrame(contrast_rows(scope, runner)),
            LEAKS: pd.DataFrame(leak_rows(scope, runner)),
            ABLATIONS: areas(scope.ablation_runs()),
            SPLIT_SPREAD: areas(scope.split_spread_runs()),
            RECOVERY: pd.DataFrame(recovery_rows(runner.run(scope.recovery_runs()))),
        }
        return {name: frame for name, frame in frames.items() if len(frame)}


AUDIT = Audit()
