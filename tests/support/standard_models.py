"""The standard models as their equations stand: one student and one answer at a time."""

import itertools
import math

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy, layer_norm, softplus

from support.per_edge import monotone_head, q_matrix
from support.per_step import moments, skills_of


def histories(model, answers):
    """For each student, a (question, skills, outcome) for each answer."""
    for student in np.unique(answers.student):
        own = answers[answers.student == student]
        pairs = zip(own.question, own.correct, strict=True)
        yield [(q, skills_of(model.domain, q), int(y)) for q, y in pairs]


def mean(table, rows):
    return sum(table[row] for row in rows) / len(rows)


def block(layer, x, values, gamma=None):
    """A list of vectors to another."""
    size, out = len(x[0]) // layer.heads, []
    keys = [layer.key(y) for y in values] if layer.key else [layer.query(z) for z in x]
    for t, own in enumerate(x):
        seen, heads = range(t if layer.strict else t + 1), []
        for head in range(layer.heads):
            part = slice(head * size, (head + 1) * size)
            if not seen:
                heads.append(torch.zeros(size))
                continue
            query = layer.query(own)[part]
            scores = torch.stack([query @ keys[u][part] for u in seen]) / math.sqrt(size)
            if gamma is not None:
                plain = scores.detach().softmax(0)
                distance = torch.stack([((t - u) * plain[u + 1 :].sum()).sqrt() for u in seen])
                scores = scores * (-softplus(gamma[head]) * distance).exp()
            heads.append(
                sum(w * layer.value(values[u])[part] for u, w in enumerate(scores.softmax(0)))
            )
        z = own + layer.output(torch.cat(heads).double())
        z = layer_norm(z, z.shape, *layer.norms[0].parameters())
        if layer.feed:
            z = z + layer.feed[3](layer.feed[0](z).relu())
            z = layer_norm(z, z.shape, *layer.norms[1].parameters())
        out.append(z)
    return out


def output_network(model, outputs, questions):
    first, second, last = model.output[::3]
    pairs = zip(outputs, questions, strict=True)
    return [last(second(first(torch.cat(pair)).relu()).relu())[0] for pair in pairs]


def sakt(model, history):
    x = [mean(model.skills.weight, skills) for _, skills, _ in history]
    y = [
        mean(model.outcomes.weight, [2 * k + right for k in skills]) + model.positions.weight[t]
        for t, (_, skills, right) in enumerate(history)
    ]
    for layer in model.blocks:
        x = block(layer, x, y)
    return [model.output[1](z)[0] for z in x]


def rasch(model, history):
    """c, d, the difficulty and the outcome of each answer."""
    has_ids = q_matrix(model.domain).sum(0).max() > 1
    for question, skills, right in history:
        c, d = mean(model.concepts.weight, skills), mean(model.variations.weight, skills)
        yield c, d, model.difficulties[question] * has_ids, right


