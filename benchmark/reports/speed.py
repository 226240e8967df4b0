"""The tables of what `nox -s speed` and `nox -s scale` recorded."""

import pandas as pd

from benchmark import registry
from benchmark.data.catalog import DATASETS
from benchmark.reports.leaderboard import title
from benchmark.reports.record import Record
from benchmark.reports.table import Table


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
            "Data": DATASETS[row.dataset].title,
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
        seconds = f"{row.setup_seconds:.1f} + {scaled}{row.epoch_seconds:.1f}"
        cells[f"{row.dataset}: set-up + epoch, s"] = "refused" if refused else seconds
        cells[f"{row.dataset}: peak, GB"] = "-" if refused else f"{row.peak_gb:.1f}"
    return Table.of(rows.values())
