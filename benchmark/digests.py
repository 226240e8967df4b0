"""Digests of values and of source code, for cache keys."""

import ast
import hashlib
import json
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

from benchmark.files import PACKAGE

OWN_PACKAGES = "baselines", "benchmark", "edugraph_core", "gcdm", "gckt"
LIBRARY_FOLDERS = "site-packages", "dist-packages"


def digest(*values: object) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:24]


def module_file(module: str) -> Path:
    return PACKAGE.parent.joinpath(*module.split(".")).with_suffix(".py")


def source_digest(*files: Path) -> str:
    """Covers the files and, in turn, what they import from this project or from their own.

    Other installed libraries do not count. Nor do comments, docstrings, layout and search spaces,
    which cannot change a run.
    """
    foreign = [file for file in files if not _is_ours(file)]
    roots = frozenset(root for file in foreign for root in _import_roots(file))
    libraries = {None, *OWN_PACKAGES, *map(library, files)}
    seen: dict[Path, str] = {}
    waiting = list(files)
    while waiting:
        file = waiting.pop()
        if file not in seen:
            status = file.stat()
            seen[file], imported = _read(file, roots, status.st_mtime_ns, status.st_size)
            waiting += [path for path in imported if library(path) in libraries]
    return digest(*sorted(seen.values()))


def _is_ours(file: Path) -> bool:
    return any(file.is_relative_to(PACKAGE.parent / name) for name in OWN_PACKAGES)


def _import_roots(file: Path) -> Sequence[Path]:
    """The file's folder and those above it, as far as the one that holds its top package."""
    depth = 1
    while depth < len(file.parents) and (file.parents[depth] / "__init__.py").exists():
        depth += 1
    return file.parents[: depth + 1]


def library(path: Path) -> str | None:
    """The installed package that a file belongs to, if any."""
    installed = (name for above, name in pairwise(path.parts) if above in LIBRARY_FOLDERS)
    return next(installed, None)


def _candidates(module: str, level: int, file: Path, roots: frozenset[Path]) -> list[Path]:
    if not level and module.partition(".")[0] in OWN_PACKAGES:
        return [module_file(module)]
    folders = [file.parents[level - 1]] if level else roots
    paths = [folder.joinpath(*module.split(".")) for folder in folders]
    return [found for path in paths for found in (path.with_suffix(".py"), path / "__init__.py")]


@lru_cache(maxsize=512)
def _read(file: Path, roots: frozenset[Path], *_version: int) -> tuple[str, list[Path]]:
    """The file's own digest, and the files that it imports."""
    tree = ast.parse(file.read_bytes())
    imports = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            imports |= {(alias.name, 0) for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            base = node.module or ""
            names = base, *(f"{base}.{alias.name}" for alias in node.names)
            imports |= {(name, node.level) for name in names if name}
        elif isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = [statement for statement in node.body if not _inert(statement)]
    paths = (path for name, dots in imports for path in _candidates(name, dots, file, roots))
    return digest(ast.unparse(tree)), [path for path in paths if path.is_file()]


def _inert(statement: ast.stmt) -> bool:
    match statement:
        case (
            ast.Expr(ast.Constant())
            | ast.Assign([ast.Name("search_space") | ast.Attribute(attr="search_space")])
            | ast.AnnAssign(ast.Name("search_space"))
            | ast.ImportFrom("typing" | "edugraph_core.protocol")  # as a search space needs
        ):
            return True
    return False
