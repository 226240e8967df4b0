"""Writing into a user's folder without replacing anything of theirs."""

import hashlib
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from benchmark import files
from benchmark.messages import UserError

LEDGER = ".edugraph-bench"
"""Beside our files, the SHA-256 of each. A file that was edited since is the user's."""


@dataclass(frozen=True)
class Output:
    folder: Path
    overwrite: bool = False

    def check(self, names: Iterable[str], inputs: Iterable[object] = ()) -> None:
        """Refuse what `write` would, and any file that the command reads. Call it before work."""
        read = [Path(x) for x in inputs if isinstance(x, str | Path) and os.path.isfile(x)]  # noqa: PTH113
        for path in (self.folder / name for name in names):
            _require_place(path)
            if not path.exists():
                continue
            if any(path.samefile(other) for other in read):
                raise UserError(f"writing {path} would replace an input; choose another place")
            if not self.overwrite and _digest(path) not in self._written():
                raise UserError(
                    f"{path} is not ours to replace: we did not write it, or it has been edited. "
                    "Choose another place, or give --overwrite"
                )

    def write(self, contents: files.Files) -> None:
        self.check(contents)
        encoded = {k: v.encode() if isinstance(v, str) else v for k, v in contents.items()}
        new = {hashlib.sha256(content).hexdigest() for content in encoded.values()}
        self.folder.mkdir(parents=True, exist_ok=True)
        # Appended, and first, so that neither a crash nor a second command can disown a file.
        with (self.folder / LEDGER).open("a", encoding="ascii") as ledger:
            ledger.write("".join(f"{digest}\n" for digest in sorted(new - self._written())))
        files.write_all(self.folder, encoded)

    def remove(self, names: Iterable[str]) -> None:
        """Those of the files that are our own."""
        for path in (self.folder / name for name in names):
            if path.is_file() and _digest(path) in self._written():
                path.unlink()

    def _written(self) -> set[str]:
        ledger = self.folder / LEDGER
        return set(ledger.read_text("ascii", "replace").split()) if ledger.is_file() else set()


def _digest(path: Path) -> str:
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
