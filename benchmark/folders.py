"""Replacing several files of a folder at once, beside files that are not ours.

The new files are written aside, to `new/`, and the old ones move to `old/`. Meanwhile each name is
a link through `current`, so one rename of `current` turns them all. Where links cannot be made,
as on Windows, the names are absent for that moment. Either way old and new never stand together,
and whoever next holds the folder finishes or undoes what a killed process began.
"""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from benchmark import files

ASIDE, LOCK = ".edugraph-bench.aside", ".edugraph-bench.lock"


@contextmanager
def held(folder: Path) -> Iterator[None]:
    """The folder, whole, with no other writer at work."""
    with FileLock(folder / LOCK):
        _settle(folder)
        yield


def is_unsettled(folder: Path) -> bool:
    return os.path.isdir(folder / ASIDE)  # noqa: PTH112 (Path may raise)


def read_together(folder: Path, names: Iterable[str]) -> dict[str, bytes]:
    """Files of one writing. A folder that we cannot write to is taken as it stands."""
    with ExitStack() as stack:
        # Windows deletes a lock's file on its release.
        if os.path.exists(folder / LOCK) or is_unsettled(folder):  # noqa: PTH110 (Path may raise)
            with suppress(OSError):
                stack.enter_context(held(folder))
        return {name: (folder / name).read_bytes() for name in names}


def replace_together(folder: Path, contents: files.Files, removed: Iterable[str] = ()) -> None:
    """Call it while the folder is `held`. If it fails, the folder is as it was."""
    aside = folder / ASIDE
    try:
        for name, content in contents.items():
            with files.naming(folder / name):
                files.write(aside / "new" / name, content)
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
        has_links = _can_link(aside, next(iter(contents)))
        for name in (*contents, *removed):
            with files.naming(folder / name):
                _withdraw(folder, name, has_links)
        if has_links:
            _link(aside, aside / "current", "new")
        else:
            (aside / "new").rename(aside / "current")
    finally:
        _settle(folder)


def _can_link(aside: Path, name: str) -> bool:
    if os.name == "nt":  # it cannot rename one link to a folder over another
        return False
    try:
        (aside / "trial").hardlink_to(aside / "new" / name)
        (aside / "current").symlink_to("old")
    except OSError:
        return False
    return True


def _link(aside: Path, path: Path, target: str) -> None:
    (aside / "link").symlink_to(target)
    (aside / "link").replace(path)


def _withdraw(folder: Path, name: str, has_links: bool) -> None:
    path, aside = folder / name, folder / ASIDE
    kept = aside / "old" / name
    kept.parent.mkdir(parents=True, exist_ok=True)
    if has_links:
        if path.exists():
            kept.hardlink_to(path.resolve())
        _link(aside, path, os.path.relpath(aside / "current" / name, path.parent))
    elif path.exists():
        path.rename(kept)


def _settle(folder: Path) -> None:
    aside = folder / ASIDE
    if not aside.exists():
        return
    current, old = aside / "current", aside / "old"
    side = current if current.exists() else old
    for name in _names(side):
        (side / name).replace(folder / name)
    for name in _names(aside / "new") + _names(old):
        if (folder / name).is_symlink() and ASIDE in (folder / name).readlink().parts:
            (folder / name).unlink()
    if old.exists():
        shutil.rmtree(old)  # first: without `current`, it would be put back
    shutil.rmtree(aside)


def _names(side: Path) -> list[Path]:
    return [path.relative_to(side) for path in side.rglob("*") if path.is_file()]
