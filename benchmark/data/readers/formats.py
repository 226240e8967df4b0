"""Every format that a file can have, as a row of data. The first to fit is taken."""

from functools import partial

from benchmark.data.readers import header, sequences, tutors
from benchmark.data.readers.cells import Cells
from benchmark.data.readers.columns import NAMES, candidates, given_roles, matching, named
from benchmark.data.readers.exported import read_export
from benchmark.data.readers.gradebook.read import read_gradebook
from benchmark.data.readers.header import Headed
from benchmark.data.readers.long_log import read_long, without_questions
from benchmark.data.readers.options import Reading
from benchmark.data.readers.table import Format
from benchmark.messages import UserError, choose

LOG, SKILLS_ONLY, GRADEBOOK = (read_long,), (without_questions, read_long), (read_gradebook,)


def _blocks(size: int) -> Format:
    return Format(
        (sequences.read_steps,),
        shape=partial(sequences.has_blocks, size=size),
        headed=partial(sequences.as_blocks, size=size),
    )


def _datashop(outcome: str, seconds: str, more: str = "") -> Format:
    failed = "hint error bug initial_hint hint_level_change hint_request"
    words = dict.fromkeys([*failed.split(), *(w.replace("_", " ") for w in failed.split())], "0")
    return Format(
        (tutors.from_datashop, read_long),
        f"anon_student_id problem_name step_name {outcome} {more}",
        roles={"student": "anon_student_id", "correct": outcome, "seconds": seconds},
        words=words | {"ok": "1", "study": "", "unknown": "", "ungraded": ""},
        options={"skill_separator": "~~"},
    )


def _by_headers(steps: tuple[object, ...], more: str = "", **roles: str) -> Format:
    """A format that is known by the headers of its roles."""
    return Format(steps, " ".join([*roles.values(), more]), roles=roles)  # type: ignore[arg-type]


FORMATS = {
    "three-lines": _blocks(3),
    "four-lines": _blocks(4),
    "triples": Format(LOG, shape=header.is_triples, headed=header.as_triples),
    "matrix": Format(
        GRADEBOOK,
        shape=lambda cells: header.scores_row(header.in_one_row(cells).grid) is not None,
        headed=header.as_matrix,
    ),
    "export": Format((read_export,), "student correct source_row split"),
    "pykt": Format((sequences.from_pykt, sequences.read_steps), "uid responses"),
    "neuralcd": Format(LOG, "user_id exer_id score knowledge_code"),
    "kdd": _datashop("correct_first_attempt", "step_duration_sec"),
    "datashop-steps": _datashop("first_attempt", "step_duration_sec"),
    "datashop-transactions": _datashop("outcome", "duration_sec", "attempt_at_step"),
    "assistments": _by_headers(
        (tutors.with_collapsed_skills, read_long),
        student="user_id",
        question="problem_id",
        correct="correct",
        order="order_id",
    ),
    "ednet": Format(LOG, "solving_id question_id user_answer elapsed_time", milliseconds=True),
    "slepemapy": _by_headers(
        LOG, question="place_asked", option="place_answered", key="place_asked"
    )._replace(options={"blank": "wrong"}, milliseconds=True),
    "moodle": Format(
        GRADEBOOK,
        patterns=(r"\D+/[\d.,]+", r"\w{1,3}\.? ?\d+\S* ?/ ?\d[\d.,]*"),
        attempts=True,
        total=r"\D+\S/[\d.,]+",
        skipped="-",
    ),
    "canvas-quiz": Format(
        GRADEBOOK,
        "name id",
        (r"\d+: ?.*",),
        roles={"student": "name"},
        attempts=True,
        namesakes="id",
    ),
    "canvas-gradebook": Format(
        GRADEBOOK,
        "id section",
        (r".* \(\d+\)", "student|last ?name"),
        roles={"student": "student"},
        words={"complete": "true", "incomplete": "false", "ex": "", "mi": ""},
        namesakes="id",
    ),
    "google-forms": Format(GRADEBOOK, patterns=(r".* \[score\]( \(\d+\))?",), attempts=True),
    "log": Format(LOG),
    "assistments-2015": _by_headers(
        SKILLS_ONLY, "user_id correct", skill="sequence_id", order="log_id"
    ),
    "skills-only": Format(SKILLS_ONLY),
    "gradebook": Format(GRADEBOOK),
}


def format_of(cells: Cells, reading: Reading) -> tuple[str, Headed]:
    """The format's name, and the file's rows under their header."""
    if reading.format is not None:
        format = FORMATS[choose(reading.format, FORMATS, "format")]
        headed = format.headed(cells)
        if format.patterns and not matching(headed.rows, format.patterns[0]):
            raise UserError(
                f"{cells.name} has no header like {reading.format}'s; choose another --format"
            )
        return reading.format, headed
    for name, format in FORMATS.items():
        if format.shape and format.shape(cells):
            return name, format.headed(cells)
    headed = header.with_header(cells)
    return next((name for name in FORMATS if _fits(name, headed, reading)), "log"), headed


def _fits(name: str, headed: Headed, reading: Reading) -> bool:
    rows, format = headed.rows, FORMATS[name]
    if format.headers or format.patterns:
        has_headers = all(named(rows, each) for each in format.headers.split())
        return has_headers and all(matching(rows, pattern) for pattern in format.patterns)
    headers, given = [c for c in rows if c not in reading.ignore], given_roles(list(rows), reading)
    student, question, skill, correct, option = (
        given.get(role, candidates(headers, role)[:1])
        for role in ("student", "question", "skill", "correct", "option")
    )
    if name == "log":
        is_named = "question" in given or named(question, NAMES["question"])
        return bool(question and (is_named or (student and (correct or option))))
    if name == "skills-only":
        return bool(student and skill and correct) and rows.duplicated(student).any()
    return name == "gradebook" and "correct" not in reading.columns
