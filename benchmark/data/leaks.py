"""Answers that can reach training twice, and logs without them."""

import numpy as np
import pandas as pd

from benchmark.data.log import AnswerLog
from benchmark.data.twins import find_twins
from edugraph_core.data import Ids, Mask


def repeats(log: AnswerLog) -> Mask:
    """The rows whose student has answered that question before."""
    pair = log.answers.student * log.domain.questions + log.answers.question
    return pd.Index(pair).duplicated()


def first_attempts(log: AnswerLog) -> AnswerLog:
    return log.keep(~repeats(log), "not the student's first attempt at the question")


def twin_pairs(log: AnswerLog) -> Ids:
    """[pairs, 2]: the twin to keep, then the one with fewer answers, or the later id on a tie."""
    pairs = find_twins(log.answers[~repeats(log)])
    sizes = np.bincount(log.answers.student)[pairs]
    return np.where(sizes[:, :1] < sizes[:, 1:], pairs[:, ::-1], pairs)


def copies(log: AnswerLog) -> Mask:
    """The rows of the second of each pair of twins."""
    return np.isin(log.answers.student, twin_pairs(log)[:, 1])


def without_twins(log: AnswerLog) -> AnswerLog:
    return log.keep(~copies(log), "the student is a twin of another")
