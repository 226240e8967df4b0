"""A report: the files that show one study's part of the record."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from benchmark.files import Files
from benchmark.studies.record import Record
from benchmark.studies.selection import Selection
from benchmark.studies.study import Study

README = """\
# Results

Every table and figure here is made from the CSV files beside it, by `nox -s reproduce`.

"""


@dataclass(frozen=True)
class Report:
    study: Study
    render: Callable[[Record, Selection], dict[str, str]]
    """Its tables, from the record alone."""
    draw: Callable[[Record, Selection], Files] = lambda *_: {}
    further: Sequence[str] = ()
    """What it writes beside its Markdown, LaTeX and CSV."""

    def files(self) -> list[str]:
        own = (f"{self.study.name}.{suffix}" for suffix in ("md", "tex", "csv"))
        return [*own, *self.further, *self.study.numbers]


def render(reports: Sequence[Report], record: Record, selection: Selection) -> dict[str, str]:
    """The reports' text files and, for several reports, a README that shows them all."""
    texts = {k: v for report in reports for k, v in report.render(record, selection).items()}
    if len(reports) > 1:
        texts["README.md"] = README + "\n".join(texts[f"{r.study.name}.md"] for r in reports)
    return texts


def draw(reports: Sequence[Report], record: Record, selection: Selection) -> Files:
    return {k: v for report in reports for k, v in report.draw(record, selection).items()}
