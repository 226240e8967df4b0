import pandas as pd

from benchmark.reports.layout import METRICS, leaderboard


def runs(**columns):
    cell = {"dataset": "d", "split": "random", "preset": "tuned", "trials": 0, "error": ""}
    scores = {"model": ["irt", "irt", "mirt", "mirt"], "auc": [0.6, 0.62, 0.7, 0.74]}
    return pd.DataFrame(dict.fromkeys(METRICS, 0.5) | cell | scores | columns)


def test_a_leaderboard_has_the_best_first_and_a_failed_model_last():
    assert [row[:2] for row in leaderboard(runs(), 2).rows] == [
        ["MIRT", "0.7200 ± 0.0283"],
        ["IRT", "0.6100 ± 0.0141"],
    ]
    failed = leaderboard(runs(error=["", "", "", "died"]), 2)
    assert failed.rows[1][:2] == ["MIRT", "failed (1 of 2 seeds)"]


def test_where_a_preset_was_tuned_is_shown_only_if_some_run_says():
    for silent in (runs(), runs(tuned_on=""), runs(tuned_on=float("nan"))):
        assert leaderboard(silent, 2).headers[-1] == "Trials"
    table = leaderboard(runs(tuned_on=["assist0910", "assist0910", None, None]), 2)
    assert table.headers[-2:] == ["Trials", "Tuned on"]
    assert [row[-1] for row in table.rows] == ["-", "ASSIST0910"]
