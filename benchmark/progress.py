"""Signs of life on standard error, at a terminal and in a log."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from datetime import timedelta

from benchmark import messages

FIRST_SECONDS = 3
EVERY_SECONDS = 5

_stages: list[str] = []


@contextmanager
def working(stage: str) -> Iterator[None]:
    """Name the innermost stage whenever nothing has been said for some seconds."""
    start, done = time.monotonic(), threading.Event()

    def speak() -> None:
        wait: float = FIRST_SECONDS
        while not done.wait(0.25):
            now = time.monotonic()
            if _stages and now - max(start, messages.last_note) >= wait:
                messages.note(f"{_stages[-1]} ... {now - start:.0f} s")
                wait = EVERY_SECONDS

    if not _stages:
        threading.Thread(target=speak, daemon=True).start()
    _stages.append(stage)
    try:
        yield
    finally:
        done.set()
        _stages.remove(stage)


class Progress:
    """Runs that end one by one: a bar with the time left at a terminal, plain lines in a log."""

    def __init__(self, total: int) -> None:
        from rich.console import Console
        from rich.progress import BarColumn, MofNCompleteColumn, TextColumn, TimeElapsedColumn
        from rich.progress import Progress as Bar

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

    @contextmanager
    def shown(self) -> Iterator["Progress"]:
        with working("training") if self.bar.disable else nullcontext():
            if not self.bar.disable:
                self.bar.start()
            try:
                yield self
            finally:
                if not self.bar.disable:
                    self.bar.stop()

    def advance(self, text: str) -> None:
        self.done += 1
        seconds = (time.monotonic() - self.start) * (self.total - self.done) / self.done
        left = f"about {timedelta(seconds=round(seconds))} left"
        self.bar.update(self.task, advance=1, description=left)
        line = f"[{self.done}/{self.total}] {text}"
        messages.note(f"{line}; {left}" if self.bar.disable and self.done < self.total else line)
