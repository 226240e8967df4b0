"""The commands about one model."""

import json
from typing import Annotated

from typer import Argument, Exit, Option

from benchmark import files, registry
from benchmark.cli import options
from benchmark.data.catalog import DATASETS, LISTED, SPLITS
from benchmark.data.readers.options import Reading
from benchmark.messages import UserError, note
from benchmark.runs.options import Execution

training_options = options.with_options(
    plugins=options.plugin_options,
    reading=options.reading_options,
    execution=options.execution_options,
)


@options.with_options(plugins=options.plugin_options)
def list_models(model: Annotated[str | None, Argument(help="Show its settings.")] = None) -> None:
    """Models, data sets and splits; or one model's settings."""
    from tabulate import tabulate

    if model is None:
        models = [
            (name, e.kind, e.origin, *("yes" * has for has in (e.mastery, e.embeddings)))
            for name, e in registry.MODELS.items()
        ]
        print(tabulate(models, ["Model", "Kind", "From", "Mastery", "Embeddings"]), end="\n\n")
        print(tabulate([(n, DATASETS[n].about) for n in LISTED], ["Data set", ""]), end="\n\n")
        print(tabulate(SPLITS.items(), ["Split", "Test rows"]))
        return
    from benchmark.runs.presets import shipped_preset
    from benchmark.runs.settings import full_settings, model_class

    paper, shipped = full_settings(model, {}), shipped_preset(model, "", "", files.RECORD)
    tuned, space = paper | (shipped.settings if shipped else {}), model_class(model).search_space
    rows = [
        (key, str(value), str(tuned[key]), str(space.get(key, ""))) for key, value in paper.items()
    ]
    print(tabulate(rows, ["Setting", "paper", "tuned", "Search space"], disable_numparse=True))


@training_options
def run(
    model: options.Model,
    data: options.Data,
    reading: Reading,
    execution: Execution,
    seeds: options.Seeds = options.ALL_SEEDS,
    split: options.Split = None,
    preset: options.Preset = None,
    changes: options.Changes = None,
    validation: Annotated[bool, Option("--validation", help="Score no test row.")] = False,
    as_is: options.AsIs = False,
    as_json: options.Json = False,
) -> None:
    """Train one model on one data set."""
    from benchmark.data.loading import load_data
    from benchmark.evaluation import base_spec, seeded_specs
    from benchmark.reports.leaderboard import leaderboard
    from benchmark.reports.record import runs_frame
    from benchmark.runs.runner import Runner

    registry.entry(registry.name_in(model))
    base = base_spec(
        model, load_data(data, reading), split=split, changes=changes or (), as_is=as_is
    )
    specs = seeded_specs(base, options.seed_list(seeds), preset, validation)
    with Runner("run", execution) as runner:
        results = runner.run(specs)
    if as_json:
        print("\n".join(json.dumps(result.row()) for result in results))
    else:
        print(f"{'Validation' if validation else 'Test'} rows of the {base.split} split:")
        print(leaderboard(runs_frame(results), len(specs)).plain(), end="")
    raise Exit(bool(runner.failures))


@training_options
def tune(
    model: Annotated[str, Argument(help="A model, or several such as irt,mirt.")],
    data: options.Data,
    reading: Reading,
    execution: Execution,
    trials: Annotated[int, Option(help="The budget of each model.")] = 12,
    split: options.Split = None,
    changes: options.Changes = None,
    as_is: options.AsIs = False,
    record: Annotated[bool, Option("--record", help="Ship the result as a preset.")] = False,
) -> None:
    """Search a model's settings on validation rows, for `--preset tuned` to use."""
    import pandas as pd

    from benchmark.data.loading import is_users, load_data
    from benchmark.evaluation import base_spec
    from benchmark.reports.publish import update_record
    from benchmark.reports.record import Record
    from benchmark.runs import presets, tuning
    from benchmark.runs.runner import Runner

    if record:
        files.require_checkout()
    log = load_data(data, reading)
    if record and is_users(log):
        raise UserError("the record holds the project's own data sets only")
    bases = [
        base_spec(name, log, split=split, changes=changes or (), as_is=as_is)
        for name in options.names(model) or [model]
    ]
    with Runner("tune", execution) as runner:
        searches = tuning.tune(bases, trials, runner)
    for search in searches:
        best = search.preset()
        area = best["validation_auc"]
        judged = f"AUC {area:.4f}" if area >= 0 else "answers all alike; the lowest log loss is"
        print(f"{best['model']}: validation {judged} with {best['settings']}")
        if not record:
            note(f"Saved {presets.save_preset(search.base, json.loads(best['settings']), trials)}")
    if record:
        found = Record()
        found.merge(presets.SHIPPED, pd.DataFrame(search.preset() for search in searches))
        found.merge("tuning/trials.csv", pd.concat(search.trials() for search in searches))
        update_record(found)


@options.with_options(plugins=options.plugin_options)
def contract(model: options.Model, changes: options.Changes = None) -> None:
    """Put a model through the checks that every model must pass."""
    from benchmark.contract import check_contract
    from benchmark.runs.settings import parse_model

    found = check_contract(*parse_model(model, changes or ()))
    for name, fault in found.items():
        print(f"FAIL {name}: {fault}" if fault else f"ok   {name}")
    raise Exit(any(found.values()))
