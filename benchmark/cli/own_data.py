"""The commands that take a user's own file."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from benchmark import files
from benchmark.cli import options
from benchmark.cli.one_model import training_options
from benchmark.cli.reading import reading_options
from benchmark.data.catalog import DATASETS
from benchmark.data.readers.options import Reading
from benchmark.messages import UserError, note
from benchmark.outputs import Output
from benchmark.progress import working
from benchmark.runs.options import Execution

if TYPE_CHECKING:
    from benchmark.data.splits import Split


@training_options
def compare(
    data: Annotated[list[str], Argument(help="Data sets' names, or files.")],
    reading: Reading,
    splits: "list[Split]",
    execution: Execution,
    models: Annotated[str, Option(help="Such as mine,mine:layers=1,gcdm.", metavar="LIST")] = "",
    against: Annotated[
        str | None, Option(help="Add paired differences from this model.", metavar="MODEL")
    ] = None,
    predictions: Annotated[
        Path | None, Option(help="Write every test prediction as CSV.", metavar="FILE")
    ] = None,
    metric: options.Metric = "auc",
    slices: Annotated[
        bool, Option("--slices", help="By history, question's count, attempt and time gap.")
    ] = False,
    slice_by: Annotated[
        list[str] | None, Option(help="By the values of a column of the file.", metavar="COLUMN")
    ] = None,
    seeds: options.OwnSeeds = None,
    preset: options.Preset = None,
    as_is: options.AsIs = False,
    overwrite: options.Overwrite = False,
    out: options.Out = files.LATEST,
) -> None:
    """A leaderboard beside the reference models, under defaults that do not leak."""
    from benchmark.csv_files import csv_text
    from benchmark.data.loading import load_data
    from benchmark.reports.leaderboards import Comparison, files_of
    from benchmark.runs.runner import Runner
    from benchmark.studies.comparison import Contest

    files.protect_record(out)
    contest = Contest(
        splits=splits,
        models=options.names(models),
        against=against,
        seeds=options.own_seeds(seeds),
        preset=preset or "tuned",
        as_is=as_is,
        metric=metric,
        slices=slices,
        slice_by=slice_by or (),
    )
    Output(out, overwrite).check(files_of(contest), [*data, reading.files])
    if predictions:
        Output(predictions.parent, overwrite).check([predictions.name], [*data, reading.files])
        if predictions.resolve() in [(out / name).resolve() for name in files_of(contest)]:
            raise UserError(f"compare writes {predictions} too; choose another --predictions")
    any_file = any(name not in DATASETS for name in data)
    logs = [
        load_data(name, Reading() if name in DATASETS and any_file else reading) for name in data
    ]
    with Runner("compare", execution) as runner:
        found = Comparison(contest, *contest.run(logs, runner))
        runner.tracker.log_files({"compare.md": found.markdown()})
    print(found, end="")
    found.write(out, overwrite=overwrite)
    if predictions:
        with working(f"writing {predictions}"):
            text = csv_text(found.predictions())
        Output(predictions.parent, overwrite).write({predictions.name: text})
    note(f"Wrote {out}")
    raise Exit(bool(runner.failures))


@options.with_options(plugins=options.plugin_options, reading=reading_options)
def diagnose(
    data: options.Several,
    reading: Reading,
    model: Annotated[str | None, Option(help="A diagnosis model; bifactor by default.")] = None,
    load: Annotated[
        Path | None, Option(help="Use the model saved here; train nothing.", metavar="DIR")
    ] = None,
    new_questions: Annotated[
        bool,
        Option("--new-questions", help="With --load: none is a saved one, whatever its name."),
    ] = False,
    out: options.Out = files.LATEST,
    overwrite: options.Overwrite = False,
    _: options.NoTracking = False,
) -> None:
    """Each student's mastery of each skill, with a report and a model to use again."""
    from benchmark.serving.diagnose import command, findings
    from benchmark.serving.origins import origins_of

    output = Output(out, overwrite, origins_of("diagnose", data, reading))
    output.check(findings.FILES, [data, reading.files])
    found = command.diagnose(data, reading, model, load, new_questions)
    found.write(out, overwrite=overwrite)
    print(found)
    note(f"Wrote {out}; open {out / 'report.html'}")
