"""A log's students and questions, numbered by their answers and not by their names."""

from dataclasses import replace

import numpy as np
from pandas.util import hash_array

from benchmark.data.log import AnswerLog, build_log
from edugraph_core.data import Ids, positions

ROUNDS = 2


def by_content(log: AnswerLog) -> AnswerLog:
    """The same log whatever its ids and their order, so that a split of it is the same too.

    Each id is hashed with its neighbours' hashes, as in colour refinement. Ids that still tie
    have the same answers, so their order does not matter.
    """
    answers, domain = log.answers, log.domain
    said = hash_array(answers.correct)
    if domain.ordered:
        said = hash_array(said + positions(answers.student).astype(np.uint64))
    students = _gathered(said, answers.student, domain.students)
    for _ in range(ROUNDS):
        questions = _gathered(said + students[answers.student], answers.question, domain.questions)
        skills = _gathered(questions[domain.link_question], domain.link_skill, domain.skills)
        questions += _gathered(skills[domain.link_skill], domain.link_question, domain.questions)
        students = _gathered(said + questions[answers.question], answers.student, domain.students)
    student, question = (x.argsort().argsort() for x in (students, questions))
    rows = log.frame().assign(student=student[answers.student], question=question[answers.question])
    if not domain.ordered:  # repeats would keep the file's order
        rows = rows.iloc[np.argsort(answers.correct, kind="stable")]
    links = log.links().assign(question=question[domain.link_question])
    found = build_log(log.name, rows, links, ordered=domain.ordered)
    return replace(found, reading=log.reading, has_questions=log.has_questions)


def _gathered(hashes: np.ndarray, group: Ids, groups: int) -> np.ndarray:
    """A hash for each group, whatever the order of its rows."""
    sums = np.zeros(groups, np.uint64)
    np.add.at(sums, group, hash_array(hashes))
    return sums
