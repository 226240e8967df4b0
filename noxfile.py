"""The project's tasks. All but `speed` share one environment, installed from the lock file."""

import hashlib
import os
import sys
from pathlib import Path

import nox

nox.options.default_venv_backend = "none"
nox.options.sessions = ["lint", "tests"]

LOCK = "requirements.lock"
PEERS = "educdm==1.0.1", "pykt-toolkit==0.0.38"


def environment(session: nox.Session, name: str = "shared", *without_dependencies: str) -> Path:
    """The folder of programs of an environment, installed again when its requirements change."""
    root = Path(".nox", name).absolute()
    programs = root / ("Scripts" if os.name == "nt" else "bin")
    wanted = [Path(LOCK).read_text(), Path("pyproject.toml").read_text(), *without_dependencies]
    stamp, digest = root / "installed", hashlib.sha256(str(wanted).encode()).hexdigest()
    if not stamp.exists() or stamp.read_text() != digest:
        session.run(sys.executable, "-m", "venv", "--clear", root)
        install = programs / "python", "-m", "pip", "install", "--quiet"
        session.run(*install, "--no-compile", "-r", LOCK)
        session.run(*install, "--no-deps", "--no-build-isolation", "-e", ".")
        if without_dependencies:
            session.run(*install, "--no-deps", *without_dependencies)
        stamp.write_text(digest)
    return programs


def benchmark(session: nox.Session, *arguments: str) -> None:
    session.run(environment(session) / "python", "-m", "benchmark", *arguments, *session.posargs)


@nox.session
def reproduce(session: nox.Session) -> None:
    """Every table and figure of both papers."""
    benchmark(session, "reproduce")


@nox.session
def audit(session: nox.Session) -> None:
    """The fair comparison, and a verdict on each claim."""
    benchmark(session, "audit")


@nox.session
def regression(session: nox.Session) -> None:
    """Retrain recorded runs on the real data, and compare."""
    benchmark(session, "check")


@nox.session
def demo(session: nox.Session) -> None:
    """Every table and figure, and a diagnosis, on simulated students. It needs no data."""
    out = "--out", "results/latest/demo"
    benchmark(session, "reproduce", "--datasets", "simulated", "--seeds", "0", *out)
    benchmark(session, "diagnose", "simulated", *out)


@nox.session
def tests(session: nox.Session) -> None:
    """The tests. They need no data."""
    session.run(environment(session) / "pytest", *(session.posargs or ("-q", "-n", "auto")))


@nox.session
def lint(session: nox.Session) -> None:
    """ruff, mypy and the direction of imports."""
    programs = environment(session)
    session.run(programs / "ruff", "check")
    session.run(programs / "ruff", "format", "--check")
    session.run(programs / "mypy")
    session.run(programs / "lint-imports")


@nox.session
def speed(session: nox.Session) -> None:
    """One training epoch beside the peers'. Writes results/speed.csv."""
    programs = environment(session, "speed", *PEERS)
    session.run(programs / "python", "tests/speed/run.py", *session.posargs)


@nox.session
def scale(session: nox.Session) -> None:
    """Time and memory on one and ten million simulated answers. Writes results/scale.csv."""
    session.run(environment(session) / "python", "tests/speed/scale.py", *session.posargs)
