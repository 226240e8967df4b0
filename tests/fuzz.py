"""`nox -s fuzz`: the property that the tests try briefly, with new cases until time is up."""

import sys
import tempfile
import time
from collections import Counter
from traceback import extract_tb

from hypothesis import HealthCheck, given, settings

from support.damage import CASES, read_or_refuse
from support.gradebooks import Gradebook, gradebooks

end = time.monotonic() + float(sys.argv[1] if sys.argv[1:] else 120)
counts = Counter()


@settings(deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(CASES | gradebooks())
def attempt(case):
    counts["cases"] += 1
    try:
        if isinstance(case, Gradebook):
            case.require_right_or_stop(f"{folder}/made-up.csv")
        else:
            read_or_refuse(case, folder)
    except Exception as error:
        frame = [f for f in extract_tb(error.__traceback__) if "site-packages" not in f.filename][
            -1
        ]
        place = f"{frame.filename}:{frame.lineno}"
        counts[place] += 1
        if counts[place] == 1:
            print(f"{place}: {error!r}\n  {case!r}")


with tempfile.TemporaryDirectory() as folder:
    while time.monotonic() < end:
        attempt()
print(dict(counts))
sys.exit(len(counts) > 1)
