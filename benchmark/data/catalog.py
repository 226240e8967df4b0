"""The named data sets and splits. Reading this imports nothing heavy."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["diagnosis", "tracing"]


@dataclass(frozen=True)
class Dataset:
    title: str
    about: str
    reader: str
    """A function that returns the log. It takes the source's files, or the base's log."""
    split: str
    """The split that diagnosis models get by default."""
    ordered: bool = True
    in_papers: bool = False
    """Whether a paper's table uses it, which makes `paper` its default preset."""
    base: str | None = None
    listed: bool = True


_READERS = "benchmark.data.public:"
_STANDARD = "benchmark.data.standard_splits:"
DATASETS = {
    "assist0910": Dataset(
        "ASSIST0910", "ASSISTments 2009-10, as the GCDM paper used it; no order",
        _READERS + "read_assist0910", "random", ordered=False, in_papers=True,
    ),
    "assist2017": Dataset(
        "ASSIST2017", "ASSISTments 2017, with repeated attempts",
        _READERS + "read_assist2017", "random", in_papers=True,
    ),
    "assist2009": Dataset(
        "ASSIST2009", "the GCKT paper's cohort of ASSISTments 2009-10, with response times",
        _READERS + "read_assist2009", "future", in_papers=True,
    ),
    "cloze": Dataset(
        "Cloze", "statistics cloze practice, with response times",
        _READERS + "read_cloze", "future", in_papers=True,
    ),
    "assist0910-clean": Dataset(
        "ASSIST0910-clean", "assist0910 without twin students",
        "benchmark.data.cleaning:without_twins", "random", ordered=False, base="assist0910",
    ),
    "assist2017-clean": Dataset(
        "ASSIST2017-clean", "assist2017, first attempts only",
        "benchmark.data.cleaning:first_attempts", "future", base="assist2017",
    ),
    "assist2009-pykt": Dataset(
        "ASSIST2009 (pyKT)", "ASSISTments 2009-10, with pyKT's test students and folds",
        _STANDARD + "read_pykt", "given",
    ),
    "assist2015-pykt": Dataset(
        "ASSIST2015 (pyKT)", "ASSISTments 2015, with pyKT's test students and folds; no questions",
        _STANDARD + "read_pykt", "given",
    ),
    "statics": Dataset(
        "Statics", "OLI Engineering Statics 2011, with Gervet et al.'s test students",
        _STANDARD + "read_statics", "given",
    ),
    "statics-questions": Dataset(
        "Statics", "statics, with each question as its own skill",
        _STANDARD + "questions_as_skills", "given", base="statics", listed=False,
    ),
    "algebra2005-part": Dataset(
        "Algebra 2005 (part)", "114 students of KDD Cup 2010's Algebra 2005-06, with timestamps",
        _STANDARD + "read_algebra", "future",
    ),
    "junyi": Dataset(
        "Junyi", "the HierCDF paper's sample of Junyi Academy, with its test answers; no order",
        _STANDARD + "read_junyi", "given", ordered=False,
    ),
    "simulated": Dataset(
        "Simulated", "made-up students with known mastery; needs no download",
        "benchmark.data.simulated:simulated_log", "random",
    ),
}  # fmt: skip
DATASETS |= {
    name: Dataset(
        name,
        "for the audit",
        f"benchmark.data.audit_logs:{reader}",
        "given",
        base=base,
        listed=False,
    )
    for name, base, reader in [
        ("twins-leaked", "assist0910", "twins_leaked"),
        ("twins-sealed", "assist0910", "twins_sealed"),
        ("repeats-leaked", "assist2017", "repeats_leaked"),
        ("repeats-sealed", "assist2017", "repeats_sealed"),
        ("skill-rows", "assist2009", "skill_rows"),
    ]
}
LISTED = [name for name, dataset in DATASETS.items() if dataset.listed]

SPLITS = {
    "random": "20% of each student's answers",
    "cold-question": "all answers to held-out questions, 20% of the answers",
    "future": "the last 20% of each student's answers",
    "student": "20% of the students",
    "new-student": "20% of the students, after --support answers of each",
    "given": "the rows that the data set, or a file's split column, marks",
}
"""Each split's test rows."""

PRESETS = "paper", "tuned", "fast"
SEEDS = 0, 1, 2, 3, 4
