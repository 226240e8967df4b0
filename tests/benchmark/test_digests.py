from pathlib import Path

import pytest

from benchmark import files
from benchmark.digests import source_digest


def moves(folder, line, edited):
    """Whether an edit changes the digest of a model, two packages deep, that holds `line`."""
    root = Path(folder).absolute()
    packages = dict.fromkeys(["lab/__init__.py", "lab/models/__init__.py"], "")
    files.write_all(root, packages | {"lab/models/mine.py": line, "lab/a.py": "import lab.b"})
    found = set()
    for text in ("SIZE = 1", "SIZE = 22"):
        files.write(root / edited, text)
        found.add(source_digest(root / "lab/models/mine.py"))
    return len(found) == 2


@pytest.mark.parametrize("folder", ["project", "site-packages"])
@pytest.mark.parametrize(
    ("line", "edited"),
    [
        ("from helper import SIZE", "lab/models/helper.py"),
        ("from . import helper", "lab/models/helper.py"),
        ("from ..helper import SIZE", "lab/helper.py"),
        ("from lab.parts import SIZE", "lab/parts/__init__.py"),
        ("import lab.a", "lab/b.py"),
    ],
)
def test_a_source_digest_follows_a_models_own_imports(folder, line, edited):
    assert moves(folder, line, edited)
    assert not moves(folder, line, "lab/unused.py")


def test_an_installed_models_digest_leaves_other_libraries_unread():
    assert moves("project", "import other", "other/__init__.py")
    assert not moves("site-packages", "import other", "other/__init__.py")
