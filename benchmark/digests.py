"""Digests of values and of source code, for cache keys."""

import ast
import hashlib
import json
from functools import lru_cache
from pathlib import Path

from benchmark.files import PACKAGE

OWN_PACKAGES = "baselines", "benchmark", "edugraph_core", "gcdm", "gckt"


def digest(*values: object) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:24]


def module_file(module: str) -> Path:
    return PACKAGE.parent.joinpath(*module.split(".")).with_suffix(".py")


def source_digest(*files: Path) -> str:
    """Covers the files and, in turn, what they import from this project or from beside them.

    Comments, docstrings, layout and search spaces cannot change a run, and do not count.
    """
    seen: dict[Path, str] = {}
    waiting = list(files)
    while waiting:
        file = waiting.pop()
        if file not in seen:
            status = file.stat()
            seen[file], imported = _read(file, status.st_mtime_ns, status.st_size)
            waiting.extend(imported)
    return digest(*sorted(seen.values()))


@lru_cache(maxsize=512)
def _read(file: Path, *_version: int) -> tuple[str, list[Path]]:
    tree = ast.parse(file.read_bytes())
    imported = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            imported += _imported_files(node, file)
        elif isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = [statement for statement in node.body if not _inert(statement)]
    return digest(ast.unparse(tree)), imported


def _inert(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(ast.Constant()) | ast.AnnAssign(target=ast.Name("search_space")):
            return True
    return False


def _imported_files(node: ast.Import | ast.ImportFrom, file: Path) -> list[Path]:
    modules = [alias.name for alias in node.names]
    level = 0
    if isinstance(node, ast.ImportFrom):
        base, level = node.module or "", node.level
        modules = [base, *(f"{base}.{name}" for name in modules)]
    found = []
    for module in filter(None, modules):
        if not level and module.partition(".")[0] in OWN_PACKAGES:
            found.append(module_file(module))
            continue
        for folder in (file.parents[level - 1],) if level else file.parents[:2]:
            path = folder.joinpath(*module.split("."))
            found += [path.with_suffix(".py"), path / "__init__.py"]
    return [path for path in found if path.is_file()]
