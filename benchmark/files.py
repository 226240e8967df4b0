"""Where things live, and the one way that files are written."""

import os
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from benchmark.messages import UserError

PACKAGE = Path(__file__).parent
IN_CHECKOUT = not (PACKAGE / "recorded").is_dir()
RECORD = PACKAGE.parent / "results" if IN_CHECKOUT else PACKAGE / "recorded"
"""The recorded results: `results/` in a checkout, and the wheel's copy of it elsewhere."""
LATEST = Path("results/latest")

Files = Mapping[str, str | bytes]
"""Contents by relative path."""


def data_folder() -> Path:
    return _folder("EDUGRAPH_DATA", platformdirs.user_data_path("edugraph-bench") / "data")


def home() -> Path:
    """Caches, the run store, tuned presets and MLflow's files."""
    return _folder("EDUGRAPH_HOME", platformdirs.user_data_path("edugraph-bench"))


def _folder(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default).expanduser().absolute()


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """A failure names this file, and not a temporary one or none."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from error


def write(path: Path, content: str | bytes) -> None:
    """Replace `path` in one step: a reader, or a crash, finds the old file or the whole new one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with naming(path), partial.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def protect_record(out: Path) -> None:
    if out.resolve() == RECORD.resolve():
        raise UserError("only --record may change the record; choose another --out")


def require_checkout() -> None:
    if not IN_CHECKOUT:
        raise UserError("--record needs a checkout of the project")


def write_all(folder: Path, files: Files) -> None:
    for name, content in files.items():
        write(folder / name, content)
