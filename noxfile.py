"""The project's tasks. All but `speed` share one environment, installed from the lock file."""

import hashlib
import os
import sys
from pathlib import Path

import nox

nox.options.default_venv_backend = "none"
nox.options.sessions = ["lint", "tests"]

LOCK = "requirements.lock"
PEERS = "educdm==1.0.1", "pykt-toolkit==0.0.38", "pybkt==1.4.3"


def environment(session: nox.Session, name: str = "shared", *without_dependencies: str) -> Path:
    """The Python of an environment, installed again when its requirements change."""
    root = Path(".nox", name).absolute()
    python = root / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    wanted = [
        *(Path(file).read_text("utf-8") for file in (LOCK, "pyproject.toml")),
        *without_dependencies,
    ]
    stamp, digest = root / "installed", hashlib.sha256(str(wanted).encode()).hexdigest()
    if not stamp.exists() or stamp.read_text("utf-8") != digest:
        session.run_install(sys.executable, "-m", "venv", "--clear", root)
        install = python, "-m", "pip", "install", "--quiet"
        # As constraints, the lock pins what this system needs, and installs nothing else.
        session.run_install(*install, "--no-compile", "--constraint", LOCK, "--editable", ".[dev]")
        if without_dependencies:
            # pyBKT's wheel has no C++, and its source compiles that only where it can see numpy.
            from_source = "--no-binary", "pybkt", "--no-build-isolation"
            session.run_install(*install, "--no-deps", *from_source, *without_dependencies)
        stamp.write_text(digest, "utf-8")
    return python


def benchmark(session: nox.Session, *arguments: str) -> None:
    session.run(environment(session), "-m", "benchmark", *arguments, *session.posargs)


@nox.session
def reproduce(session: nox.Session) -> None:
    """Every table and figure of both papers."""
    benchmark(session, "reproduce")


@nox.session
def audit(session: nox.Session) -> None:
    """The fair comparison, and a verdict on each claim."""
    benchmark(session, "audit")


@nox.session
def standard(session: nox.Session) -> None:
    """The field's standard tables, beside the published figures."""
    benchmark(session, "standard")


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
    options = session.posargs or ("-q", "-n", "auto", "--dist", "worksteal")
    session.run(environment(session), "-m", "pytest", *options)


@nox.session
def fuzz(session: nox.Session) -> None:
    """Damaged files and odd options against the readers, for 120 seconds or as many as given."""
    session.run(environment(session), "tests/fuzz.py", *session.posargs)


@nox.session
def lint(session: nox.Session) -> None:
    """ruff, mypy and the direction of imports."""
    python = environment(session)
    session.run(python, "-m", "ruff", "check")
    session.run(python, "-m", "ruff", "format", "--check")
    session.run(python, "-m", "mypy")
    session.run(python.with_stem("lint-imports"))


@nox.session
def speed(session: nox.Session) -> None:
    """One training epoch beside the peers'. Writes results/speed.csv."""
    python = environment(session, "speed", *PEERS)
    session.run(python, "tests/speed/run.py", *session.posargs)


@nox.session
def marginal(session: nox.Session) -> None:
    """The marginal-likelihood fits beside R's mirt and CDM, which `Rscript` must find."""
    session.run(environment(session), "tests/speed/marginal.py")


@nox.session
def calibration(session: nox.Session) -> None:
    """The intervals and flags of `diagnose` on simulated classes, and its chances on real ones."""
    session.run(environment(session), "tests/speed/calibration.py")
    session.run(environment(session), "tests/speed/held_out.py")


@nox.session
def latency(session: nox.Session) -> None:
    """How quickly a restored model observes and predicts. Writes results/serving.csv."""
    session.run(environment(session), "tests/speed/serving.py")


@nox.session
def tutor(session: nox.Session) -> None:
    """Kept tracers on a real log: their sense, first answers and updates."""
    session.run(environment(session), "tests/speed/tutor.py")


@nox.session
def features(session: nox.Session) -> None:
    """Each feature by command and by call, on a small and a large file."""
    session.run(environment(session), "tests/speed/features.py")


@nox.session
def scale(session: nox.Session) -> None:
    """Time and memory on one and ten million simulated answers. Writes results/scale.csv."""
    session.run(environment(session), "tests/speed/scale.py", *session.posargs)
