import pandas as pd
import pytest

from benchmark.reports.claims import claims_frame, claims_table
from benchmark.studies.audit.claims import CLAIMS
from benchmark.studies.audit.verdicts import judged_contrasts, overall
from benchmark.studies.record import AUDIT_RUNS, Record

DATA = "assist0910", "assist2017"
WORDS = {"+": "holds", "-": "does not hold", "?": "inconclusive"}


@pytest.mark.parametrize(
    ("found", "most", "verdict"),
    [
        ("+++", False, "holds"),
        ("++-", False, "partly holds"),
        ("+??", False, "partly holds"),
        ("-??", False, "does not hold"),
        ("???", False, "inconclusive"),
        ("++-", True, "holds"),
        ("++--", True, "partly holds"),
    ],
)
def test_a_mixed_result_partly_holds(found, most, verdict):
    assert overall(pd.Series([WORDS[sign] for sign in found]), most) == verdict


def judged(claim, differences, areas, metric="auc"):
    cell = {"split": "random", "protocol": "paper", "preset": "paper", "seed": 0, "model": "gcdm"}
    errors = {"bootstrap_error": 1e-4, "seed_error": 0, "seeds": 5}
    contrasts = pd.DataFrame(
        cell
        | errors
        | {"claim": claim, "metric": metric, "rival": rival, "dataset": name, "difference": x}
        for rival, pair in differences.items()
        for name, x in zip(DATA, pair, strict=True)
    )
    record = Record()
    runs = [
        cell | {"model": model, "dataset": name, "auc": x}
        for model, pair in areas.items()
        for name, x in zip(DATA, pair, strict=True)
    ]
    record.merge(AUDIT_RUNS, pd.DataFrame(runs))
    return claims_frame(judged_contrasts(contrasts), record)


def test_exceptions_are_named_and_a_stronger_baseline_is_given_as_the_cause():
    areas = {"gcdm": (0.770, 0.713), "irt": (0.744, 0.717), "rcd": (0.771, 0.714)}
    wins = (0.05, 0.03)
    differences = {"irt": (0.026, -0.004), "mirt": wins, "dina": wins, "rcd": (-0.001, -0.001)}
    claims = judged("GCDM beats the diagnosis baselines", differences, areas)
    (row,) = claims.itertuples()
    assert (row.source, row.verdict) == ("GCDM 5.3.2, Table 2", "partly holds")
    assert row.detail == (
        "beats MIRT and DINA, and on ASSIST0910 IRT; does not beat RCD, nor on ASSIST2017 IRT"
    )
    assert row.note.endswith("IRT and RCD stronger than the paper does, by up to 0.049 AUC")
    assert (len(claims_table(claims, ours=False).rows), claims_table(claims, ours=True).rows) == (
        1,
        [],
    )


def test_a_rival_is_not_blamed_where_the_model_itself_falls_short():
    areas = {"gcdm": (0.74, 0.70), "irt": (0.744, 0.717)}
    claims = judged("GCDM beats the diagnosis baselines", {"irt": (-0.004, -0.017)}, areas)
    assert claims[["verdict", "note"]].to_numpy().tolist() == [["does not hold", ""]]


@pytest.mark.parametrize(
    ("gap", "verdict"), [(0.1, "holds"), (-0.008, "holds"), (-0.02, "does not hold")]
)
def test_a_published_number_is_reached_within_a_hundredth(gap, verdict):
    claims = judged(CLAIMS[0].text, {"gcdm": (gap, gap)}, {"gcdm": (0, 0)}, "published_auc")
    assert claims[["about", "verdict"]].to_numpy().tolist() == [["number", verdict]]
