"""The tables of what `nox -s speed`, `scale`, `latency` and `calibration` recorded."""

import pandas as pd

from benchmark.data.catalog import DATASETS
from benchmark.models import registry
from benchmark.reports.ranked_table import title
from benchmark.reports.table import Table
from benchmark.studies.record import Record


def _in_registry_order(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.sort_values(
        "model", key=lambda m: m.map(list(registry.MODELS).index), kind="stable"
    )


def speed_table(record: Record) -> Table:
    helped = record["numbers/speed-variants.csv"].set_index(["model", "dataset"])["ratio"]
    rows = _in_registry_order(record["speed.csv"]).join(
        helped.rename("ratio_too"), ["model", "dataset"]
    )
    return Table.of(
        {
            "Model": title(row.model),
            "Data": DATASETS[row.dataset].title if row.dataset in DATASETS else row.dataset,
            "Against": row.peer,
            "Ours, s": f"{row.ours_seconds:.3g}",
            "Theirs, s": f"{row.peer_seconds:.3g}",
            "Ratio": f"{row.ratio:.1f}",
            "Ratio, helped": "-" if pd.isna(row.ratio_too) else f"{row.ratio_too:.1f}",
        }
        for row in rows.itertuples()
    )


def scale_table(record: Record) -> Table:
    rows: dict[str, dict[str, str]] = {}
    smallest_first = record["scale.csv"].sort_values("dataset", key=lambda size: size.str.len())
    for row in _in_registry_order(smallest_first).itertuples():
        cells = rows.setdefault(row.model, {"Model": title(row.model)})
        refused, scaled = not pd.isna(row.refused), "about " * (row.share_timed < 0.9)
        seconds = (
            f"{row.setup_seconds:.1f} + {scaled}{row.epoch_seconds:.{1 + (row.epoch_seconds < 1)}f}"
        )
        cells[f"{row.dataset}: set-up + epoch, s"] = "refused" if refused else seconds
        cells[f"{row.dataset}: peak, GB"] = "-" if refused else f"{row.peak_gb:.1f}"
    return Table.of(rows.values())


def serving_table(record: Record) -> Table:
    return Table.of(
        {
            "Model": title(row.model),
            "Observe + predict, ms": f"{row.ms_alone:.1f}",
            "Among 10,000 students": f"{row.ms_among_10000:.1f}",
            "Answers observed a second": f"{round(row.observed_a_second, -4):,}",
            "Predictions a second": f"{round(row.predicted_a_second, -3):,}",
        }
        for row in _in_registry_order(record["serving.csv"]).itertuples()
    )


def calibration_table(record: Record) -> Table:
    return Table.of(
        {
            "Generator": row.generator,
            "Students": f"{row.students:,}",
            "Coverage": f"{row.coverage:.0%}",
            "Cells flagged": f"{row.flagged:.1%}",
            "Flags true": f"{row.true:.0%}",
            "One ability: coverage": f"{row.coverage_one_ability:.0%}",
            "One ability: flagged": f"{row.flagged_one_ability:.1%}",
        }
        for row in record["calibration.csv"].itertuples()
    )
