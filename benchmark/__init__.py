"""The harness: file -> answer log -> split -> fitted model -> predictions -> record -> table."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from benchmark.api import UserError, compare, diagnose, evaluate, fit, load, register, restore

__all__ = ["UserError", "compare", "diagnose", "evaluate", "fit", "load", "register", "restore"]


def __getattr__(name: str) -> Any:
    """The interface loads on first use, so that the command line starts quickly."""
    if name in __all__:
        return getattr(import_module("benchmark.api"), name)
    raise AttributeError(f"module 'benchmark' has no attribute {name!r}")
