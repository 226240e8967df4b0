"""Histories cut into pieces, so that a tracing model sees only so many earlier answers."""

from dataclasses import replace

import numpy as np

from edugraph_core.data import Answers, Ids, positions, ranges


def stride(window: int) -> int:
    return max(1, window // 2)


def training_pieces(answers: Answers, window: int) -> Answers:
    """Pieces that do not overlap, each as a student."""
    starts = positions(answers.student) % max(2, window) == 0
    return replace(answers, student=np.cumsum(starts) - 1)


def skipped(seen: Ids, window: int) -> Ids:
    """How many of `seen` earlier answers lie before the piece that predicts the next one."""
    step = stride(window)
    return -((window - seen).clip(max=0) // step) * step


def scoring_pieces(answers: Answers, window: int) -> tuple[Answers, Ids]:
    """Pieces that overlap by half, and the row in them that predicts each answer.

    So an answer is predicted from at most `window` earlier ones, and from over half as many.
    """
    place = positions(answers.student)
    start = np.arange(len(answers)) - place + skipped(place, window)
    starts, piece = np.unique(start, return_inverse=True)
    ends = np.flatnonzero(np.diff(piece, append=len(starts))) + 1
    owner, row = ranges(starts, ends - starts)
    offset = np.searchsorted(owner, piece)
    return replace(answers[row], student=owner), offset + np.arange(len(answers)) - start
