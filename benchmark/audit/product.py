"""The `audit` command's product."""

import pandas as pd

from benchmark.audit import plan, tables
from benchmark.audit.scope import Scope
from benchmark.audit.tables import Tables, where
from benchmark.files import Files
from benchmark.messages import UserError
from benchmark.reports.csv_files import csv_text
from benchmark.reports.leaderboard import COLUMNS, TIDY, leaderboard
from benchmark.reports.papers import TABLE2
from benchmark.reports.product import Numbers, Product
from benchmark.reports.record import AUDIT_RUNS, Record, runs_frame, summarise
from benchmark.reports.selection import Selection
from benchmark.reports.table import Table
from benchmark.runs.runner import Runner
from benchmark.runs.spec import RunSpec

VERDICTS = """\
A comparison holds if its 95% interval lies above 0, and does not hold if the interval ends below
0.002. A claim holds if all its comparisons do, and does not if any one does not. "Does not hold"
means that we find no such gain with our implementation and data, and no more than that."""
BOARDS = """\
No twin students, no repeated attempts for diagnosis models, one test set for all seeds, and the
same number of tuning trials for every model. Seconds are one run's training time on one thread."""
MARGINS = """\
GCDM+ and GCKT+ are this project's own. They had the same tuning budget as the others, and more
design effort."""


class Audit(Product):
    name = "audit"
    models = tuple(dict.fromkeys((*plan.DIAGNOSIS, *TABLE2.models, *plan.TRACING)))
    datasets = tuple(dict.fromkeys(s.dataset for claim in plan.CLAIMS for s in claim.settings))

    def files(self) -> list[str]:
        numbers = tables.CONTRASTS, tables.LEAKS, tables.ABLATIONS, tables.RECOVERY
        return ["audit.md", "audit.csv", "audit.png", "verdicts.csv", AUDIT_RUNS, *numbers]

    def applies(self, selection: Selection) -> bool:
        scope = Scope(selection)
        return bool(scope.leaderboards() or scope.contrasts())

    def runs(self, selection: Selection) -> list[RunSpec]:
        scope = Scope(selection)
        return scope.scored_runs() + scope.ablation_runs() + scope.recovery_runs()

    def measure(self, runner: Runner, selection: Selection) -> Numbers:
        from benchmark.audit import measure

        scope = Scope(selection)
        ablations = (result.row() for result in runner.run(scope.ablation_runs()))
        frames = {
            AUDIT_RUNS: runs_frame(runner.run(scope.scored_runs())),
            tables.CONTRASTS: pd.DataFrame(measure.contrast_rows(scope, runner)),
            tables.LEAKS: pd.DataFrame(measure.leak_rows(scope, runner)),
            tables.ABLATIONS: pd.DataFrame(
                ablations, columns=["model", "dataset", "split", "seed", "auc"]
            ),
            tables.RECOVERY: pd.DataFrame(measure.recovery_rows(runner.run(scope.recovery_runs()))),
        }
        return {name: frame for name, frame in frames.items() if len(frame)}

    def render(self, record: Record, selection: Selection) -> dict[str, str]:
        found, seeds = Tables(record, Scope(selection)), len(selection.seeds)
        if not found.boards and found.contrasts.empty:
            raise UserError("the record has none of the chosen runs of the audit")
        parts = ["# The audit\n", *_section("## Verdicts", found.verdicts(), VERDICTS)]
        if found.boards:
            parts += [
                "## The fair leaderboard\n",
                BOARDS + "\n",
                "![The leaderboards](audit.png)\n",
            ]
        for setting, runs in found.boards.items():
            parts += _section(
                f"### {where(setting.dataset, setting.split)}", leaderboard(runs, seeds)
            )
        parts += _section("## What each leak is worth", found.leaks(), "On identical test rows.")
        parts += _section("## Our models' margins", found.margins(), MARGINS)
        parts += _section("### Without each part", found.ablations())
        parts += _section(
            "### Recovering one student's differences between skills", found.recovery()
        )
        parts += ["## Every comparison\n"] * bool(len(found.claims()))
        for claim, rows in found.claims().groupby("claim", sort=False):
            parts += _section(f"### {claim}", found.comparisons(rows))
        runs = pd.concat([record[AUDIT_RUNS][:0], *found.boards.values()])
        return {
            "audit.md": "\n".join(parts),
            "audit.csv": csv_text(summarise(runs, COLUMNS).query("seeds > 0 or failed > 0")[TIDY]),
            "verdicts.csv": csv_text(found.contrasts),
        }

    def draw(self, record: Record, selection: Selection) -> Files:
        from benchmark.audit.picture import leaderboards

        boards = Tables(record, Scope(selection)).boards
        return {"audit.png": leaderboards(boards)} if boards else {}


def _section(heading: str, table: Table, about: str = "") -> list[str]:
    return (
        [heading + "\n", *[about + "\n"] * bool(about), table.markdown()] if table.headers else []
    )
