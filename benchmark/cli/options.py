"""Options that several commands share, each declared once."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from benchmark.data.catalog import SEEDS
from benchmark.files import LATEST
from benchmark.messages import UserError
from benchmark.runs.options import Execution

if TYPE_CHECKING:
    from benchmark.reports.product import Selection
    from benchmark.reports.publish import Destination

Command = Callable[..., None]

Seeds = Annotated[str, Option(help="Seeds, such as 0,1.", metavar="LIST")]
Models = Annotated[str, Option(help="Only these models, such as irt,gcdm.", metavar="LIST")]
Datasets = Annotated[str, Option(help="Only these data sets.", metavar="LIST")]
Out = Annotated[Path, Option(help="The folder to write to.", metavar="DIR")]
Split = Annotated[str | None, Option(help="How test rows are chosen; see `list`.")]
Preset = Annotated[str | None, Option(help="paper or tuned.")]
Changes = Annotated[list[str] | None, Option("--set", help="A setting.", metavar="KEY=VALUE")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
ALL_SEEDS = ",".join(map(str, SEEDS))


def names(text: str) -> list[str]:
    return list(dict.fromkeys(filter(None, map(str.strip, text.split(",")))))


def seed_list(text: str) -> list[int]:
    seeds = names(text)
    if not seeds or not all(seed.isdecimal() and int(seed) < 2**32 for seed in seeds):
        raise UserError(f"seeds must be whole numbers from 0, such as {ALL_SEEDS}, not {text!r}")
    return list(dict.fromkeys(map(int, seeds)))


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


def plugin_options(
    plugin: Annotated[
        list[Path] | None, Option(help="A Python file that registers models.", metavar="FILE")
    ] = None,
) -> None:
    for path in plugin or ():
        from benchmark.plugins import load_plugin

        load_plugin(path)


def selection_options(
    seeds: Seeds = ALL_SEEDS, models: Models = "", datasets: Datasets = ""
) -> "Selection":
    from benchmark.reports.product import Selection

    return Selection(seed_list(seeds), names(models), names(datasets))


def destination_options(
    out: Out = LATEST,
    record: Annotated[bool, Option("--record", help="Merge the runs into results/.")] = False,
    recorded: Annotated[bool, Option("--recorded", help="Show the record; train nothing.")] = False,
) -> "Destination":
    from benchmark.reports.publish import Destination

    return Destination(out, record, recorded)
