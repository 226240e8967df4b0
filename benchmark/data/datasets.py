"""Loading a named data set, through a cache of parsed logs."""

from contextlib import suppress
from dataclasses import replace
from pkgutil import resolve_name

from safetensors import SafetensorError

from benchmark import files
from benchmark.data.catalog import DATASETS, LISTED
from benchmark.data.log import AnswerLog
from benchmark.data.sources import SOURCES, fetch
from benchmark.digests import digest, module_file, source_digest
from benchmark.messages import choose
from benchmark.progress import working


def load_dataset(name: str) -> AnswerLog:
    dataset = DATASETS.get(name) or DATASETS[choose(name, LISTED, "data set")]
    if dataset.base:
        base = load_dataset(dataset.base)
        inputs: list[object] = [base]
        names = base.files
        identity = [names, base.fingerprint, *base.skill_names]
    else:
        paths = fetch(name) if name in SOURCES else []
        names = " ".join(path.name for path in paths)
        inputs, identity = [*paths], [names]  # `fetch` pins their contents
    code = source_digest(module_file(dataset.reader.partition(":")[0]))
    cache = files.home() / "cache" / f"{name}-{digest(identity, code)}.safetensors"
    with suppress(OSError, SafetensorError):
        return AnswerLog.from_file(cache)
    with working(f"reading {name}"):
        log = replace(resolve_name(dataset.reader)(*inputs), name=name, files=names)
    with suppress(OSError):  # a full disk only costs the next command some time
        files.write(cache, log.to_bytes())
    return log
