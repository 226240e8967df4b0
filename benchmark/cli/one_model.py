"""The commands about one model."""

import json
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from benchmark import files
from benchmark.cli import options
from benchmark.cli.reading import reading_options
from benchmark.data.catalog import DATASETS, LISTED, PRESETS, SPLITS
from benchmark.data.readers.options import Reading
from benchmark.messages import UserError, choose, note
from benchmark.models import registry
from benchmark.outputs import Output
from benchmark.runs.options import Execution

if TYPE_CHECKING:
    from benchmark.data.splits import Split

training_options = options.with_options(
    plugins=options.plugin_options,
    reading=reading_options,
    splits=options.split_options,
    execution=options.execution_options,
)


@options.with_options(plugins=options.plugin_options)
def list_models(model: Annotated[str | None, Argument(help="Show its settings.")] = None) -> None:
    """Models, data sets and splits; or one model's settings."""
    from tabulate import tabulate

    if model is None:
        models = [
            (
                name,
                e.kind,
                e.origin,
                *("yes" if getattr(e, can) else "" for can in registry.ABILITIES),
            )
            for name, e in registry.MODELS.items()
        ]
        abilities = [name.replace("_", "\n").capitalize() for name in registry.ABILITIES]
        print(tabulate(models, ["Model", "Kind", "From", *abilities]), end="\n\n")
        print(tabulate([(n, DATASETS[n].about) for n in LISTED], ["Data set", ""]), end="\n\n")
        print(tabulate(SPLITS.items(), ["Split", "Test rows"]))
        return
    from benchmark.models.presets import shipped_preset
    from benchmark.models.settings import config_of, model_class

    columns = [vars(config_of(model, shipped_preset(model, name).settings)) for name in PRESETS]
    columns.append(dict(model_class(model).search_space))
    rows = [(key, *(str(column.get(key, "")) for column in columns)) for key in columns[0]]
    print(tabulate(rows, ["Setting", *PRESETS, "Search space"], disable_numparse=True))


@training_options
def run(
    model: options.Model,
    data: options.Data,
    reading: Reading,
    splits: "list[Split]",
    execution: Execution,
    seeds: options.OwnSeeds = None,
    preset: options.Preset = None,
    changes: options.Changes = None,
    metric: options.Metric = "auc",
    validation: Annotated[bool, Option("--validation", help="Score no test row.")] = False,
    as_is: options.AsIs = False,
    as_json: options.Json = False,
    as_latex: Annotated[bool, Option("--latex", help="Print LaTeX.")] = False,
    out: Annotated[Path, Option(help="Where a curve is written.", metavar="DIR")] = files.LATEST,
    overwrite: options.Overwrite = False,
) -> None:
    """Train one model on one data set."""
    from benchmark.data.loading import load_data
    from benchmark.reports import curves, table
    from benchmark.reports.layout import leaderboard
    from benchmark.runs.manifest import manifest, manifest_name
    from benchmark.runs.runner import Runner
    from benchmark.scoring.uncertainty import HIGHER_IS_BETTER
    from benchmark.studies.evaluation import base_specs, seeded_specs
    from benchmark.studies.record import runs_frame

    registry.entry(registry.name_in(model))
    choose(metric, HIGHER_IS_BETTER, "metric")
    if len(splits) > 1:
        files.protect_record(out)
        Output(out, overwrite).check([*curves.FILES, manifest_name("run")], [data, reading.files])
    log, chosen = load_data(data, reading), options.own_seeds(seeds)
    bases = base_specs(model, log, splits, changes=changes or (), as_is=as_is)
    with Runner("run", execution) as runner:
        results = runner.run(s for b in bases for s in seeded_specs(b, chosen, preset, validation))
    runs, split = runs_frame(results), bases[0].split
    heading = (
        f"{'Validation' if validation else 'Test'} rows of the {split.name} split{split.details}"
    )
    points = curves.curve(runs, metric)
    parts: list[table.Part] = (
        curves.curve_parts(points)
        if len(points)
        else [f"# {heading}", leaderboard(runs, len(runs), metric)]
    )
    if as_json:
        print("\n".join(json.dumps(result.row()) for result in results))
    elif as_latex or len(points):
        print((table.latex if as_latex else table.markdown)(parts), end="")
    else:
        print(f"{heading}:\n{leaderboard(runs, len(runs), metric).plain()}", end="")
    if len(points):
        Output(out, overwrite).write({**curves.curve_files(points), **manifest("run", results, {})})
        note(f"Wrote {out}")
    raise Exit(bool(runner.failures))


@training_options
def tune(
    model: Annotated[str, Argument(help="A model, or several such as irt,mirt.")],
    data: options.Data,
    reading: Reading,
    splits: "list[Split]",
    execution: Execution,
    trials: Annotated[int, Option(help="The budget of each model.")] = 12,
    changes: options.Changes = None,
    as_is: options.AsIs = False,
    also: Annotated[
        list[str] | None,
        Option(help="Further data, for one preset for all.", metavar="DATA"),
    ] = None,
    record: Annotated[bool, Option("--record", help="Ship the result as a preset.")] = False,
) -> None:
    """Search a model's settings on validation rows, for `--preset tuned` to use."""
    import pandas as pd

    from benchmark.data.loading import is_users, load_data
    from benchmark.models import presets
    from benchmark.reports.contents import update_record
    from benchmark.runs import tuning
    from benchmark.runs.runner import Runner
    from benchmark.studies.evaluation import base_specs
    from benchmark.studies.record import Record

    if any(split.ahead for split in splits):
        raise UserError("a model is trained, and so tuned, on the next step; leave out --ahead")
    if record:
        files.require_checkout()
    logs = [load_data(each, reading) for each in (data, *(also or ()))]
    if record and (any(map(is_users, logs)) or splits[0].details):
        raise UserError("the record holds the project's own data sets only, on plain splits")
    groups = [
        [replace(base, seed=fold) for base in bases]
        for name in options.names(model) or [model]
        for bases in zip(
            *(base_specs(name, log, splits, changes=changes or (), as_is=as_is) for log in logs),
            strict=True,
        )
        for fold in range(bases[0].split.folds or 1)
    ]
    with Runner("tune", execution) as runner:
        searches = tuning.tune(groups, trials, runner)
    for search in searches:
        best = search.preset()
        area = best["validation_auc"]
        judged = f"AUC {area:.4f}" if area >= 0 else "answers all alike; the lowest log loss is"
        base = search.base
        where = base.split.details + (f", fold {base.seed}" if base.split.folds else "")
        print(f"{best['model']}{where}: validation {judged} with {best['settings']}")
        for base in () if record else search.bases:
            chosen = json.loads(best["settings"])
            path = presets.save_preset(base.model, base.log, base.split, base.seed, chosen, trials)
            note(f"Saved {path}")
    if record:
        shipped, found = Record(presets.SHIPPED.parent), Record()
        shipped.merge(presets.SHIPPED.name, pd.DataFrame(search.preset() for search in searches))
        files.write(presets.SHIPPED, shipped.new[presets.SHIPPED.name])
        found.merge("tuning/trials.csv", pd.concat(search.trials() for search in searches))
        update_record(found)


@options.with_options(plugins=options.plugin_options)
def contract(model: options.Model, changes: options.Changes = None) -> None:
    """Put a model through the checks that every model must pass."""
    from benchmark.models.contract import check_contract
    from benchmark.models.settings import parse_model

    found = check_contract(*parse_model(model, changes or ()))
    for name, fault in found.items():
        print(f"FAIL {name}: {fault}" if fault else f"ok   {name}")
    raise Exit(any(found.values()))
