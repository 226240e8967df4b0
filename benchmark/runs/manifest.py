"""One file that says how a command's results were made."""

import json
import platform
import shlex
from collections.abc import Mapping, Sequence
from importlib.metadata import PackageNotFoundError, version
from typing import Any

from benchmark.messages import ARGUMENTS
from benchmark.models import registry
from benchmark.runs.fitting import LIBRARIES
from benchmark.runs.result import Result


def manifest_name(command: str) -> str:
    return f"{command}-manifest.json"


def manifest(command: str, results: Sequence[Result], options: Mapping[str, Any]) -> dict[str, str]:
    """It names no student, and the same command on the same machine gives the same file."""
    arguments = ARGUMENTS.get()
    logs = dict.fromkeys(result.spec.log for result in results)
    models = dict.fromkeys(result.spec.model for result in results)
    found = {
        "command": f"benchmark.{command}"
        if arguments is None
        else shlex.join(["python", "-m", "benchmark", *arguments]),
        "options": options,
        "versions": {
            "python": platform.python_version(),
            **{name: _version(name) for name in ("edugraph-bench", *LIBRARIES, "scipy", "pandas")},
        },
        "platform": platform.platform(),
        "plugins": {name: own.source for name in models if (own := registry.entry(name)).source},
        "data": [
            {
                "name": log.name,
                "fingerprint": log.fingerprint,
                "timestamps_sha256": log.timestamps_digest,
                "answers": len(log),
                "students": log.domain.students,
                "questions": log.domain.questions,
                "files": log.files,
                "reading": {name: x for name, x in log.reading.items() if name != "shown"},
                "rows_after_each_step": dict(log.steps),
            }
            for log in logs
        ],
        "runs": [_described(result) for result in results],
    }
    return {manifest_name(command): json.dumps(found, indent=2, default=_plain) + "\n"}


def _described(result: Result) -> dict[str, Any]:
    row = result.row()
    names = "model dataset fingerprint split seed scored test_set preset tuned_on trials device"
    return {
        **{name: row[name] for name in (*names.split(), "source", "versions", "error")},
        **result.spec.split.options,
        "settings": json.loads(row["settings"]),
    }


def _version(package: str) -> str:
    try:
        return version(package)
    except PackageNotFoundError:
        return "not installed"


def _plain(value: Any) -> Any:
    """A caller may give numpy's numbers."""
    return value.tolist() if hasattr(value, "tolist") else str(value)
