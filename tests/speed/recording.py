"""Records what the scripts in this folder measure, and quotes it."""

import pandas as pd

from benchmark import files
from benchmark.models import registry
from benchmark.reports.layout import by_model, data_title, title
from benchmark.reports.quotes import requoted
from benchmark.reports.table import Table, number
from benchmark.studies.record import Record


def record_rows(name, rows):
    """Merge rows into one of the record's files, and refresh the pages that quote it."""
    record = Record(files.RECORD)
    record.merge(name, rows)
    files.write(files.RECORD / name, record.new[name])
    for page, text in requoted(record, files.RECORD, lookup).items():
        files.write(page, text)


def lookup(record, key):
    match key.split():
        case ["table", name] if name in TABLES:
            return f"\n\n{TABLES[name](record).markdown()}\n"
        case ["ratio", model, dataset]:
            ratios = record["speed.csv"].set_index(["model", "dataset"])["ratio"]
            return number(ratios[model, dataset], 1)
    return None


def _in_registry_order(rows):
    return rows.sort_values(
        "model", key=lambda m: m.map(list(registry.MODELS).index), kind="stable"
    )


def speed_table(record):
    variants = record["numbers/speed-variants.csv"].set_index(["model", "dataset"])["ratio"]
    rows = _in_registry_order(record["speed.csv"]).join(
        variants.rename("ratio_too"), ["model", "dataset"]
    )
    return Table.of(
        {
            "Model": title(row.model),
            "Data": data_title(row.dataset),
            "Against": row.peer,
            "Ours, s": f"{row.ours_seconds:.3g}",
            "Theirs, s": f"{row.peer_seconds:.3g}",
            "Ratio": f"{row.ratio:.1f}",
            "With ready batches": "-" if pd.isna(row.ratio_too) else f"{row.ratio_too:.1f}",
        }
        for row in rows.itertuples()
    )


def scale_table(record):
    def columns(row):
        timing, memory = f"{row.dataset}: set-up + epoch, s", f"{row.dataset}: peak, GB"
        if not pd.isna(row.refused):
            return {timing: "refused", memory: "-"}
        epoch = number(row.epoch_seconds, 2 if row.epoch_seconds < 1 else 1)
        epoch = f"about {epoch}" if row.share_timed < 0.9 else epoch
        return {timing: f"{row.setup_seconds:.1f} + {epoch}", memory: f"{row.peak_gb:.1f}"}

    smallest_first = record["scale.csv"].sort_values("dataset", key=lambda size: size.str.len())
    return by_model(_in_registry_order(smallest_first), columns)


def features_table(record):
    return Table.of(
        {"Work": feature}
        | {
            f"{row['size'].capitalize()}: {way}": "-" if pd.isna(row[way]) else number(row[way], 1)
            for _, row in rows.iterrows()
            for way in ("command", "call")
        }
        for feature, rows in record["features.csv"].groupby("feature", sort=False)
    )


def serving_table(record):
    return Table.of(
        {
            "Model": title(row.model),
            "Observe + predict after 100 answers, ms": f"{row.ms_after_100:.2f}",
            "After 10,000": f"{row.ms_after_10000:.2f}",
            "Answers observed a second": f"{round(row.observed_a_second, -4):,}",
            "Predictions a second": f"{round(row.predicted_a_second, -3):,}",
        }
        for row in _in_registry_order(record["serving.csv"]).itertuples()
    )


def calibration_table(record):
    return Table.of(
        {
            "Generator": row.generator,
            "Students": f"{row.students:,}",
            "Coverage": f"{row.coverage:.0%}",
            "The class's": f"{row.coverage_class:.0%}",
            "Cells flagged": f"{row.flagged:.1%}",
            "Flags true": f"{row.true:.0%}",
            "One ability: coverage": f"{row.coverage_one_ability:.0%}",
            "One ability: flagged": f"{row.flagged_one_ability:.1%}",
        }
        for row in record["calibration.csv"].itertuples()
    )


def held_out_table(record):
    rows = record["numbers/held-out.csv"].groupby(["dataset", "split"], sort=False)
    return Table.of(
        {"Data": f"{data_title(dataset)}, {split}"}
        | {
            row.evidence.capitalize(): f"{row.predicted:.2f} / {row.got:.2f} ({row.answers:,})"
            for row in own.itertuples()
        }
        for (dataset, split), own in rows
    )


def sense_table(record):
    return Table.of(
        {
            "Model": title(row.model),
            "Higher after wrong than after right": f"{row.wrong_above_right} of {row.skills}",
            "No lower after ten wrong": f"{row.risen_after_ten_wrong} of {row.skills}",
            "First answers, predicted / got": f"{row.first_predicted:.2f} / {row.first_got:.2f}",
        }
        for row in _in_registry_order(record["numbers/tutor.csv"]).itertuples()
    )


def growth_table(record):
    return Table.of(
        {
            "Model": title(row.model),
            "A new fit, s": number(row.fit_seconds, 1),
            "Update, s": number(row.update_seconds, 1),
            "A new fit's AUC": number(row.fit_auc, 4),
            "The update's": number(row.update_auc, 4),
        }
        for row in _in_registry_order(record["numbers/tutor.csv"].dropna()).itertuples()
    )


TABLES = {
    "sense": sense_table,
    "growth": growth_table,
    "held-out": held_out_table,
    "speed": speed_table,
    "scale": scale_table,
    "features": features_table,
    "serving": serving_table,
    "calibration": calibration_table,
}
