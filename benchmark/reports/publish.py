"""From products to files: in the user's folder, or in the record."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from benchmark import files, registry
from benchmark.messages import UserError, note
from benchmark.outputs import Output
from benchmark.progress import working
from benchmark.reports.product import Product, render
from benchmark.reports.products import recorded_texts
from benchmark.reports.quotes import requoted
from benchmark.reports.record import AUDIT_RUNS, CELL, RUNS, SOURCES, Record, sources_frame
from benchmark.reports.selection import Selection
from benchmark.runs.runner import Runner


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


def publish(
    products: Sequence[Product], runner: Runner, selection: Selection, destination: Destination
) -> None:
    """Measure, render, print and write the products. A full disk cannot stop the printing."""
    chosen = [product for product in products if product.applies(selection)]
    if not chosen:
        models = dict.fromkeys(model for product in products for model in product.models)
        datasets = dict.fromkeys(name for product in products for name in product.datasets)
        raise UserError(
            f"nothing to do; choose data sets from: {', '.join(datasets)}, simulated"
            + (f"; and models from: {', '.join(models)}" if models else "")
        )
    if destination.record and (set(selection.datasets) & {"simulated"} or not _built_in(selection)):
        raise UserError("the record holds the project's own models on real data only")
    output = Output(destination.out, destination.overwrite)
    names = [name for product in chosen for name in product.files()]
    output.check([*names, SOURCES, *["README.md"] * (len(chosen) > 1)])
    record = Record(files.RECORD if destination.recorded else None)
    if not destination.recorded:
        runner.run(spec for product in chosen for spec in product.runs(selection))
        for product in chosen:
            with working(f"measuring {product.name}"):
                numbers = product.measure(runner, selection)
            for name, rows in numbers.items():
                record.merge(name, rows)
        if len(sources := sources_frame(selection.logs.values())):
            record.merge(SOURCES, sources)
    texts = render(chosen, record, selection)
    print("\n".join(texts[f"{product.name}.md"] for product in chosen), end="", flush=True)
    made = {**texts, **_pictures(chosen, record, selection)}
    output.write({**record.new, **made})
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


@working("drawing")
def _pictures(products: Sequence[Product], record: Record, selection: Selection) -> files.Files:
    return {k: v for product in products for k, v in product.draw(record, selection).items()}


def update_record(latest: Record, products: Sequence[Product] = ()) -> None:
    """Merge run by run, and render again everything that the record can show."""
    files.home().mkdir(parents=True, exist_ok=True)
    with FileLock(files.home() / "record.lock"):
        record = Record(files.RECORD)
        for name in latest.new:
            record.merge(name, latest[name])
        made = {**recorded_texts(record), **_pictures(products, record, Selection())}
        files.write_all(files.RECORD, {**record.new, **made})
        for page, text in requoted(record, files.RECORD).items():
            files.write(page, text)
    note(f"Recorded in {files.RECORD}")


def distance_from_record(latest: Record) -> list[str]:
    recorded, lines = Record(files.RECORD), []
    for name in (name for name in (RUNS, AUDIT_RUNS) if name in latest.new):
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
