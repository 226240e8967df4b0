"""Options that several commands share, each declared once."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from benchmark.data.catalog import SEEDS
from benchmark.files import LATEST
from benchmark.messages import UserError
from benchmark.runs.options import Execution

if TYPE_CHECKING:
    from benchmark.cli.publishing import Destination
    from benchmark.data import splits
    from benchmark.studies.selection import Selection

Command = Callable[..., None]

Model = Annotated[str, Argument(help="A model; see `list`.")]
Data = Annotated[str, Argument(help="A data set's name, or a file.")]
Several = Annotated[list[str], Argument(help="A data set's name, or files to read as one log.")]
AsIs = Annotated[bool, Option("--as-is", help="Keep twin students and repeated attempts.")]
Seeds = Annotated[str, Option(help="Seeds, such as 0,1.", metavar="LIST")]
Models = Annotated[str, Option(help="Only these models, such as irt,gcdm.", metavar="LIST")]
Datasets = Annotated[str, Option(help="Only these data sets.", metavar="LIST")]
Out = Annotated[Path, Option(help="The folder to write to.", metavar="DIR")]
Split = Annotated[str | None, Option(help="How test rows are chosen; see `list`.")]
Preset = Annotated[str | None, Option(help="paper, tuned or fast.")]
Changes = Annotated[list[str] | None, Option("--set", help="A setting.", metavar="KEY=VALUE")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace files of other origin.")]
OwnSeeds = Annotated[
    str | None, Option(help="Seeds or folds, such as 0,1; by default five, or all.", metavar="LIST")
]
Metric = Annotated[str, Option(help="To rank on: auc, acc, rmse, log_loss or calibration.")]
NoTracking = Annotated[bool, Option("--no-tracking", hidden=True)]
"""For commands that never track."""
ALL_SEEDS = ",".join(map(str, SEEDS))


def names(text: str) -> list[str]:
    return list(dict.fromkeys(filter(None, map(str.strip, text.split(",")))))


def seed_list(text: str) -> list[int]:
    seeds = names(text)
    if not seeds or not all(seed.isdecimal() and int(seed) < 2**32 for seed in seeds):
        raise UserError(f"seeds must be whole numbers from 0, such as {ALL_SEEDS}, not {text!r}")
    return list(dict.fromkeys(map(int, seeds)))


def own_seeds(text: str | None) -> list[int] | None:
    return None if text is None else seed_list(text)


def with_options(**groups: Callable[..., Any]) -> Callable[[Command], Command]:
    """Give a command each group's parameters as options, and pass it what the group returns.

    A group is called whether or not the command has a parameter of its name.
    """
    options = {name: inspect.signature(group).parameters for name, group in groups.items()}

    def decorate(command: Command) -> Command:
        own = inspect.signature(command).parameters

        @functools.wraps(command)
        def wrapper(**given: Any) -> None:
            for name, group in groups.items():
                value = group(**{option: given.pop(option) for option in options[name]})
                if name in own:
                    given[name] = value
            command(**given)

        flat = [p for p in own.values() if p.name not in groups]
        flat += [p for group in options.values() for p in group.values()]
        wrapper.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
        wrapper.__annotations__ = {p.name: p.annotation for p in flat}
        return wrapper

    return decorate


def _running(text: str, *flags: str) -> Any:
    return Option(*flags, help=text, rich_help_panel="Running")


def execution_options(
    jobs: Annotated[int | None, _running("Runs side by side; by default, one a core.")] = None,
    device: Annotated[str, _running("cpu, cuda or cuda:N.")] = "cpu",
    fresh: Annotated[bool, _running("Ignore stored runs.", "--fresh")] = False,
    tracking: Annotated[bool, _running("Log to MLflow.")] = True,
    scheduler: Annotated[str | None, _running("The address of a dask scheduler to use.")] = None,
) -> Execution:
    return Execution(jobs, device, fresh, tracking, scheduler)


def _splitting(text: str, metavar: str) -> Any:
    return Option(help=text, metavar=metavar, rich_help_panel="Splitting")


def _numbers(text: str | None, kind: type, option: str) -> list[Any] | None:
    try:
        return None if text is None else [kind(name) for name in names(text) or [text]]
    except ValueError:
        raise UserError(f"{option} takes numbers parted by commas, not {text!r}") from None


def split_options(
    split: Annotated[
        str | None, _splitting("How test rows are chosen; see `list`.", "NAME")
    ] = None,
    folds: Annotated[int | None, _splitting("Cross-validate; a fold is a seed.", "N")] = None,
    train_fraction: Annotated[
        str | None, _splitting("Shares of the training rows, such as 0.2,1.", "LIST")
    ] = None,
    support: Annotated[
        str | None, _splitting("Answers seen of each new student, such as 5,10.", "LIST")
    ] = None,
    window: Annotated[int | None, _splitting("The most earlier answers in tracing.", "N")] = None,
    ahead: Annotated[
        str | None, _splitting("Steps ahead that tracing predicts, such as 1,5.", "LIST")
    ] = None,
) -> "list[splits.Split]":
    from benchmark.studies.evaluation import chosen_splits

    fractions = _numbers(train_fraction, float, "--train-fraction")
    supports, horizons = _numbers(support, int, "--support"), _numbers(ahead, int, "--ahead")
    return chosen_splits(split, folds, fractions, supports, window, horizons)


def plugin_options(
    plugin: Annotated[
        list[Path] | None, Option(help="A Python file that registers models.", metavar="FILE")
    ] = None,
) -> None:
    for path in plugin or ():
        from benchmark.models.plugins import load_plugin

        load_plugin(path)


def selection_options(
    seeds: Seeds = ALL_SEEDS,
    models: Models = "",
    datasets: Datasets = "",
    preset: Annotated[str, Option(help="paper, or fast for a quicker look.")] = "paper",
) -> "Selection":
    from benchmark.studies.selection import Selection

    return Selection(seed_list(seeds), names(models), names(datasets), preset)


def destination_options(
    out: Out = LATEST,
    record: Annotated[bool, Option("--record", help="Merge the runs into results/.")] = False,
    recorded: Annotated[bool, Option("--recorded", help="Show the record; train nothing.")] = False,
    overwrite: Overwrite = False,
) -> "Destination":
    from benchmark.cli.publishing import Destination

    return Destination(out, record, recorded, overwrite)
