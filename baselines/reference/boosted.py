"""Gradient-boosted trees on a student's history: the reference that a tracer has to beat."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

from edugraph_core.axes import QUESTIONS, SKILLS, Axes
from edugraph_core.data import Answers, Domain, Floats, Ids, Queries, positions
from edugraph_core.protocol import LogRange, Model, SearchSpace, Validate, Weights, require
from edugraph_core.sequences.clock import Clock, last_seen
from edugraph_core.sequences.pairs import looked_up, pairs_in, pairs_of
from edugraph_core.sequences.tallies import Topics, tallies
from edugraph_core.skill_graphs import skill_matrix

FOLDS = 10
DECAYS = 0, 0.6, 0.9, 0.98, 1
FEWEST_TO_STOP_EARLY = 20
"""Answers of the rarer outcome. With fewer, none can be spared to judge when to stop."""
TREE_TYPES = ["sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor"]
"""What skops may build beyond its own list, when it reads the trees back."""


@dataclass(frozen=True, kw_only=True)
class BoostedConfig:
    lr: float = 0.05
    trees: int = 500
    """The most. It stops once ten more gain nothing on a tenth of the training rows."""
    leaves: int = 31
    leaf_size: int = 50
    feature_share: float = 0.5
    smoothing: float = 5.0
    """A mean residual counts so many more answers, with a residual of 0."""

    def __post_init__(self) -> None:
        require(all(0 < x < np.inf for x in vars(self).values()), "each setting must be above 0")
        require(self.leaves > 1, "leaves must be above 1")
        require(self.feature_share <= 1, "feature_share must be at most 1")


class Boosted(Model):
    """Its features come from earlier answers, or from other folds of the training students."""

    Config = BoostedConfig
    zero_is_typical = True
    axes: ClassVar[Axes] = {"skill": (SKILLS,), "question": (QUESTIONS, None)}
    search_space: ClassVar[SearchSpace] = {
        "lr": LogRange(0.02, 0.1),
        "leaves": (7, 15, 31, 63),
        "leaf_size": (20, 50, 200),
        "feature_share": (0.2, 0.5, 1.0),
        "smoothing": LogRange(2, 20),
    }

    def __init__(self, config: BoostedConfig, domain: Domain, train: Answers) -> None:
        self.config, self.domain, self.train = config, domain, train
        skills = skill_matrix(domain)
        self.shares = (skills / skills.sum(1)[:, None]).tocsr()

    def counted(self, answers: Answers) -> Weights:
        """The mean, and shrunken mean residuals by skill, by question and by pair, in turn."""
        question, smoothing = answers.question, self.config.smoothing

        def shrunken(group: Ids, groups: int) -> Floats:
            count = np.bincount(group, minlength=groups)
            return np.column_stack([np.bincount(group, left, groups) / (count + smoothing), count])

        mean = (answers.correct.sum(dtype=float) + 1) / (len(answers) + 2)
        left, shares = answers.correct - mean, self.shares[question]
        skill = left @ shares / (shares.sum(0) + smoothing)
        left -= shares @ skill
        of_question = shrunken(question, self.domain.questions)
        left -= of_question[question, 0]
        pairs, pair = np.unique(pairs_in(answers), return_inverse=True)
        return {
            "mean": np.array([mean]),
            "skill": skill,
            "question": of_question,
            "pairs": pairs,
            "pair": shrunken(pair, len(pairs)),
        }

    def of_questions(self, counted: Weights, question: Ids) -> Floats:
        """[questions, 4]: the chance, the skill's residual, the question's, and its answers."""
        skill, own = self.shares[question] @ counted["skill"], counted["question"][question]
        return np.column_stack([(counted["mean"] + skill + own[:, 0]).clip(0, 1), skill, own])

    def features(self, counted: Weights, history: Answers, asked: Queries) -> Floats:
        clock, last = Clock.of(history), last_seen(history, asked)
        residual = history.correct - self.of_questions(counted, history.question)[:, 0]
        n, one = len(DECAYS), np.ones(len(history))
        latest = history.correct, clock.elapsed, positions(history.student)
        values = np.column_stack([*[residual] * n, *[one] * n, *latest])
        kept = np.tile([*DECAYS * 2, 0, 0, 0.0], (len(history), 1))
        sums = tallies(self.domain, history, kept, values, asked)
        residuals, weights, (outcome, then, step) = sums[:, :n], sums[:, n:-3], sums[:, -3:].T
        topics, count = Topics(self.domain, asked.question), weights[:, -1]
        now = clock.at(last, asked.timestamp)[topics.owner]
        recent = np.where(count, [outcome, now - then, asked.seen[topics.owner] - step], -1)
        past = np.column_stack([residuals / (weights + 1), count, *recent])
        pair = looked_up(counted["pairs"], counted["pair"], pairs_of(history, last, asked.question))
        known = self.of_questions(counted, asked.question)
        return np.hstack([known, pair, known[:, :1] + pair[:, :1], topics.by_question(past)])

    def fit(self, validate: Validate, device: str) -> None:
        train, config = self.train, self.config
        fold = np.unique(train.student, return_inverse=True)[1] % FOLDS
        folds = [(self.counted(train[fold != n]), train[fold == n]) for n in np.unique(fold)]
        features = np.vstack([self.features(c, own, Queries.of(own)) for c, own in folds])
        correct = np.concatenate([own.correct for _, own in folds])
        require(np.ptp(correct) > 0, "it needs both right and wrong answers")
        self.tables = self.counted(train)
        self.trees = HistGradientBoostingClassifier(
            learning_rate=config.lr,
            max_iter=config.trees,
            max_leaf_nodes=config.leaves,
            min_samples_leaf=config.leaf_size,
            max_features=config.feature_share,
            early_stopping=bool(min(correct.sum(), (1 - correct).sum()) >= FEWEST_TO_STOP_EARLY),
            random_state=0,
        ).fit(features, correct)
        validate(-self.trees.train_score_[-1] if len(self.trees.train_score_) else 0)

    def predict(self, answers: Answers) -> Floats:
        return self.predict_ahead(answers, Queries.of(answers))

    def predict_ahead(self, history: Answers, asked: Queries) -> Floats:
        return self.trees.predict_proba(self.features(self.tables, history, asked))[:, 1]

    def weights(self) -> Weights:
        """The trees are in skops's format, which only the same scikit-learn is sure to read."""
        from skops.io import dumps

        return self.tables | {"trees": np.frombuffer(dumps(self.trees), np.uint8)}

    def load(self, weights: Weights) -> None:
        from skops.io import loads

        self.tables = {name: array for name, array in weights.items() if name != "trees"}
        self.trees = loads(weights["trees"].tobytes(), trusted=TREE_TYPES)
