import os
from types import SimpleNamespace

import pytest
import torch
from hypothesis import HealthCheck, settings

from benchmark.cli.main import main
from benchmark.models import registry

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    max_examples=20,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")
torch.set_num_threads(1)
os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"  # before any test imports it


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """Every test has its own store, folder and registry, and cannot download."""
    monkeypatch.setenv("EDUGRAPH_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("EDUGRAPH_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("https_proxy", "http://127.0.0.1:9")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)
    monkeypatch.setenv(
        "LOKY_MAX_CPU_COUNT", "1"
    )  # runs stay in this process, unless --jobs is given
    monkeypatch.setattr("benchmark.progress.FIRST_SECONDS", 600)  # a busy machine says no more
    monkeypatch.chdir(tmp_path)
    torch.manual_seed(0)
    models = dict(registry.MODELS)
    yield
    registry.MODELS.clear()
    registry.MODELS.update(models)


@pytest.fixture
def cli(capsys):
    """Runs a command line in this process, and checks its exit code."""

    def run(line, *more, code=0):
        with pytest.raises(SystemExit) as stop:
            main([*line.split(), *map(str, more)])
        out, err = capsys.readouterr()
        assert code is None or (stop.value.code or 0) == code, out + err
        return SimpleNamespace(out=out, err=err, code=stop.value.code or 0)

    return run
