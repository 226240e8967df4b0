"""BKT's hidden Markov chain: the chance that a skill is known, and Baum-Welch for its parameters.

Parameters are [5, ...]: prior, learn, forget, guess and slip. `correct` holds each student's
answers on a skill end to end, and `start` says where each such chain begins.
"""

import numpy as np
from numpy import ndarray

from edugraph_core.graphs.compiled import FAST, compiled

MOST_NOISE = 0.4999
"""Guess and slip stay under one half, or "known" and "unknown" could swap their meanings."""


@compiled()
def known_after(start: ndarray, correct: ndarray, parameters: ndarray) -> ndarray:
    """After each answer and its chance to learn. `parameters` is [chains, 5]."""
    after = np.empty(len(correct))
    for chain, (known, learn, forget, guess, slip) in enumerate(parameters):
        for t in range(start[chain], start[chain + 1]):
            yes, no = (1 - slip, guess) if correct[t] else (slip, 1 - guess)
            known = known * yes / (known * yes + (1 - known) * no)
            known = after[t] = known * (1 - forget) + (1 - known) * learn
    return after


@compiled(fastmath=FAST, error_model="numpy")
def expected_counts(
    start: ndarray, correct: ndarray, copies: ndarray, parameters: ndarray
) -> tuple[ndarray, ndarray]:
    """For each parameter, the expected events and opportunities: two of [5, starts].

    Each chain counts `copies` times. All starts advance together, as one vector.
    """
    starts = parameters.shape[1]
    prior, learn, forget, guess, slip = parameters
    events, chances = np.zeros((5, starts)), np.zeros((5, starts))
    filtered = np.empty((np.diff(start).max(), starts))
    known = np.empty(starts)
    for chain, weight in enumerate(copies):
        answers = correct[start[chain] : start[chain + 1]]
        known[:] = prior
        for t, y in enumerate(answers):
            for i in range(starts):
                yes = known[i] * (slip[i] + y * (1 - 2 * slip[i]))
                no = (1 - known[i]) * (1 - guess[i] + y * (2 * guess[i] - 1))
                now = filtered[t, i] = yes / (yes + no)
                known[i] = now * (1 - forget[i]) + (1 - now) * learn[i]
        for t in range(len(answers) - 1, -1, -1):  # `known` turns into the smoothed chance
            y, moves = answers[t], weight * (t < len(answers) - 1)
            for i in range(starts):
                now = filtered[t, i]
                kept, lost = now * (1 - forget[i]), now * forget[i]
                gained, lacked = (1 - now) * learn[i], (1 - now) * (1 - learn[i])
                up, down = known[i] / (kept + gained), (1 - known[i]) / (lost + lacked + 1e-300)
                known[i] = kept * up + lost * down
                events[1, i] += moves * gained * up
                events[2, i] += moves * lost * down
                events[3, i] += weight * y * (1 - known[i])
                events[4, i] += weight * (1 - y) * known[i]
                chances[1, i] += moves * (1 - known[i])
                chances[2, i] += moves * known[i]
                chances[3, i] += weight * (1 - known[i])
                chances[4, i] += weight * known[i]
        for i in range(starts):
            events[0, i] += weight * known[i]
            chances[0, i] += weight
    return events, chances
