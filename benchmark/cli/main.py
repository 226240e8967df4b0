"""The command table, and how a command ends."""

import io
import sys
from collections.abc import Sequence

from typer import Typer

from benchmark.cli import kept_model, one_model, own_data, papers, reading
from benchmark.messages import ARGUMENTS, UserError, note

app = Typer(
    help="A benchmark and toolkit for student models.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for name, about in papers.COMMANDS.items():
    app.command(name, help=about, rich_help_panel="The papers")(papers.command(name))
app.command(rich_help_panel="The papers")(papers.check)
app.command("list", rich_help_panel="Models")(one_model.list_models)
for command in (one_model.run, one_model.tune, one_model.contract):
    app.command(rich_help_panel="Models")(command)
for command in (reading.inspect, own_data.compare, own_data.diagnose):
    app.command(rich_help_panel="Your own data")(command)
for command in (kept_model.fit, kept_model.predict, kept_model.trajectory):
    app.command(rich_help_panel="A model to keep")(command)


def main(arguments: Sequence[str] | None = None) -> None:
    """Exits with 0, with 1 if a run or a check failed, with 2 for bad input, or 130 on Ctrl-C."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # as standard error does
        sys.stdout.reconfigure(errors="backslashreplace")
    started = ARGUMENTS.set(sys.argv[1:] if arguments is None else arguments)
    try:
        app(arguments, prog_name="edugraph-bench")
    except UserError as error:
        note(f"error: {error}")
        sys.exit(2)
    except OSError as error:
        note(f"error: {error}")
        sys.exit(1)
    finally:
        ARGUMENTS.reset(started)
