import numpy as np
import pytest
import torch
from hypothesis import given
from torch.nn.functional import softplus

from baselines.neural.ncdm import NCDM, NCDMConfig
from baselines.psychometric.dina import DINA, DINAConfig
from baselines.psychometric.irt import IRT, IRTConfig
from baselines.psychometric.mirt import MIRT, MIRTConfig
from baselines.reference.history_logistic import HistoryConfig, HistoryLogistic
from baselines.reference.question_mean import QuestionMean, QuestionMeanConfig
from edugraph_core.data import Answers, Domain
from edugraph_core.training import Trainer

from support import per_edge
from support.graphs import batch_and_all_pairs, random_data, scrambled, seeds


def prepared(model_class, config, seed):
    domain, answers = random_data(seed)
    model = scrambled(model_class(config, domain, answers), seed)
    return model, batch_and_all_pairs(domain, answers)[1]


@pytest.mark.parametrize("parameters", [1, 2, 3])
def test_irt_is_the_item_response_function(parameters):
    model, pairs = prepared(IRT, IRTConfig(parameters=parameters), 0)
    rows = model.questions[:, pairs.question]
    a = softplus(rows[1]) if parameters > 1 else 1
    c = rows[2].sigmoid() if parameters > 2 else 0
    expected = c + (1 - c) / (1 + torch.exp(-1.702 * a * (model.ability[pairs.student] - rows[0])))
    torch.testing.assert_close(model(pairs).sigmoid(), expected)


def test_mirt_is_a_dot_product():
    model, pairs = prepared(MIRT, MIRTConfig(), 0)
    expected = model.ability @ softplus(model.discrimination).T - model.difficulty
    torch.testing.assert_close(model(pairs), expected.flatten())


@pytest.mark.parametrize("training", [True, False])
@given(seed=seeds)
def test_dina_is_a_noisy_and_gate(training, seed):
    model, pairs = prepared(DINA, DINAConfig(), seed)
    theta, q = model.train(training).students.dense(), per_edge.q_matrix(model.domain)
    mastery, train = theta.sigmoid() if training else (theta >= 0).double(), model.train_answers
    for student in range(len(theta) * (not training)):
        answers = q[train.question[train.student == student]].sum(0)
        usual = ((answers * mastery[student]).sum() + 1) / (answers.sum() + 2)
        mastery[student, answers == 0] = usual
    eta = (mastery[pairs.student] ** q[pairs.question]).prod(1)
    slip, guess = 0.4 * model.noise[:, pairs.question].sigmoid()
    with torch.set_grad_enabled(training):
        torch.testing.assert_close(model(pairs).sigmoid(), (1 - slip) * eta + guess * (1 - eta))


def test_dina_does_not_take_an_untried_skill_as_mastered():
    domain = Domain(2, 2, 2, np.arange(2), np.arange(2), ordered=False)
    train = Answers(np.repeat([0, 1], 3), np.zeros(6, int), np.repeat([0.0, 1], 3), np.ones(6))
    model = DINA(DINAConfig(init_std=0), domain, train)
    model.students.values.data = torch.tensor([-9.0, 9.0])
    chance = model.predict(Answers.unanswered(np.arange(2), np.ones(2, int)))
    # Slip and guess are 0.2. One student has 1 mastered of 5, and the other 4 of 5.
    assert chance == pytest.approx([0.2 + 0.6 * 1 / 5, 0.2 + 0.6 * 4 / 5])
    assert model.mastery()[:, 1] == pytest.approx([1 / 5, 4 / 5], abs=1e-3)


@given(seeds)
def test_ncdm_equals_its_dense_form(seed):
    model, pairs = prepared(NCDM, NCDMConfig(dropout=0), seed)
    q = per_edge.q_matrix(model.domain)
    difficulty = torch.zeros(q.shape).double().masked_scatter(q, model.difficulty)
    gap = model.students.dense()[pairs.student].sigmoid() - difficulty[pairs.question].sigmoid()
    x = q[pairs.question] * gap * 10 * model.discrimination[pairs.question, None].sigmoid()
    torch.testing.assert_close(model(pairs), per_edge.monotone_head(model.head, x))


def test_more_mastery_never_lowers_a_trained_ncdm():
    domain, answers = random_data(4)
    model = NCDM(NCDMConfig(lr=0.05), domain, answers)
    Trainer(model).epoch()
    assert all(weight.min() >= 0 for weight in model.head.constrained())
    before = model.predict(answers)
    model.students.values.data += 1
    assert (model.predict(answers) >= before).all()


def hand_made():
    """One student: right, right and wrong on question 0. Question 1 shares its only skill."""
    correct = np.array([1, 1, 0], np.float32)
    train = Answers(np.zeros(3, int), np.zeros(3, int), correct, correct)
    return Domain(1, 2, 1, np.arange(2), np.zeros(2, int), True), train


def test_question_mean_by_hand():
    model = QuestionMean(QuestionMeanConfig(smoothing=1), *hand_made())
    model.fit(lambda loss: 0, "cpu")
    skill = (2 + 3 / 5) / 4
    assert model.rate == pytest.approx([(2 + skill) / 4, skill])


def test_history_features_count_earlier_answers_only():
    domain, train = hand_made()
    counts = HistoryLogistic(HistoryConfig(), domain, train).features(train)["history"].toarray()
    assert np.expm1(counts).round().tolist() == [[0, 0, 0, 0], [1, 0, 1, 0], [2, 0, 2, 0]]
