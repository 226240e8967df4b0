"""The part of `check` that needs no data: pages against the record."""

from collections.abc import Iterator
from pathlib import Path

from benchmark.files import RECORD
from benchmark.reports.contents import recorded_texts
from benchmark.reports.quotes import requoted
from benchmark.studies.record import Record


def stale_pages(record: Record, folder: Path) -> Iterator[str]:
    pages = {folder / name: text for name, text in recorded_texts(record).items()}
    if folder.resolve() != RECORD.resolve():  # another record need not hold every table
        pages = {path: text for path, text in pages.items() if path.exists()}
    for path, text in (pages | requoted(record, folder)).items():
        if not path.exists() or path.read_text("utf-8") != text:
            yield f"{path} differs from what the record gives"
