"""Answers that can reach training twice, and logs without them."""

import numpy as np
import pandas as pd

from benchmark.data.log import AnswerLog
from benchmark.data.twins import find_twins
from benchmark.progress import working
from edugraph_core.data import Answers, Ids, Mask


def repeats(log: AnswerLog) -> Mask:
    """The rows whose student has answered that question before. A skill met again is no repeat."""
    return met_before(log.answers) & log.has_questions


def met_before(answers: Answers) -> Mask:
    pair = answers.student * (answers.question.max(initial=0) + 1) + answers.question
    return pd.Index(pair).duplicated()


@working("finding first attempts")
def first_attempts(log: AnswerLog) -> AnswerLog:
    return log.keep(~repeats(log), "not the student's first attempt at the question")


@working("looking for twin students")
def twin_pairs(log: AnswerLog) -> Ids:
    """[pairs, 2]: the twin to keep, then the one with fewer answers, or the later id on a tie."""
    pairs = find_twins(log.answers[~met_before(log.answers)])
    sizes = np.bincount(log.answers.student)[pairs]
    return np.where(sizes[:, :1] < sizes[:, 1:], pairs[:, ::-1], pairs)


def copies(log: AnswerLog) -> Mask:
    """The rows of the second of each pair of twins."""
    return np.isin(log.answers.student, twin_pairs(log)[:, 1])


def without_twins(log: AnswerLog) -> AnswerLog:
    return log.keep(~copies(log), "the student is a twin of another")
