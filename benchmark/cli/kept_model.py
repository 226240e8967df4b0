"""The commands that save a model, and that ask a saved one."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from benchmark.cli import options
from benchmark.cli.reading import reading_options
from benchmark.data.readers.options import Reading
from benchmark.messages import UserError, note
from benchmark.models import registry
from benchmark.outputs import Output
from benchmark.progress import working

if TYPE_CHECKING:
    from benchmark.serving.fitted import FittedModel

Folder = Annotated[Path, Argument(help="A folder that `fit` or `diagnose` wrote.", metavar="DIR")]
Answers = Annotated[str, Argument(help="The students' histories: a file, or a data set's name.")]
file_options = options.with_options(plugins=options.plugin_options, reading=reading_options)


@file_options
def fit(
    model: options.Model,
    data: options.Several,
    reading: Reading,
    out: Annotated[Path, Option(help="The folder to save it in.", metavar="DIR")],
    seed: int = 0,
    preset: options.Preset = None,
    changes: options.Changes = None,
    overwrite: options.Overwrite = False,
    _: options.NoTracking = False,
) -> None:
    """Train a model on all the answers, and save it."""
    if not registry.entry(registry.name_in(model)).saving:
        raise UserError(f"{model} cannot be saved; `list` shows the models that can")
    from benchmark.data.loading import load_data
    from benchmark.serving import saved, training
    from benchmark.serving.origins import origins_of

    output = Output(out, overwrite, origins_of("fit", data, reading))
    output.check(saved.FILES, [data, reading.files])
    log = load_data(data, reading)
    origins = origins_of("fit", data, reading, log)
    fitted = training.fit(
        model, log, origins, seed=seed, changes=changes or (), preset=preset or "tuned"
    )
    fitted.save(out, overwrite=overwrite)
    accuracy = fitted.saved.about.accuracy
    print(f"{model} is fitted to {fitted.history_of(fitted.students)[2].sum():,} answers.")
    if accuracy:
        print(accuracy.text(model))
    note(f"Wrote {out}")


def _having_observed(folder: Path, answers: str, reading: Reading) -> "FittedModel":
    from benchmark.serving.fitted import FittedModel
    from benchmark.serving.queries import observe_log, read_as_saved

    model = FittedModel.restore(folder)
    observe_log(model, read_as_saved(model, answers, reading), reading)
    return model


@file_options
def predict(
    folder: Folder,
    answers: Answers,
    reading: Reading,
    queries: Annotated[Path, Option(help="A student and a question in each row.", metavar="FILE")],
    _: options.NoTracking = False,
) -> None:
    """The chance that each student gets a question right next, as CSV."""
    from benchmark.csv_files import csv_text
    from benchmark.serving.queries import read_queries

    model = _having_observed(folder, answers, reading)
    with working("predicting"):
        asked = read_queries(queries, reading, model)
        if len(new := asked["student"][~asked["student"].isin(model.students)].unique()):
            note(f"{len(new):,} students have no answers and get the prior, such as {new[0]}")
        found = asked[["student", "question"]].assign(chance=model.predict(asked).round(6))
    print(csv_text(found), end="")


@file_options
def trajectory(
    folder: Folder,
    answers: Answers,
    student: Annotated[str, Argument(help="Their id.")],
    reading: Reading,
    picture: Annotated[Path | None, Option(help="Draw it as a PNG.", metavar="FILE")] = None,
    overwrite: options.Overwrite = False,
) -> None:
    """One student's mastery of each skill after each answer, as CSV."""
    from benchmark.csv_files import csv_text

    if picture:
        Output(picture.parent, overwrite).check([picture.name], [answers, reading.files])
    model = _having_observed(folder, answers, reading)
    if student not in model.students:
        raise UserError(f"{answers} has no student {student!r}; it has {model.students[0]!r}")
    with working("tracing"):
        print(csv_text(model.trajectory(student).round(4)), end="")
        if picture:
            from benchmark.reports.plotting import png

            drawn = png(model.plot_trajectory(student))
            Output(picture.parent, overwrite).write({picture.name: drawn})
