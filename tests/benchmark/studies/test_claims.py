import pandas as pd
import pytest

from benchmark.reports.claims import counts, listed
from benchmark.reports.table import markdown
from benchmark.studies.audit.claims import CLAIMS
from benchmark.studies.audit.verdicts import judged_claims, judged_contrasts, overall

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


def judged(claim, differences, metric="auc", protocol="paper"):
    cell = {"claim": claim, "metric": metric, "split": "random", "protocol": protocol}
    errors = {"bootstrap_error": 1e-4, "seed_error": 0, "seeds": 5}
    return judged_contrasts(
        pd.DataFrame(
            cell | errors | {"model": "gcdm", "rival": rival, "dataset": name, "difference": x}
            for rival, pair in differences.items()
            for name, x in zip(DATA, pair, strict=True)
        )
    )


def test_a_claim_has_one_word_for_each_protocol_and_a_row_for_each_comparison():
    text = "GCDM beats the diagnosis baselines"
    paper = judged(text, {"irt": (0.026, -0.004), "mirt": (0.05, 0.03)})
    comparisons = pd.concat([paper, judged(text, {"rcd": (-0.01, -0.02)}, protocol="fair")])
    claims = judged_claims(comparisons)
    assert claims[["verdict", "held", "failed", "inconclusive"]].to_numpy().tolist() == [
        ["partly holds", 3, 1, 0],
        ["does not hold", 0, 2, 0],
    ]
    assert counts(claims).rows == [("yes", 0, 0), ("partly", 1, 0), ("no", 0, 1), ("unclear", 0, 0)]
    parts = listed(claims, comparisons)
    assert "- Paper's protocol: **partly**\n- Fair protocol: **no**\n" in markdown(parts)
    assert [(row[3], row[4][:7], row[-1]) for row in parts[-1].rows] == [
        ("IRT", "+0.0260", "yes"),
        ("IRT", "-0.0040", "no"),
        ("MIRT", "+0.0500", "yes"),
        ("MIRT", "+0.0300", "yes"),
        ("RCD", "-0.0100", "no"),
        ("RCD", "-0.0200", "no"),
    ]


@pytest.mark.parametrize(
    ("gap", "verdict"), [(0.1, "holds"), (-0.008, "holds"), (-0.02, "does not hold")]
)
def test_a_published_number_is_reached_within_a_hundredth(gap, verdict):
    claims = judged_claims(judged(CLAIMS[0].text, {"gcdm": (gap, gap)}, "published_auc"))
    assert claims[["about", "verdict"]].to_numpy().tolist() == [["number", verdict]]