def simplekt(model, history):
    width, parts = model.config.width, list(rasch(model, history))

    def position(t):
        angles = [t / 10_000 ** (2 * i / width) for i in range(width // 2)]
        return torch.tensor([wave(angle) for angle in angles for wave in (math.sin, math.cos)])

    questions = [c + m * d for c, d, m, _ in parts]
    x = [z + position(t) for t, z in enumerate(questions)]
    y = [c + model.answers.weight[r] + position(t) for t, (c, _, _, r) in enumerate(parts)]
    for layer in model.blocks:
        x = block(layer, x, y)
    return output_network(model, x, questions)


def akt(model, history):
    parts, g, f = list(rasch(model, history)), model.answers.weight, model.answer_variations.weight
    x = questions = [c + mu * d for c, d, mu, _ in parts]
    y = [c + g[right] + mu * (f[right] + d) for c, d, mu, right in parts]
    for layer in model.over_y:
        y = block(layer, y, y, layer.gamma)
    for first, second in zip(model.over_x, model.retrievers, strict=True):
        x = block(second, block(first, x, x, first.gamma), y, second.gamma)
    return output_network(model, x, questions)


def dkvmn(model, history):
    memory, logits = model.first, []
    for _, skills, right in history:
        k, v = mean(model.skills, skills), mean(model.outcomes, [2 * k + right for k in skills])
        w = (model.keys @ k).softmax(0)
        joined = torch.cat([model.of_read.weight, model.of_skill.weight], dim=1)
        summary = (joined @ torch.cat([w @ memory, k]) + model.of_skill.bias).tanh()
        logits.append(model.output[1](summary)[0])
        memory = memory * (1 - w.outer(model.erase(v).sigmoid())) + w.outer(model.add(v).tanh())
    return logits


def chances(equations, model, answers):
    logits = [x for history in histories(model, answers) for x in equations(model, history)]
    return torch.stack(logits).sigmoid()


def dkt_plus_loss(model, answers):
    config, following, current, changes = model.config, [], [], []
    for history in histories(model, answers):
        state, outputs = None, []
        for (_, skills, right), (_, then, then_right) in itertools.pairwise(history):
            x = mean(model.outcomes.weight, [2 * k + right for k in skills])
            hidden, state = model.lstm(x[None], state)
            outputs.append(model.output(hidden[0]).sigmoid())
            following.append((mean(outputs[-1], then), then_right))
            current.append((mean(outputs[-1], skills), right))
        changes += [after - before for before, after in itertools.pairwise(outputs)]

    def entropy(pairs):
        chance, right = zip(*pairs, strict=True)
        return binary_cross_entropy(torch.stack(chance), torch.tensor(right).double())

    l1, l2 = (
        sum(change.norm(p) ** p for change in changes) / max(1, len(changes)) / model.domain.skills
        for p in (1, 2)
    )
    waviness = config.waviness_l1 * l1 + config.waviness_l2 * l2
    return entropy(following) + config.reconstruction * entropy(current) + waviness


def bkt_paths(parameters, correct):
    """Each path of the hidden state, with its chance of occurring and giving these answers."""
    prior, learn, forget, guess, slip = parameters
    for path in itertools.product((0, 1), repeat=len(correct)):
        chance = prior if path[0] else 1 - prior
        for before, after in itertools.pairwise(path):
            switch = forget if before else learn
            chance *= switch if before != after else 1 - switch
        for known, right in zip(path, correct, strict=True):
            p = 1 - slip if known else guess
            chance *= p if right else 1 - p
        yield path, chance


def bkt(model, answers):
    def update(known, skills, right):
        known = known.copy()
        for k in skills:
            _, learn, forget, guess, slip = model.parameters[k]
            yes = known[k] * (1 - slip if right else slip)
            after = yes / (yes + (1 - known[k]) * (guess if right else 1 - guess))
            known[k] = after * (1 - forget) + (1 - after) * learn
        return known

    for history in histories(model, answers):
        known, _, _, guess, slip = model.parameters.T
        for _, skills, right in history:
            yield mean(known * (1 - slip) + (1 - known) * guess, skills)
            known = update(known, skills, right)


def best_lr(model, answers):
    """PFA too, which has no weights for the question or the whole history."""
    w = {
        name: x * model.std.get(name.partition("/")[0] + "_std", 1)
        for name, x in model.fitted.items()
    }
    for history in histories(model, answers):
        for t, (question, skills, _) in enumerate(history):
            logit = w["intercept"][0]
            for k in skills:
                past = [y for _, others, y in history[:t] if k in others]
                logit += w["skill"][k] + w["skill_history/attempts"][k] * math.log(1 + len(past))
                logit += w["skill_history/successes"][k] * math.log(1 + sum(past))
            if "question" in w:
                same, every = (
                    [y for q, _, y in history[:t] if q == question],
                    [y for *_, y in history[:t]],
                )
                counts = len(same), sum(same), len(every), sum(every)
                logit += w["question"][question] + w["history"] @ np.log1p(counts)
            yield 1 / (1 + math.exp(-logit))


def das3h(model, answers):
    w = {
        name: x * model.std.get(name.partition("/")[0] + "_std", 1)
        for name, x in model.fitted.items()
    }
    days = {"hour": 1 / 24, "day": 1, "week": 7, "month": 30, "ever": math.inf}
    for student, history in zip(np.unique(answers.student), histories(model, answers), strict=True):
        asked, given = zip(*moments(answers[answers.student == student]), strict=True)
        for t, (question, skills, _) in enumerate(history):
            logit = w["intercept"][0] + w["question"][question] + w["skill"][skills].sum()
            for k, (name, length) in itertools.product(skills, days.items()):
                past = [
                    y
                    for (_, others, y), then in zip(history[:t], given, strict=False)
                    if k in others and asked[t] - then < length * 86_400
                ]
                logit += w[f"skill_history/attempts/{name}"][k] * math.log(1 + len(past))
                logit += w[f"skill_history/successes/{name}"][k] * math.log(1 + sum(past))
            yield 1 / (1 + math.exp(-logit))


def kancd(model, pairs, vectors=None):
    students, questions, skills = vectors or (model.students, model.questions, model.skills)
    proficiency = model.proficiency(students[pairs.student, None] * skills).sigmoid()[..., 0]
    difficulty = model.difficulty(questions[pairs.question, None] * skills).sigmoid()[..., 0]
    discrimination = 10 * model.discrimination[pairs.question, None].sigmoid()
    x = q_matrix(model.domain)[pairs.question] * (proficiency - difficulty) * discrimination
    return monotone_head(model.head, x)


def kscd(model, pairs):
    def sense(layer, node, k):
        levels = (model.skills @ node).sigmoid() - 0.5
        joined = torch.cat([layer.of_levels, layer.of_skill], dim=1)
        return (joined @ torch.cat([levels, model.skills[k]])).sigmoid()

    def one(student, question):
        gaps = [
            sense(model.proficiency, model.students[student], k)
            - sense(model.difficulty, model.questions[question], k)
            for k in skills_of(model.domain, question)
        ]
        return sum(model.output(gap)[0].sigmoid() for gap in gaps) / len(gaps)

    return torch.stack(list(map(one, pairs.student.tolist(), pairs.question.tolist()))).logit()


def orcdf_vectors(model, correct):
    domain, train = model.domain, model.train_answers
    sizes, graphs = [domain.students, domain.questions, domain.skills], []
    for outcome in (1, 0):
        a = torch.zeros(domain.nodes, domain.nodes).double()
        for row in np.flatnonzero(correct == outcome):
            a[train.student[row], sizes[0] + train.question[row]] += 1
        a[sizes[0] : -sizes[2], -sizes[2] :] = q_matrix(domain)
        a = a + a.T + torch.eye(domain.nodes)
        d = torch.diag(a.sum(1) ** -0.5)
        graphs.append(d @ a @ d)
    right = wrong = torch.cat([model.students, model.questions, model.skills])
    layers = [right]
    for _ in range(model.config.layers):
        right, wrong = graphs[0] @ right, graphs[1] @ wrong
        layers.append(model.join(torch.cat([right, wrong], dim=1)))
    return torch.stack(layers).mean(0).split(sizes)


def orcdf(model, pairs):
    return kancd(model, pairs, orcdf_vectors(model, model.train_answers.correct))
