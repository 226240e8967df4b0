"""A folder is the old one or the new one, whichever step of its writing fails."""

import errno
import itertools
import os
from contextlib import suppress
from pathlib import Path

import pytest

from benchmark import folders
from benchmark.outputs import Output

OLD = {"model.json": "old", "model.safetensors": "old too", "parameters.csv": "only old"}
NEW = {"model.json": "new", "model.safetensors": "new too", "numbers/a.csv": "only new"}
STEPS = "fsync", "link", "mkdir", "rename", "replace", "rmdir", "symlink", "unlink"


class Killed(BaseException):
    pass


def shown(folder):
    paths = {name: folder / name for name in OLD | NEW}
    return {name: path.read_text("utf-8") for name, path in paths.items() if path.exists()}


def interrupted(monkeypatch, error, *, lasting):
    """For each step in turn: a folder whose rewriting met `error` there, and what was raised."""
    for fatal in itertools.count():
        output, calls, raised = Output(Path(f"out{fatal}")), itertools.count(), None
        output.write(OLD)
        (output.folder / "notes.txt").write_text("the user's", "utf-8")

        def failing(real, calls=calls, fatal=fatal):
            def step(*arguments, **options):
                call = next(calls)
                if call == fatal or (lasting and call > fatal):
                    raise error
                return real(*arguments, **options)

            return step

        with monkeypatch.context() as patch:
            for name in STEPS:
                patch.setattr(os, name, failing(getattr(os, name)))
            try:
                output.write(NEW, stale=OLD)
            except type(error) as found:
                raised = found
        if next(calls) <= fatal:
            assert fatal > 20
            return
        yield output, raised


@pytest.fixture(params=[True, False], ids=["links", "no links"])
def has_links(request, monkeypatch):
    if not request.param:
        monkeypatch.setattr(folders, "_can_link", lambda *_: False)
    return request.param and os.name != "nt"


def test_a_killed_writer_leaves_one_whole_writing(monkeypatch, has_links):
    outcomes = []
    for output, _ in interrupted(monkeypatch, Killed(), lasting=True):
        left = shown(output.folder)
        assert left.items() <= OLD.items() or left.items() <= NEW.items()
        assert left in (OLD, NEW) or not has_links
        model = folders.read_together(output.folder, ["model.json", "model.safetensors"])
        outcomes.append(shown(output.folder))
        assert outcomes[-1] in (OLD, NEW)
        assert all(outcomes[-1][name] == text.decode() for name, text in model.items())

        output.write(NEW, stale=OLD)  # it still knows the files as its own
        assert shown(output.folder) == NEW
        assert (output.folder / "notes.txt").read_text("utf-8") == "the user's"
        assert not any(path.is_symlink() for path in output.folder.rglob("*"))
    assert (outcomes[0], outcomes[-1]) == (OLD, NEW)


def test_a_full_disk_leaves_one_whole_writing(monkeypatch, has_links):
    full = OSError(errno.ENOSPC, "No space left on device")
    for output, raised in interrupted(monkeypatch, full, lasting=False):
        with suppress(OSError), folders.held(output.folder):
            pass
        assert shown(output.folder) in ((OLD, NEW) if raised else (NEW,))


@pytest.mark.parametrize("name", NEW)
def test_the_error_names_the_file_that_did_not_fit(name, monkeypatch):
    def fsync(_file, calls=itertools.count()):  # noqa: B008
        if next(calls) == list(NEW).index(name):
            raise OSError(errno.ENOSPC, "No space left on device")

    Output(Path("out")).write(OLD)
    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(OSError, match="No space") as error:
        Output(Path("out")).write(NEW, stale=OLD)
    assert Path(error.value.filename) == Path("out", name)
    assert shown(Path("out")) == OLD
