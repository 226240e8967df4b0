"""Everything that the record holds, and how new numbers enter it."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from benchmark import files, folders
from benchmark.messages import UserError, note
from benchmark.reports import (
    audit_page,
    data_table,
    figures_page,
    paper_table,
    settings_table,
    standard_page,
    standing,
)
from benchmark.reports.quotes import requoted
from benchmark.reports.report import Report, draw, render
from benchmark.studies import papers
from benchmark.studies.audit.study import AUDIT
from benchmark.studies.data_counts import DATA_COUNTS
from benchmark.studies.figures import FIGURES
from benchmark.studies.record import Record
from benchmark.studies.selection import Selection
from benchmark.studies.standard import STANDARD


def _of_table(table: papers.PaperTable) -> Report:
    return Report(table, partial(paper_table.render, table))


PAPERS = [
    Report(DATA_COUNTS, data_table.render),
    _of_table(papers.TABLE2),
    _of_table(papers.TABLE3),
    Report(FIGURES, figures_page.render, figures_page.draw, figures_page.FILES),
    Report(papers.GCKT_TABLE1, settings_table.render),
    _of_table(papers.GCKT_TABLE2),
]
"""What `reproduce` makes."""
REPORTS = {
    report.study.name: report
    for report in (
        *PAPERS,
        Report(
            AUDIT, audit_page.render, audit_page.draw, ["audit.png", "claims.csv", "verdicts.csv"]
        ),
        Report(STANDARD, standard_page.render),
    )
}
STANDING = Report(STANDARD, standing.render, further=[standing.DIFFERENCES])
"""What `standard` makes when it trains only some models, and not for the record."""


def recorded_texts(record: Record) -> dict[str, str]:
    """Every table for which the record has numbers, as it ought to stand in `results/`."""
    texts: dict[str, str] = {}
    for reports in (*([report] for report in REPORTS.values()), PAPERS):
        with suppress(UserError):
            texts |= render(reports, record, Selection())
    return texts


def update_record(latest: Record, reports: Sequence[Report] = ()) -> None:
    """Merge run by run, and render again everything that the record can show."""
    with folders.held(files.RECORD):
        record = Record(files.RECORD)
        for name in latest.new:
            record.merge(name, latest[name])
        made = {**recorded_texts(record), **draw(reports, record, Selection())}
        folders.replace_together(files.RECORD, {**record.new, **made})
        for page, text in requoted(record, files.RECORD).items():
            files.write(page, text)
    note(f"Recorded in {files.RECORD}")
