"""The options that say how to read a file, and `inspect`, which shows what they give."""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from benchmark.cli import options
from benchmark.data.readers.options import Reading
from benchmark.messages import UserError
from benchmark.outputs import Output
from benchmark.progress import working


def _reading(text: str, metavar: str) -> Any:
    return Option(help=text, metavar=metavar, rich_help_panel="Reading a file")


def _pairs(texts: list[str] | None, option: str) -> dict[str, str]:
    if bad := [text for text in texts or () if "=" not in text]:
        raise UserError(f"{option} takes NAME=VALUE, not {bad[0]!r}")
    return {
        name.strip(): value.strip() for name, _, value in (t.partition("=") for t in texts or ())
    }


def reading_options(
    format: Annotated[str | None, _reading("If the header does not show it.", "NAME")] = None,
    column: Annotated[list[str] | None, _reading("The column behind a role.", "ROLE=A+B")] = None,
    keep: Annotated[
        list[str] | None, _reading("Only rows with these values.", "COLUMN=V1,V2")
    ] = None,
    ignore: Annotated[list[str] | None, _reading("A column to pass over.", "COLUMN")] = None,
    skills: Annotated[
        list[Path] | None, _reading("A Q-matrix, or one for each file.", "FILE")
    ] = None,
    key: Annotated[list[Path] | None, _reading("Each question's right option.", "FILE")] = None,
    missing: Annotated[str, _reading("Values that mean no answer, such as 9,-1.", "LIST")] = "",
    blank: Annotated[
        str | None, _reading("What an empty cell is: unanswered, or wrong.", "WORD")
    ] = None,
    skill_separator: Annotated[str | None, _reading("What parts skills in a cell.", "TEXT")] = None,
    pass_mark: Annotated[
        float | None, _reading("The lowest right score, or share of the marks.", "SCORE")
    ] = None,
    date_format: Annotated[str | None, _reading("Such as %d/%m/%Y.", "FORMAT")] = None,
    encoding: Annotated[str, _reading("Of a text file.", "NAME")] = "utf-8",
    sheet: Annotated[str | None, _reading("Of a workbook.", "NAME")] = None,
) -> Reading:
    given = Reading(
        format=format,
        columns=_pairs(column, "--column"),
        keep={name: options.names(text) or [""] for name, text in _pairs(keep, "--keep").items()},
        ignore=tuple(ignore or ()),
        skills=skills,
        key=key,
        missing=tuple(options.names(missing)),
        blank=blank,  # type: ignore[arg-type]
        skill_separator=skill_separator,
        pass_mark=pass_mark,
        date_format=date_format,
        encoding=encoding,
        sheet=sheet,
    )
    return Reading.of({k: v for k, v in vars(given).items() if v != getattr(Reading(), k)})


@options.with_options(reading=reading_options)
def inspect(
    data: options.Several,
    reading: Reading,
    as_json: options.Json = False,
    export: Annotated[
        Path | None, Option(help="Write the cleaned log and its split as CSV.", metavar="FILE")
    ] = None,
    split: options.Split = None,
    as_is: options.AsIs = False,
    overwrite: options.Overwrite = False,
) -> None:
    """Counts, the columns used, rows left out and why, and leaks."""
    import numpy as np

    from benchmark.csv_files import csv_text
    from benchmark.data import defaults, inspection, loading, splits
    from benchmark.data.parts import SUPPORT, TRAIN
    from benchmark.data.readers.exported import export_frame
    from edugraph_core.protocol import UnsuitableError

    if export:
        Output(export.parent, overwrite).check([export.name], [data, reading.files])
    log = loading.load_data(data, reading)
    facts = inspection.inspect_log(log)
    print(json.dumps(facts) if as_json else inspection.describe(facts))
    if export:
        clean = (
            log if as_is else defaults.sealed(log, "tracing" if split == "student" else "diagnosis")
        )
        try:
            chosen = defaults.honest_split(clean, "diagnosis", splits.Split(split or ""))
            part = chosen.parts(clean, 0, fixed_test=True)
        except UnsuitableError as error:
            raise UserError(str(error)) from error
        loading.announce(clean, f", as exported to {export}")
        with working(f"writing {export}"):
            rows = export_frame(clean, np.where(part == SUPPORT, TRAIN, part))
            Output(export.parent, overwrite).write({export.name: csv_text(rows)})
