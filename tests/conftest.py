import pytest
import torch
from hypothesis import HealthCheck, settings

from benchmark import registry

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    max_examples=20,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")
torch.set_num_threads(1)


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """Every test has its own store, folder and registry, and cannot download."""
    monkeypatch.setenv("EDUGRAPH_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("EDUGRAPH_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("https_proxy", "http://127.0.0.1:9")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)
    monkeypatch.chdir(tmp_path)
    torch.manual_seed(0)
    models = dict(registry.MODELS)
    yield
    registry.MODELS.clear()
    registry.MODELS.update(models)
