"""Real processes, killed and starved."""

import errno
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from benchmark import files

from support.files import PLUGIN, save

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
LINE = "run mine simulated --plugin mine.py --json --seeds 0,1,2"


@pytest.fixture(autouse=True)
def plugin(isolated, monkeypatch):
    save(PLUGIN, "mine.py")
    monkeypatch.setenv("HOLD", str(hold := Path("hold").absolute()))
    yield
    shutil.rmtree(hold, ignore_errors=True)  # releases any worker that a failure left waiting


def start(line, module="benchmark"):
    command = [sys.executable, "-m", module, *line.split()]
    return subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        # A shell's background job ignores Ctrl-C, and its children would too.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def areas(output):
    return [json.loads(line)["auc"] for line in output.splitlines()]


def held_workers():
    return [int(file.name) for file in Path("hold").iterdir()]


def alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize("stop", ["SIGKILL", "Ctrl-C"])
def test_an_interrupted_command_leaves_no_worker_and_carries_on(cli, stop):
    Path("hold").mkdir()
    line = f"{LINE} --no-tracking --set fault=wait"
    process = start(f"{line} --jobs 2")
    wait_until(lambda: len(held_workers()) == 2)  # so seed 0 has ended
    children = psutil.Process(process.pid).children(recursive=True)
    if stop == "SIGKILL":
        process.kill()
    else:
        os.killpg(process.pid, signal.SIGINT)
    process.communicate(timeout=60)
    assert process.returncode in (-signal.SIGKILL, 130)
    wait_until(lambda: not any(map(alive, children)))

    shutil.rmtree("hold")
    resumed = cli(line)
    assert "1 runs are stored; training 2" in resumed.err
    assert areas(resumed.out) == areas(cli(f"{line} --fresh").out)


@pytest.mark.parametrize(("fault", "jobs"), [("diverge", 1), ("die", 2)])
def test_a_failed_run_spares_the_others_and_is_never_averaged(cli, fault, jobs):
    line = f"{LINE} --no-tracking --jobs {jobs} --set fault={fault}"
    result = cli(line.replace("--json", ""), code=1)
    assert "failed (1 of 3 seeds)" in result.out
    assert result.err.count("test AUC") == 2


def no_room(_descriptor):
    raise OSError(errno.ENOSPC, "No space left on device")


def test_a_full_disk_loses_no_run_and_leaves_no_partial_file(cli, monkeypatch):
    real, calls = os.fsync, iter(range(99))

    def full_at_first(descriptor):  # for the data's cache, and the first two runs
        return (no_room if next(calls) < 3 else real)(descriptor)

    monkeypatch.setattr(os, "fsync", full_at_first)
    assert cli(f"{LINE} --no-tracking").err.count("No space left") == 1
    assert [path.suffix for path in Path("home/runs").iterdir()] == [".safetensors"] * 3


@pytest.fixture
def full_disk(monkeypatch):
    """Every write fails. Returns a function that makes room."""
    real = os.fsync
    monkeypatch.setattr(os, "fsync", no_room)
    return lambda *_: monkeypatch.setattr(os, "fsync", real)


TABLE = "table2 --no-tracking --plugin mine.py --models mine --datasets simulated --seeds 0,1"


def test_a_disk_that_stays_full_still_gets_its_table_printed(cli, full_disk):
    result = cli(TABLE, code=1)
    assert "2 runs could not be stored" in result.err
    full_disk()
    assert result.out == cli(TABLE).out


def test_at_a_terminal_finished_runs_wait_for_room(cli, full_disk, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setattr("benchmark.runs.store.time.sleep", full_disk)
    assert "Waiting for room" in cli(TABLE, code=1).err
    assert "test AUC" not in cli(TABLE).err


def test_a_failed_write_keeps_the_old_file(monkeypatch):
    table = save("old")
    monkeypatch.setattr(os, "fsync", lambda _: os.write(-1, b""))
    with pytest.raises(OSError, match="Bad file"):
        files.write(table, "new")
    assert table.read_text("utf-8") == "old"


def test_two_commands_share_a_store_and_mlflow_gets_both(monkeypatch):
    first, second = (
        (process.communicate(timeout=180), process.returncode)
        for process in [start(LINE), start(f"{LINE} --fresh")]
    )
    assert (first[1], second[1]) == (0, 0)
    assert areas(first[0][0]) == areas(second[0][0])
    assert "warning" not in first[0][1] + second[0][1]

    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
    from mlflow import MlflowClient

    client = MlflowClient(f"sqlite:///{Path('home/mlflow.db').absolute()}")
    runs = client.search_runs([client.get_experiment_by_name("edugraph-bench").experiment_id])
    parents = {run.info.run_id for run in runs if "mlflow.parentRunId" not in run.data.tags}
    children = [run.data for run in runs if run.data.tags.get("mlflow.parentRunId") in parents]
    assert {run.info.status for run in runs} == {"FINISHED"}
    assert {child.metrics["auc"] for child in children} == set(areas(first[0][0]))
    assert {child.params["smoothing"] for child in children} == {"2.0"}
    assert not Path("mlruns").exists()


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def test_a_dead_mlflow_server_costs_one_warning(cli, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{free_port()}")
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
    monkeypatch.delenv("MLFLOW_DISABLE_TELEMETRY", raising=False)
    result = cli(LINE)
    assert (result.err.count("warning"), len(areas(result.out))) == (1, 3)
    assert "Connection refused" in result.err
    assert "3 runs wait" in result.err
    assert os.environ["MLFLOW_DISABLE_TELEMETRY"] == "true"


def test_a_cluster_that_loses_a_worker_gives_the_local_numbers(cli, monkeypatch):
    Path("hold").mkdir()
    port, line = free_port(), f"{LINE} --no-tracking --set fault=wait"
    address, local = (
        f"tcp://127.0.0.1:{port}",
        "--host 127.0.0.1 --no-dashboard --dashboard-address 127.0.0.1:0",
    )
    with monkeypatch.context() as elsewhere:  # workers share no folder with the command
        elsewhere.setenv("EDUGRAPH_HOME", os.devnull)
        elsewhere.chdir("/")
        cluster = [start(f"{local} --port {port}", "distributed.cli.dask_scheduler")]
        cluster += [
            start(f"{address} {local} --nthreads 1 --no-nanny", "distributed.cli.dask_worker")
            for _ in "ab"
        ]
    try:
        command = start(f"{line} --scheduler {address}")
        wait_until(lambda: len(held_workers()) == 2)
        os.kill(held_workers()[0], signal.SIGKILL)
        Path("hold").rename("released")
        remote, errors = command.communicate(timeout=120)
        assert command.returncode == 0, errors
        real = "run gcdm simulated --no-tracking --json --seeds 0 --set epochs=1 --fresh"
        assert areas(cli(f"{real} --scheduler {address}").out) == areas(cli(real).out)
    finally:
        for process in cluster:
            process.kill()
            process.communicate()
    assert areas(remote) == areas(cli(f"{line} --fresh").out)
