"""The base of the reference models that are logistic regressions."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit

from edugraph_core.data import Answers, Domain, Floats, Mask
from edugraph_core.protocol import Model, Start, Validate, Weights, require
from edugraph_core.skill_graphs import skill_matrix

Blocks = dict[str, sparse.csr_array]
OUT_OF_ROUNDS = 1
"""The status with which Newton-CG says so."""


@dataclass(frozen=True, kw_only=True)
class Stds:
    """Each `std` is that of a normal prior on a group of weights: an L2 penalty."""

    def __post_init__(self) -> None:
        require(all(0 < std < np.inf for std in vars(self).values()), "each std must be above 0")


@dataclass(frozen=True, kw_only=True)
class Priors(Stds):
    question_std: float = 0.7


class PenalisedLogistic(Model):
    """Logistic regression with a unit penalty, on features scaled by their prior's deviation."""

    zero_is_typical = True
    students_own: ClassVar[tuple[str, ...]] = ()
    """The blocks whose weights belong to students."""

    def __init__(self, config: Stds, domain: Domain, train: Answers) -> None:
        self.std, self.domain, self.train = vars(config), domain, train
        self.skills = skill_matrix(domain)

    @abstractmethod
    def features(self, answers: Answers) -> Blocks:
        """Blocks of columns, each [answers, weights], by the name of their prior."""

    def design(self, blocks: Blocks) -> sparse.csr_array:
        """It empties `blocks` as it goes, so that a large log's are not held three times over."""
        scaled = [
            blocks.pop(name) * self.std[f"{name.partition('/')[0]}_std"] for name in [*blocks]
        ]
        return sparse.hstack(scaled, format="csr")

    def logits(self, blocks: Blocks) -> Floats:
        coefficients = np.concatenate([self.fitted[name] for name in blocks])
        return self.design(blocks) @ coefficients + self.fitted["intercept"]

    def fit(self, validate: Validate, device: str) -> None:
        validate(self._minimise({}, {}, tolerance=1e-4))

    def predict(self, answers: Answers) -> Floats:
        return expit(self.logits(self.features(answers)))

    def weights(self) -> Weights:
        return self.fitted

    def load(self, weights: Weights) -> None:
        self.fitted = weights

    def state(self) -> Weights:
        return {name: x for name, x in self.weights().items() if name not in self.students_own}

    def sample_state(self) -> Weights:
        widths = _widths(self.features(self.train))
        self.load({name: np.zeros(width) for name, width in widths.items()})
        return self.state()

    def resume(self, state: Weights) -> None:
        """The students' weights minimise the same loss as in training, with all others fixed."""
        self.load(state)
        if self.students_own:
            self._minimise(state, dict.fromkeys(state, np.array(False)), tolerance=1e-8)

    def refit(self, start: Start) -> Weights:
        self.load(start.merged(self.sample_state()))
        self._minimise(start.state, start.free, tolerance=1e-4)
        return self.state()

    def _minimise(self, state: Weights, free: Mapping[str, Mask], tolerance: float) -> float:
        """From `state`, over its `free` weights and those that it lacks. It returns the loss."""
        blocks, correct = self.features(self.train), self.train.correct
        widths = _widths(blocks) | {"intercept": 1}
        design = sparse.hstack([self.design(blocks), np.ones((len(correct), 1))], format="csr")
        weights = np.concatenate([state.get(name, np.zeros(n)) for name, n in widths.items()])
        moves = np.concatenate([np.broadcast_to(free.get(k, True), n) for k, n in widths.items()])
        penalty = (np.arange(len(weights)) < len(weights) - 1)[moves]
        offset, design = design @ (weights * ~moves), design[:, moves]
        transposed, variance = design.T, np.empty(len(correct))
        # In units of its own curvature, a rare question's weight converges as soon as any.
        scale = (design.power(2).sum(0) / 4 + 1) ** -0.5

        def loss(scaled: Floats) -> tuple[float, Floats]:
            own = scaled * scale
            logits, pull = offset + design @ own, own * penalty
            value = np.logaddexp(0, logits).sum() - logits @ correct + pull @ own / 2
            chance = expit(logits)
            variance[:] = chance * (1 - chance)  # for `curved`, which is asked at the same point
            return value, (transposed @ (chance - correct) + pull) * scale

        def curved(_at: Floats, direction: Floats) -> Floats:
            own = direction * scale
            return (transposed @ (variance * (design @ own)) + own * penalty) * scale

        scaled = weights[moves] / scale
        if moves.any():
            best = minimize(loss, scaled, method="Newton-CG", jac=True, hessp=curved, tol=tolerance)
            scaled, self.converged = best.x, best.status != OUT_OF_ROUNDS
        weights[moves] = scaled * scale
        self.fitted = _by_block(weights, widths)
        return loss(scaled)[0] / len(correct)


def _widths(blocks: Blocks) -> dict[str, int]:
    return {name: block.shape[1] for name, block in blocks.items()}


def _by_block(coefficients: Floats, widths: dict[str, int]) -> Weights:
    return dict(zip(widths, np.split(coefficients, np.cumsum([*widths.values()])), strict=False))
