"""From reports to files: in the user's folder, or in the record."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmark import files
from benchmark.messages import UserError, note
from benchmark.models import registry
from benchmark.outputs import Output
from benchmark.progress import working
from benchmark.reports.contents import update_record
from benchmark.reports.report import Report, draw, render
from benchmark.runs.manifest import manifest, manifest_name
from benchmark.runs.runner import Runner
from benchmark.studies.record import CELL, RUN_FILES, SOURCES, Record, sources_frame
from benchmark.studies.selection import Selection


@dataclass(frozen=True)
class Destination:
    out: Path = files.LATEST
    record: bool = False
    """Merge the new runs into the record."""
    recorded: bool = False
    """Render from the record, and train nothing."""
    overwrite: bool = False

    def __post_init__(self) -> None:
        if self.record and self.recorded:
            raise UserError("choose one of --record and --recorded")
        if self.record:
            files.require_checkout()
        files.protect_record(self.out)

    @property
    def is_users(self) -> bool:
        return not (self.record or self.recorded)


def publish(
    command: str,
    reports: Sequence[Report],
    runner: Runner,
    selection: Selection,
    destination: Destination,
) -> None:
    """Measure, render, print and write the reports. A full disk cannot stop the printing."""
    chosen = [report for report in reports if report.study.applies(selection)]
    if not chosen:
        models = dict.fromkeys(model for report in reports for model in report.study.models)
        datasets = dict.fromkeys(name for report in reports for name in report.study.datasets)
        simulated = Selection(datasets=["simulated"])
        if any(report.study.applies(simulated) for report in reports):
            datasets["simulated"] = None
        raise UserError(
            f"nothing to do; choose data sets from: {', '.join(datasets)}"
            + (f"; and models from: {', '.join(models)}" if models else "")
        )
    if destination.record and (set(selection.datasets) & {"simulated"} or not _built_in(selection)):
        raise UserError("the record holds the project's own models on real data only")
    if selection.preset == "fast" and (destination.record or destination.recorded):
        raise UserError("the record holds no runs of the fast preset")
    if selection.preset == "fast" and not all(report.study.has_fast for report in chosen):
        raise UserError(f"{chosen[0].study.name} has settings of its own, and no fast preset")
    output = Output(destination.out, destination.overwrite)
    names = [name for report in chosen for name in report.files()]
    if len(chosen) > 1:
        names.append("README.md")
    output.check([*names, SOURCES, manifest_name(command)])
    record = Record(files.RECORD if destination.recorded else None)
    described: dict[str, str] = {}
    if not destination.recorded:
        results = runner.run(spec for report in chosen for spec in report.study.runs(selection))
        described = manifest(command, results, {"seeds": selection.seeds})
        for report in chosen:
            with working(f"measuring {report.study.name}"):
                numbers = report.study.measure(runner, selection)
            for name, rows in numbers.items():
                record.merge(name, rows)
        if len(sources := sources_frame(selection.logs.values())):
            record.merge(SOURCES, sources)
    texts = render(chosen, record, selection)
    print("\n".join(texts[f"{report.study.name}.md"] for report in chosen), end="", flush=True)
    with working("drawing"):
        made = {**texts, **draw(chosen, record, selection)}
    output.write({**record.new, **made, **described})
    runner.tracker.log_files(made)
    note(f"Wrote {destination.out}")
    for line in distance_from_record(record):
        note(line)
    if destination.record and runner.failures:
        note("The record is unchanged, as some runs failed.")
    elif destination.record:
        update_record(record, chosen)


def _built_in(selection: Selection) -> bool:
    return not any(registry.entry(model).source for model in selection.models)


def distance_from_record(latest: Record) -> list[str]:
    recorded, lines = Record(files.RECORD), []
    for name in (name for name in RUN_FILES if name in latest.new):
        keys = [*CELL, "seed"]
        both = latest[name].merge(recorded[name] if name in recorded else latest[name][:0], on=keys)
        gaps = (both["auc_x"] - both["auc_y"]).abs().dropna()
        if not len(gaps):
            lines.append(f"None of these runs is in the record's {name}.")
            continue
        worst = both.loc[gaps.idxmax()]
        lines.append(
            f"{len(gaps)} of {len(latest[name])} runs are in the record's {name}; the largest "
            f"difference in AUC is {max(gaps):.4f} ({worst['model']} on {worst['dataset']}, "
            f"seed {worst['seed']})."
        )
    return lines
