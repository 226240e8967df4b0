"""Slices, reliability and differences on any metric, against pandas and scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics
from sklearn.calibration import calibration_curve

import benchmark
from benchmark.data.simulated import simulate
from benchmark.scoring.paired import RESAMPLES, bootstrap_counts
from benchmark.scoring.uncertainty import influence, metric_samples

from support.files import save


def calibration(correct, chance, sample_weight=None):
    weight = np.ones(len(chance)) if sample_weight is None else sample_weight
    gaps = pd.Series(np.array(weight * (chance - correct)))
    return gaps.groupby(np.array(chance * 10).astype(int)).sum().abs().sum() / weight.sum()


METRICS = {
    "auc": metrics.roc_auc_score,
    "acc": lambda y, p, **weights: metrics.accuracy_score(y, p >= 0.5, **weights),
    "rmse": metrics.root_mean_squared_error,
    "log_loss": metrics.log_loss,
    "calibration": calibration,
}


@pytest.fixture(scope="module")
def table():
    """In no order, so that a row of the file is no row of the log. Gaps are of every size."""
    log, rng = simulate(150, 120, 5, 60).log, np.random.default_rng(0)
    skills = log.links().astype(str).groupby("question")["skill"].agg(";".join)
    rows = log.frame()[["student", "question", "correct"]].astype({"student": int, "question": str})
    gaps = pd.Series(10 ** rng.uniform(0.5, 5.5, len(rows))).round()
    rows["timestamp"] = 1.7e9 + gaps.groupby(rows["student"]).cumsum()
    rows["skills"] = rows["question"].map(skills)
    rows["Group"] = np.array(["a", "b", "B", ""])[rows["student"] % 4]
    rows.loc[rows.index % 200 == 7, "Group"] = "rare"
    rows.loc[(rows.index % 10 == 5) & (rows["correct"] == 1), "Group"] = "right"
    return rows.sample(frac=1, random_state=0).reset_index(drop=True)


def levels_by_pandas(table, tested):
    rows = table.sort_values(["student", "timestamp"])
    links = rows.assign(skills=rows["skills"].str.split(";")).explode("skills")
    gap = links.groupby(["student", "skills"])["timestamp"].diff().groupby(level=0).min()
    seen = rows["question"][~rows["student"].isin(tested)].value_counts()

    def cut(values, starts, names):
        return pd.cut(values, [*starts, np.inf], right=False, labels=names.split(",")).astype(str)

    times = "under 1 minute,1 to 60 minutes,1 to 24 hours,1 to 7 days,7 days or more"
    return {
        "history": cut(
            rows.groupby("student").cumcount(), [0, 10, 50], "0 to 9,10 to 49,50 to 199"
        ),
        "question_count": cut(rows["question"].map(seen), [10, 100], "10 to 99,100 to 999"),
        "attempt": rows.duplicated(["student", "question"]).map({False: "first", True: "repeat"}),
        "time_since_skill": cut(gap, [0, 60, 3600, 86400, 604800], times).fillna("never met"),
        "Group": rows["Group"].str.lower().replace("", "(blank)"),
    }


def compared(table, **options):
    found = benchmark.compare(table, models=["pfa"], against="history-logistic", **options)
    rows = found.predictions().astype({"student": int})
    return found, rows.set_index(rows["source_row"] - 2)


def test_each_level_has_the_metrics_of_its_own_answers(table):
    found, rows = compared(table, seeds=[0, 1], slices=True, slice_by="group")
    assert list(found.slices)[:7] == [
        "model",
        "slice",
        "level",
        "answers",
        "auc",
        "log_loss",
        "calibration",
    ]
    ours = found.slices.assign(level=found.slices["level"].str.lower())
    ours, checked = ours.set_index(["model", "slice", "level"]), 0
    for name, levels in levels_by_pandas(table, rows["student"]).items():
        for (model, level), own in rows.assign(level=levels).groupby(["model", "level"]):
            row, checked = ours.loc[model, name, level], checked + 1
            assert row["answers"] == len(own) / 2
            if len(own) < 60 or level == "right":
                assert row["note"] == ("one outcome" if level == "right" else "too few answers")
                assert row[["auc", "log_loss", "calibration", "difference"]].isna().all()
                continue
            for metric in ("auc", "log_loss", "calibration"):
                each = [METRICS[metric](x.correct, x.prediction) for _, x in own.groupby("seed")]
                assert row[metric] == pytest.approx(np.mean(each), abs=2e-4)
    assert checked == len(ours)
    assert "too few answers" in found.markdown()
    assert "one outcome" in found.markdown()


@pytest.mark.parametrize("metric", ["auc", "log_loss"])
def test_intervals_are_those_of_a_bootstrap_of_students(table, metric):
    table = table.assign(half=table.index % 2)
    found, rows = compared(table, seeds=[0], metric=metric, slice_by="half")
    ours, theirs = (rows[rows["model"] == model] for model in ("pfa", "history-logistic"))
    number = ours["student"].astype(str).map(found.results[0].spec.log.student_ids.index)

    def gap(weights):
        mine, rival = (
            METRICS[metric](x["correct"], x["prediction"], sample_weight=weights)
            for x in (ours, theirs)
        )
        return mine - rival

    samples = np.array([gap(counts[number]) for counts in bootstrap_counts(150).T])
    whole, error = found.differences.iloc[0], samples[1:].std(ddof=1)
    assert (whole["metric"], whole["difference"]) == (metric, pytest.approx(samples[0], abs=1e-5))
    half = stats.t.ppf(0.975, RESAMPLES) * error
    assert whole["high"] - whole["difference"] == pytest.approx(half, rel=1e-2)
    assert whole["p"] == pytest.approx(2 * stats.t.sf(abs(samples[0]) / error, RESAMPLES), rel=0.1)

    level, inside = found.slices.iloc[0], ours.index % 2 == 0
    students = ours["student"].unique()
    left_out = np.array([gap(inside * (ours["student"] != student)) for student in students])
    jackknife = np.sqrt((len(students) - 1) * left_out.var())
    assert level["difference"] == pytest.approx(gap(inside), abs=1e-5)
    half = stats.t.ppf(1 - 0.025 / 2, len(students) - 1) * jackknife
    assert level["high"] - level["difference"] == pytest.approx(half, rel=0.04)


@pytest.mark.parametrize("metric", METRICS)
def test_resamples_and_influence_are_those_of_weighted_answers(metric):
    rng = np.random.default_rng(0)
    chance = rng.uniform(0.01, 0.99, 300).round(2) + 0.001
    correct, unit = 1.0 * (rng.random(300) < chance), rng.integers(40, size=300)

    def weighted(weights):
        return METRICS[metric](correct, chance, sample_weight=weights)

    expected = [weighted(counts[unit]) for counts in bootstrap_counts(40).T[:6]]
    assert metric_samples(metric, correct, chance, unit, 40)[:6] == pytest.approx(expected)
    slopes = [(weighted(1 + step) - weighted(1 - step)) / 2e-3 for step in 1e-3 * np.eye(8, 300)]
    assert influence(metric, correct, chance)[:8] == pytest.approx(slopes, abs=1e-8)


def test_the_reliability_diagram_is_scikit_learns(table):
    found, rows = compared(table, seeds=[0, 1])
    for model, own in rows.groupby("model"):
        observed, predicted = calibration_curve(own["correct"], own["prediction"], n_bins=10)
        bins = found.reliability[found.reliability["model"] == model]
        assert bins["answers"].sum() == len(own) / 2
        assert bins["observed"].tolist() == pytest.approx(observed, abs=1e-5)
        assert bins["predicted"].tolist() == pytest.approx(predicted, abs=1e-5)


def test_measurements_go_in_quarters_and_the_numbers_of_groups_stay(table):
    table = table.assign(school=table["student"] % 25, age=(table["student"] / 10).astype(str))
    table["age"] = table["age"].str.replace(".", ",")
    found, _ = compared(benchmark.load(table), seeds=[0], slice_by=["school", "age"])
    levels = found.slices[found.slices["model"] == "pfa"].groupby("slice")["level"].agg(list)
    assert levels["age"] == ["0 to 3.7", "3.8 to 7.4", "7.5 to 11.2", "11.3 to 14.9"]
    assert levels["school"] == sorted(levels["school"], key=int)
    few = found.slices.query("model == 'pfa' and slice == 'school'")
    assert set(few["note"]) == {"too few for an interval"}
    assert few["low"].isna().all()


def test_a_gradebook_is_sliced_by_its_students_columns(table, cli):
    book = table.pivot_table("correct", "student", "question", "first").iloc[:, :30]
    save(book.assign(year=np.array(["Y7", "Y8"])[book.index % 2]).to_csv(), "book.csv")
    command = "compare book.csv --ignore year --models rasch --seeds 0 --no-tracking --out out"
    said = cli(f"{command} --slices --slice-by year --predictions p.csv").err
    assert "no slice by first attempt or repeat: the answers have no order" in said
    rows = pd.read_csv("p.csv").query("model == 'rasch' and student % 2 == 1")
    ours = pd.read_csv("out/slices.csv").query("model == 'rasch' and level == 'Y8'").iloc[0]
    assert ours["answers"] == len(rows)
    assert ours["auc"] == pytest.approx(METRICS["auc"](rows.correct, rows.prediction), abs=1e-4)
    assert "unknown column 'age'" in cli(f"{command} --slice-by age", code=2).err
    assert "read as a question" in cli(f"{command} --slice-by {book.columns[0]}", code=2).err
    assert "unknown metric" in cli(f"{command} --metric f1", code=2).err
