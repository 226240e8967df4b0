"""Writing into a user's folder without replacing anything that they would miss."""

import hashlib
import os
from collections.abc import Collection, Iterable
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

from benchmark import files, folders
from benchmark.messages import UserError

LEDGER = ".edugraph-bench"
"""Beside our files, the SHA-256 of each, and its origin. One that was edited is the user's."""


@dataclass(frozen=True)
class Output:
    folder: Path
    overwrite: bool = False
    origins: tuple[str, ...] = ("",)
    """For a saved model or a report: its command and input. The first must match what it replaces.

    Tables have none, as the run store can give them again.
    """

    def check(self, names: Iterable[str], inputs: Iterable[object] = ()) -> None:
        """Refuse what `write` would, and any file that the command reads. Call it before work."""
        given = [x for each in inputs for x in (each if isinstance(each, list) else [each])]
        read = [Path(x) for x in given if isinstance(x, str | Path) and os.path.isfile(x)]  # noqa: PTH113
        paths = [self.folder / name for name in names]
        for path in paths:
            _require_place(path)
            if path.exists() and any(path.samefile(other) for other in read):
                raise UserError(f"writing {path} would replace an input; choose another place")
        with folders.held(self.folder) if folders.is_unsettled(self.folder) else nullcontext():
            self._require_ours(paths)

    def write(self, contents: files.Files, stale: Collection[str] = ()) -> None:
        """All of `contents` or none. Those of `stale` that we wrote earlier go in the same step."""
        for name in contents:
            _require_place(self.folder / name)
        encoded = {k: v.encode() if isinstance(v, str) else v for k, v in contents.items()}
        digests = {name: hashlib.sha256(content).hexdigest() for name, content in encoded.items()}
        self.folder.mkdir(parents=True, exist_ok=True)
        with folders.held(self.folder):
            ledger = self._ledger()
            now = {name: _digest(self.folder / name) for name in (*contents, *stale)}
            removed = [name for name in stale if name not in contents and now[name] in ledger]
            changed = [name for name in contents if now[name] != digests[name]]
            self._require_ours(self.folder / name for name in (*changed, *removed))
            for digest in digests.values():
                ledger.setdefault(digest, set()).update(self.origins)
            lines = sorted(f"{digest} {origin}\n" for digest in ledger for origin in ledger[digest])
            folders.replace_together(self.folder, encoded | {LEDGER: "".join(lines)}, removed)

    def _require_ours(self, paths: Iterable[Path]) -> None:
        ledger = self._ledger()
        for path in () if self.overwrite else filter(Path.exists, paths):
            origins = ledger.get(_digest(path), set())
            if self.origins[0] in origins:
                continue
            why = "we did not write it, or it has been edited"
            if origins:
                command = max(origins).partition(":")[0]
                writer = f"`{command}`" if command else "another command or release"
                is_same = command and self.origins[0].startswith(f"{command}:")
                why = f"{writer} wrote it" + (" from other data" if is_same else "")
            raise UserError(
                f"{path} is not ours to replace: {why}. Choose another place, or give --overwrite"
            )

    def _ledger(self) -> dict[str, set[str]]:
        path, ledger = self.folder / LEDGER, dict[str, set[str]]()
        for line in path.read_text("ascii", "ignore").splitlines() if path.is_file() else ():
            digest, _, origin = line.partition(" ")
            ledger.setdefault(digest, set()).add(origin)
        return ledger


def _digest(path: Path) -> str:
    if not path.is_file():
        return "absent"
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _require_place(path: Path) -> None:
    try:
        folder = next(parent for parent in path.absolute().parents if parent.exists())
        is_other = path.exists() and not path.is_file()
    except (OSError, ValueError) as error:
        raise UserError(f"cannot write {path} ({error}); choose another place") from error
    if is_other or not path.name or "\0" in str(path):
        raise UserError(f"{path} is not a plain file; choose another name")
    if not folder.is_dir():
        raise UserError(f"{folder} is a file, and a folder is needed; choose another place")
    if not os.access(folder, os.W_OK):
        raise UserError(f"{folder} is read-only; choose another place")
