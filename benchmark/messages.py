"""Errors and notes for the user. Notes go to standard error; only results go to standard output."""

import sys
import time
from collections.abc import Collection, Iterable, Sequence
from contextvars import ContextVar

ARGUMENTS: ContextVar[Sequence[str] | None] = ContextVar("arguments", default=None)
"""Those of the command line that is running."""
last_note = 0.0
"""When standard error last had a line, by `time.monotonic`."""


class UserError(ValueError):
    """Something that the user can put right. The command prints it and exits with code 2."""


def choose(name: str, valid: Collection[str], what: str) -> str:
    if name not in valid:
        raise UserError(f"unknown {what} {name!r}; choose from: {', '.join(valid)}")
    return name


def listed(names: Iterable[str], most: int = 12) -> str:
    names = list(names)
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def printable(text: str) -> str:
    """`text` with control characters spelled out, so that it cannot steer a terminal."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def note(text: str) -> None:
    global last_note
    last_note = time.monotonic()
    print(printable(text), file=sys.stderr, flush=True)
