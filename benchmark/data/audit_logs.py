"""Logs that differ in one leak alone, so that the audit can say what the leak is worth."""

from dataclasses import replace

import numpy as np
import pandas as pd

from benchmark.data.cleaning import copies, without_twins
from benchmark.data.log import AnswerLog, build_log
from benchmark.data.parts import TEST, TRAIN
from benchmark.data.splits import Split


def _with_test_rows(log: AnswerLog) -> AnswerLog:
    test = Split("random").parts(log, 0) == TEST
    return replace(log, part=np.where(test, TEST, TRAIN))


def twins_leaked(log: AnswerLog) -> AnswerLog:
    """The second of each pair of twins is in training, and is never tested."""
    log = _with_test_rows(log)
    return log.keep(~(copies(log) & (log.part == TEST)), "a twin's test row")


def twins_sealed(log: AnswerLog) -> AnswerLog:
    return without_twins(_with_test_rows(log))


def repeats_leaked(log: AnswerLog) -> AnswerLog:
    return _with_test_rows(log)


def repeats_sealed(log: AnswerLog) -> AnswerLog:
    log = _with_test_rows(log)
    pair, test = log.answers.student * log.domain.questions + log.answers.question, log.part == TEST
    return log.keep(test | ~np.isin(pair, pair[test]), "another attempt at a tested question")


def skill_rows(log: AnswerLog) -> AnswerLog:
    """One step for each skill of an answer, so that later steps repeat the first one's outcome."""
    answer, skill = log.domain.skills_of(log.answers.question)
    question = log.answers.question[answer] * log.domain.skills + skill
    rows = log.frame().iloc[answer].assign(question=question)
    return build_log(
        log.name, rows, pd.DataFrame({"question": question, "skill": skill}), ordered=True
    )
