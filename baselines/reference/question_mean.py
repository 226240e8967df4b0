"""The plainest reference model: how often the question is answered correctly."""

from dataclasses import dataclass
from typing import ClassVar

from edugraph_core.axes import QUESTIONS, Axes
from edugraph_core.data import Answers, Domain, Floats
from edugraph_core.losses import log_loss
from edugraph_core.protocol import LogRange, Model, SearchSpace, Validate, Weights, require
from edugraph_core.rates import question_rates


@dataclass(frozen=True, kw_only=True)
class QuestionMeanConfig:
    smoothing: float = 5.0
    """How many answers the backed-off rate is worth."""

    def __post_init__(self) -> None:
        require(self.smoothing > 0, "smoothing must be above 0")


class QuestionMean(Model):
    """The question's training rate, smoothed toward its skills' rate. It ignores the student."""

    Config = QuestionMeanConfig
    axes: ClassVar[Axes] = {"rate": (QUESTIONS,)}
    search_space: ClassVar[SearchSpace] = {"smoothing": LogRange(0.5, 50)}

    def __init__(self, config: QuestionMeanConfig, domain: Domain, train: Answers) -> None:
        self.smoothing, self.domain, self.train = config.smoothing, domain, train

    def fit(self, validate: Validate, device: str) -> None:
        train = self.train
        self.rate = question_rates(self.domain, train, self.smoothing)
        validate(log_loss(train.correct, self.predict(train)))

    def predict(self, answers: Answers) -> Floats:
        return self.rate[answers.question]

    def weights(self) -> Weights:
        return {"rate": self.rate}

    def load(self, weights: Weights) -> None:
        self.rate = weights["rate"]
