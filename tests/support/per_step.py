"""The tracing models one student, one answer and one skill at a time."""

import numpy as np
import torch

from edugraph_core.sequences.steps import Steps


def skills_of(domain, question):
    return domain.link_skill[domain.link_question == question].tolist()


def fast_chances(model, answers):
    _, start, length = np.unique(answers.student, return_index=True, return_counts=True)
    steps = Steps(model.domain, answers, start, length)
    return model(steps).sigmoid()[np.argsort(steps.row)]


def trace(model, answers, start, read, update):
    chances = []
    for row in range(len(answers)):
        if row == 0 or answers.student[row] != answers.student[row - 1]:
            state = start
        skills = skills_of(model.domain, answers.question[row])
        chances.append(sum(read(state, k).sigmoid() for k in skills) / len(skills))
        outcomes = {k: model.outcomes.weight[2 * k + int(answers.correct[row])] for k in skills}
        state = update(state, outcomes, row)
    return torch.stack(chances)


def transitions(model):
    domain, train = model.domain, model.train_answers
    counts = torch.zeros(domain.skills, domain.skills, dtype=torch.float64)
    for row in np.flatnonzero(train.student[1:] == train.student[:-1]):
        for i in skills_of(domain, train.question[row]):
            for j in skills_of(domain, train.question[row + 1]):
                counts[i, j] += 1
    if model.config.graph == "dense":
        counts.fill_(1)
    counts.fill_diagonal_(0)
    return (counts / counts.sum(1, keepdim=True)).nan_to_num()


def gated_update(model, m, h):
    gate = model.update
    m = m * (1 - gate.strength * gate.erase(m).sigmoid()) + gate.strength * gate.add(m).tanh()
    return gate.gru(m, h)


def no_states(model):
    return torch.zeros(model.domain.skills, model.config.width, dtype=torch.float64)


def dkt(model, answers):
    def update(state, outcomes, row):
        return model.lstm((sum(outcomes.values()) / len(outcomes))[None], state)[1]

    start = (no_states(model)[:1],) * 2
    return trace(model, answers, start, lambda state, k: model.output(state[0][0])[k], update)


def gkt(model, answers):
    a, width = transitions(model), model.config.width

    def f(direction, h_i, h_k):
        half = slice(direction * width, (direction + 1) * width)
        first = torch.cat([model.sender.weight[half], model.receiver.weight[half]], dim=1)
        hidden = (first @ torch.cat([h_i, h_k]) + model.sender.bias[half]).relu()
        return model.second.weight[:, half] @ hidden + model.second_bias[direction]

    def update(h, outcomes, row):
        joined = [
            torch.cat([h[k], outcomes.get(k, e_k)]) for k, e_k in enumerate(model.skills.weight)
        ]
        m = [
            model.f_self(h_k)
            if k in outcomes
            else sum(
                a[i, k] * f(0, joined[i], h_k) + a[k, i] * f(1, joined[i], h_k) for i in outcomes
            )
            / len(outcomes)
            for k, h_k in enumerate(joined)
        ]
        return gated_update(model, torch.stack(m), h)

    return trace(model, answers, no_states(model), lambda h, k: model.output(h[k])[0], update)


def gckt(model, answers):
    a = transitions(model)
    a_tilde = (a + a.T) / 2 + torch.eye(len(a))  # Eq. 4
    d = torch.diag(a_tilde.sum(1) ** -0.5)  # Eq. 5
    t = answers.seconds.astype(float)
    weight = (t - t.min()) / (t.max() - t.min()) + 0.25  # Eq. 2

    def update(h, outcomes, row):
        w = 1 if model.config.time == "none" else weight[row]
        e = [outcomes[k] * w if k in outcomes else e_k for k, e_k in enumerate(model.skills.weight)]
        z = torch.cat([h, torch.stack(e)], dim=1)  # Eq. 1
        for w_l in model.layers:
            z = (d @ a_tilde @ d @ z @ w_l.T).relu()  # Eq. 3
        return gated_update(model, z, h)

    def read(h, k):
        return model.output(h[k])[0] + model.bias[k]  # Eq. 8

    return trace(model, answers, no_states(model), read, update)


def moments(answers, pace=0):
    """For each of one student's answers: when it counts as asked, and when it was given."""
    elapsed, latest = -pace, None
    for stamp in answers.timestamp:
        pause = None if latest is None or np.isnan(stamp) else max(0, stamp - latest)
        asked = max(0, elapsed) + (pause if pause and pause >= 300 else 0)
        elapsed += pace if pause is None else pause
        latest = latest if np.isnan(stamp) else max(stamp, latest or stamp)
        yield asked, elapsed
