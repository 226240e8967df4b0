"""A user's own models."""

import hashlib
import importlib.util
import inspect
import re
import sys
from pathlib import Path
from traceback import extract_tb

import cloudpickle

from benchmark.data.catalog import Kind
from benchmark.digests import OWN_PACKAGES, digest, library, source_digest
from benchmark.messages import UserError, choose
from benchmark.models import registry
from edugraph_core.protocol import Model

BUILT_IN = frozenset(registry.MODELS)


def register(name: str, model: type[Model], *, kind: Kind | None = None, **abilities: bool) -> None:
    """Add a model to every command. `kind` is needed only for a tracing model with another base.

    `abilities` declares what differs from the usual, such as `saving=False` or `needs_times=True`.
    """
    from edugraph_core.tracing import TracingModel

    if name in BUILT_IN or not re.fullmatch(r"\w[\w.-]*", name):
        raise UserError(f"cannot register {name!r}: use a new name of letters, digits and hyphens")
    if not (isinstance(model, type) and issubclass(model, Model)):
        raise UserError(
            f"cannot register {name!r}: give a subclass of edugraph_core.protocol.Model"
        )
    if inspect.isabstract(model):
        raise UserError(
            f"cannot register {name!r}: it lacks {', '.join(model.__abstractmethods__)}"
        )
    for ability in abilities:
        choose(ability, registry.ABILITIES, "ability")
    has = {method: hasattr(model, method) for method in ("mastery", "embeddings", "estimates")}
    registry.MODELS[name] = registry.Entry(
        name,
        model,
        "plug-in",
        kind or ("tracing" if issubclass(model, TracingModel) else "diagnosis"),
        source=_source(model),
        **has | abilities,  # type: ignore[arg-type]
    )


def _source(model: type) -> str:
    """Covers the class and its bases. One with no file, as in a notebook, counts by value."""
    paths, contents = [], ""
    for base in model.__mro__:
        file = getattr(sys.modules.get(base.__module__), "__file__", None)
        if file and file.endswith(".py"):
            package = base.__module__.partition(".")[0]
            foreign = library(Path(file)) or package in sys.stdlib_module_names
            if not foreign or package in (*OWN_PACKAGES, model.__module__.partition(".")[0]):
                paths.append(Path(file))
        elif base.__module__ != "builtins":
            contents = hashlib.sha256(cloudpickle.dumps(model)).hexdigest()
    return digest(source_digest(*paths), contents)


def load_plugin(path: Path) -> None:
    """Run a file that calls `register`. Its classes travel to workers by value."""
    if not path.is_file():
        raise UserError(f"there is no plug-in file {path}")
    path = path.resolve()
    spec = importlib.util.spec_from_file_location(f"plugin_{digest(str(path))}", path)
    if spec is None:
        raise UserError(f"a plug-in must be a .py file, not {path.name}")
    before, loaded = dict(registry.MODELS), set(sys.modules)
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    sys.path.append(str(path.parent))
    # Compiled from the source, as a cached .pyc can miss an edit made within the same second.
    try:
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    except UserError:
        raise
    except Exception as error:
        lines = [f.lineno for f in extract_tb(error.__traceback__) if f.filename == str(path)]
        where = f" at line {lines[-1]}" if lines else ""
        raise UserError(f"the plug-in {path.name} failed{where}: {error!r}; fix it") from error
    for name in {spec.name, *sys.modules} - (loaded - {spec.name}):
        file = getattr(sys.modules[name], "__dict__", {}).get("__file__")
        if file and Path(file).parent == path.parent:
            cloudpickle.register_pickle_by_value(sys.modules[name])
    if all(before.get(name) is entry for name, entry in registry.MODELS.items()):
        raise UserError(
            f"{path.name} registers no model; call benchmark.register(NAME, CLASS) in it"
        )
