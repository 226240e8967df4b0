import pandas as pd
import pytest

import benchmark

from support.files import FIXTURES

FOLDER, ANSWERS = FIXTURES / "saved-format-2", FIXTURES / "saved-format-1/answers.csv"


@pytest.mark.parametrize("name", ["gckt-plus-vectors", "bkt", "dkt", "pfa"])
def test_a_tracer_of_format_2_predicts_as_it_did(name):
    """That BKT forgets. The histories are longer than those trained on, or empty."""
    model, rows = benchmark.restore(FOLDER / name), pd.read_csv(ANSWERS, dtype=str)
    for _ in range(4):
        model.observe(benchmark.load(ANSWERS))
    queries = pd.concat([rows, rows[:5].assign(student="nobody")])[["student", "question"]]
    expected = pd.read_csv(FOLDER / "tracers.csv")[name]
    assert model.predict(queries) == pytest.approx(expected.to_numpy(), abs=1e-5)
    assert model.predict(queries[:1]) == pytest.approx(expected[0], abs=1e-5)


@pytest.mark.parametrize(
    "name", ["3pl-mml", "best-lr", "bifactor", "bkt", "dkt", "gcdm-plus", "gckt-plus"]
)
def test_a_model_of_format_3_predicts_as_it_did(name):
    folder = FIXTURES / "saved-format-3"
    model, rows = benchmark.restore(folder / name), pd.read_csv(ANSWERS, dtype=str)
    model.observe(benchmark.load(ANSWERS))
    queries = pd.concat([rows, rows[:5].assign(student="nobody")])[["student", "question"]]
    expected = pd.read_csv(folder / "chances.csv")[name]
    assert model.predict(queries) == pytest.approx(expected.to_numpy(), abs=2e-4)
