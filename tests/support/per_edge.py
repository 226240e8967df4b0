"""GCDM, RCD and the GNN baselines as their sources write them, with a vector on every edge.

Each function reads a fast model's parameters and none of its graphs or operations.
"""

import numpy as np
import torch
from torch.nn.functional import dropout, leaky_relu, linear
from torch_geometric.nn import RGCNConv
from torch_geometric.utils import scatter, softmax

from baselines.graph.concept_map import concept_map


def training_edges(model, left_out=None):
    train = model.train_answers
    kept = torch.ones(len(train), dtype=torch.bool)
    if left_out is not None:
        kept[left_out] = False
    columns = train.student, train.question, train.correct.astype(np.int64)
    return [torch.from_numpy(column)[kept] for column in columns]


def skill_edges(model):
    return torch.from_numpy(model.domain.link_question), torch.from_numpy(model.domain.link_skill)


def linear_head(model, student, question):  # Eq. 17
    both = dropout(student + question, model.config.dropout, model.training)
    return model.head.output(both)[:, 0]


def gcdm_encoder(model, left_out=None):
    config, encoder = model.config, model.encoder
    s, q, rel = training_edges(model, left_out)
    link_q, link_k = skill_edges(model)
    e_s, e_q, e_k = encoder.students, encoder.questions, encoder.skills

    def aggregate(layer, own, c, target):
        if not config.aggregator:
            return scatter(c, target, dim_size=len(own), reduce="mean")
        total = 0
        for w_n, w_a in zip(layer.aggregator.node_map, layer.aggregator.score, strict=True):
            a = torch.cat([own[target] @ w_n.T, c @ w_n.T], dim=1) @ w_a.flatten()  # Eqs. 9, 12
            alpha = softmax(leaky_relu(a, config.slope), target, num_nodes=len(own))  # Eqs. 10, 13
            total = total + scatter(alpha[:, None] * c, target, dim_size=len(own))
        return total / config.heads

    for layer in encoder.layers:
        c_sq, c_qk = e_q[q], e_k[link_k]
        if config.propagator:
            w_l, b_l, w_rel = (
                layer.propagator.weight,
                layer.propagator.bias,
                layer.propagator.relation,
            )
            joined = torch.cat([c_sq, w_rel * rel[:, None]], dim=1)
            wrong, right = (linear(joined, w_l[r], b_l[r]) for r in (0, 1))
            l_sq = torch.where(rel[:, None] == 1, right, wrong)  # Eq. 5
            l_qk = linear(torch.cat([c_qk, w_rel.expand_as(c_qk)], dim=1), w_l[2], b_l[2])  # Eq. 7
            c_sq, c_qk = c_sq * l_sq, c_qk * l_qk  # Eqs. 6, 8
        e_s = e_s * config.aggregator + aggregate(layer, e_s, c_sq, s)  # Eq. 11
        e_q = e_q + aggregate(layer, e_q, c_qk, link_q)  # Eq. 14
    return e_s, e_q


def gcdm(model, pairs):
    e_s, e_q = gcdm_encoder(model, pairs.row)
    return linear_head(model, e_s[pairs.student], e_q[pairs.question])


def rcd_edges(model):
    """(sources, targets) of each relation."""
    s, q, _ = training_edges(model)
    link_q, link_k = skill_edges(model)
    prerequisite, similar = map(torch.from_numpy, concept_map(model.domain, model.train_answers))
    return {
        "prerequisite": prerequisite.nonzero(as_tuple=True),
        "similar": similar.nonzero(as_tuple=True),
        "skill_from_question": (link_q, link_k),
        "question_from_skill": (link_k, link_q),
        "question_from_student": (s, q),
        "student_from_question": (q, s),
    }


def rcd(model, pairs, edges):
    k, q, s = model.skills, model.questions, model.students
    target_half = torch.randn_like(k[0]) / len(k)  # any value: the fast model has none

    def message(layer, name, sources, targets):
        relation, (source, target) = layer.relations[name], edges[name]
        z_source, z_target = relation.map(sources)[source], relation.map(targets)[target]
        score = torch.cat([z_source, z_target], dim=1) @ torch.cat([relation.score, target_half])
        alpha = softmax(score, target, num_nodes=len(targets))
        return scatter(alpha[:, None] * z_source, target, dim_size=len(targets))

    def fuse(layer, node, **sources):
        messages = {name: message(layer, name, source, node) for name, source in sources.items()}
        scores = [layer.mixers[name](torch.cat([node, m], dim=1)) for name, m in messages.items()]
        shares = torch.cat(scores, dim=1).softmax(1)
        return node + sum(shares[:, [i]] * m for i, m in enumerate(messages.values()))

    for layer in model.layers:
        k, q, s = (
            fuse(layer, k, prerequisite=k, similar=k, skill_from_question=q),
            fuse(layer, q, question_from_skill=k, question_from_student=s),
            s + message(layer, "student_from_question", q, s),
        )
    pair, skill = q_matrix(model.domain)[pairs.question].nonzero(as_tuple=True)
    proficiency = model.proficiency(torch.cat([s[pairs.student[pair]], k[skill]], dim=1)).sigmoid()
    difficulty = model.difficulty(torch.cat([q[pairs.question[pair]], k[skill]], dim=1)).sigmoid()
    o = model.output(proficiency - difficulty).sigmoid()[:, 0]
    return scatter(o, pair, dim_size=len(pairs.student), reduce="mean").logit()


def q_matrix(domain):
    matrix = torch.zeros(domain.questions, domain.skills, dtype=torch.bool)
    matrix[domain.link_question, domain.link_skill] = True
    return matrix


def edge_index(model, left_out=None):
    """The cognitive graph with reverse edges, and the edges' types."""
    s, q, rel = training_edges(model, left_out)
    link_q, link_k = skill_edges(model)
    students, questions = model.domain.students, model.domain.questions
    answers = torch.stack([s, students + q])
    links = torch.stack([students + link_q, students + questions + link_k])
    index, kind = torch.cat([answers, links], dim=1), torch.cat([rel, torch.full_like(link_q, 2)])
    return torch.cat([index, index.flip(0)], dim=1), kind.repeat(2)


def pyg(model, pairs, graph):
    """The model's PyG layers, called as PyG documents. `graph` has no edge types."""
    x = model.nodes
    for depth, layer in enumerate(model.layers):
        x = x.relu() if depth else x
        x = layer(x, *edge_index(model, pairs.row)) if type(layer) is RGCNConv else layer(x, graph)
    return linear_head(model, x[pairs.student], x[model.domain.students + pairs.question])


def monotone_head(head, x):
    x = (x @ head.first + head.first_bias).sigmoid()
    x = ((x - 0.5) @ head.second.weight.T + head.second.bias).sigmoid()
    return ((x - 0.5) @ head.output.weight.T + head.output.bias)[:, 0]
