import pytest

from benchmark.data.datasets import load_dataset


@pytest.fixture(autouse=True)
def isolated():
    """Unlike the tests, this suite reads the real data."""


@pytest.fixture(scope="session")
def logs():
    return {
        name: load_dataset(name)
        for name in ("assist0910", "assist2017", "assist2009", "cloze", "assist2009-pykt")
    }
