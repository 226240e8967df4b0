"""The commands that make the recorded tables and figures."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from benchmark.cli import options
from benchmark.files import RECORD
from benchmark.messages import UserError
from benchmark.runs.options import Execution

if TYPE_CHECKING:
    from benchmark.cli.publishing import Destination
    from benchmark.studies.selection import Selection

COMMANDS = {
    "reproduce": "Every table and figure of both papers.",
    "table1": "GCDM's Table 1: the data sets.",
    "table2": "GCDM's Table 2: 16 models predict students' answers.",
    "table3": "GCDM's Table 3: new questions.",
    "figures": "GCDM's Figures 6 to 11, with the numbers behind them.",
    "gckt-table1": "GCKT's Table 1: the settings.",
    "gckt-table2": "GCKT's Table 2: knowledge tracing.",
    "audit": "A fair comparison, and a verdict on each of the papers' claims.",
    "standard": "The field's standard models on its standard splits, beside the published figures.",
}


def command(name: str) -> options.Command:
    @options.with_options(
        plugins=options.plugin_options,
        selection=options.selection_options,
        destination=options.destination_options,
        execution=options.execution_options,
    )
    def make(selection: "Selection", destination: "Destination", execution: Execution) -> None:
        from benchmark.cli.publishing import publish
        from benchmark.reports.contents import PAPERS, REPORTS, STANDING
        from benchmark.runs.runner import Runner

        reports = PAPERS if name == "reproduce" else [REPORTS[name]]
        if name == "standard" and selection.models and destination.is_users:
            reports = [STANDING]
        with Runner(name, execution) as runner:
            publish(name, reports, runner, selection, destination)
        raise Exit(bool(runner.failures))

    return make


@options.with_options(execution=options.execution_options)
def check(
    execution: Execution,
    models: options.Models = "",
    datasets: options.Datasets = "",
    everything: Annotated[bool, Option("--all", help="Every recorded run.")] = False,
    quick: Annotated[bool, Option("--quick", help="Only a long run's first epochs.")] = False,
    record: Annotated[
        bool, Option("--record", help="If all is well, record the first epochs for --quick.")
    ] = False,
    results: Annotated[Path | None, Option(help="Another record.", metavar="DIR")] = None,
) -> None:
    """Retrain recorded runs, and exit with 1 if a number has moved."""
    from benchmark.reports.staleness import stale_pages
    from benchmark.runs.runner import Runner
    from benchmark.studies.check import check as retrain
    from benchmark.studies.check import record_first_epochs
    from benchmark.studies.record import Record
    from benchmark.studies.selection import Selection

    if record and (quick or models or datasets):
        raise UserError(
            "--record needs the whole check: leave out --quick, --models and --datasets"
        )
    folder = results or RECORD
    selection = Selection(models=options.names(models), datasets=options.names(datasets))
    with Runner("check", replace(execution, fresh=True, tracking=False)) as runner:
        runs, faults = retrain(folder, selection, runner, everything=everything, quick=quick)
        faults = [*faults, *stale_pages(Record(folder), folder)]
        if record and not faults:
            record_first_epochs(folder, runner)
    for fault in faults:
        print(f"FAIL {fault}")
    print(f"Retrained {runs} recorded runs: {len(faults)} differences from the record.")
    raise Exit(bool(faults))
