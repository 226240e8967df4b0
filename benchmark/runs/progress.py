"""Progress on standard error: a bar with the time left on a terminal, plain lines in a log."""

import sys
import time
from datetime import timedelta
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, TextColumn, TimeElapsedColumn
from rich.progress import Progress as Bar

from benchmark.messages import note


class Progress:
    def __init__(self, total: int) -> None:
        self.total, self.done, self.start = total, 0, time.monotonic()
        columns = BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
        self.bar = Bar(
            *columns,
            TextColumn("{task.description}"),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
            disable=not sys.stderr.isatty(),
        )
        self.task = self.bar.add_task("training", total=total)

    def __enter__(self) -> Self:
        if not self.bar.disable:
            self.bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if not self.bar.disable:
            self.bar.stop()

    def advance(self, text: str) -> None:
        self.done += 1
        seconds = (time.monotonic() - self.start) * (self.total - self.done) / self.done
        left = f"about {timedelta(seconds=round(seconds))} left"
        self.bar.update(self.task, advance=1, description=left)
        line = f"[{self.done}/{self.total}] {text}"
        note(f"{line}; {left}" if self.bar.disable and self.done < self.total else line)
