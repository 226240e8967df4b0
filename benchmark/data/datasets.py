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


def load_dataset(name: str) -> AnswerLog:
    dataset = DATASETS.get(name) or DATASETS[choose(name, LISTED, "data set")]
    if dataset.base:
        base = load_dataset(dataset.base)
        inputs: list[object] = [base]
        identity = [base.fingerprint, *base.skill_names]
    else:
        paths = fetch(name) if name in SOURCES else []
        inputs, identity = [*paths], [path.name for path in paths]  # `fetch` pins their contents
    code = source_digest(module_file(dataset.reader.partition(":")[0]))
    cache = files.home() / "cache" / f"{name}-{digest(identity, code)}.safetensors"
    with suppress(OSError, SafetensorError):
        return AnswerLog.from_file(cache)
    log = replace(resolve_name(dataset.reader)(*inputs), name=name)
    with suppress(OSError):  # a full disk only costs the next command some time
        files.write(cache, log.to_bytes())
    return log
