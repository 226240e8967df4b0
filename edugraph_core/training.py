"""The one trainer that all gradient models share."""

import math
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits
from torch.optim.adam import adam

from edugraph_core.axes import Axes, student_axes
from edugraph_core.data import Answers, Domain
from edugraph_core.protocol import (
    PRIOR,
    Model,
    Start,
    UnsuitableError,
    Validate,
    Weights,
    require,
)
from edugraph_core.seeding import built
from edugraph_core.students import STEPS, fit_own, prior

COUNTED = "counted/"


@dataclass(frozen=True, kw_only=True)
class TrainingConfig:
    lr: float = 1e-3
    batch_size: int = 1024
    epochs: int = 50
    patience: int = 5
    least_gain: float = 1e-4
    """Training stops once `patience` epochs have raised the best validation score by no more."""
    weight_decay: float = 0.0
    clip: float = 0.0
    """The largest size of a gradient entry; 0 leaves gradients as they are."""

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if isinstance(value, int | float):
                require(0 <= value < math.inf, f"{field.name} must be 0 or more")
        for name in ("lr", "batch_size", "epochs", "patience", "width", "heads"):
            require(getattr(self, name, 1) > 0, f"{name} must be above 0")
        require(getattr(self, "dropout", 0) < 1, "dropout must be below 1")


class GradientModel(nn.Module, Model):
    """A module whose `forward` maps a batch to logits, trained by Adam on cross-entropy."""

    Config: ClassVar[type[TrainingConfig]] = TrainingConfig

    def __init__(self, config: Any, domain: Domain, train: Answers) -> None:
        super().__init__()
        self.config = config
        self.domain = domain
        self.train_answers = train
        self.counted: Weights = {}
        """Arrays worked out from the training rows, such as a graph between skills. They are
        saved and restored with the parameters, so read them here each time."""

    @cached_property
    def _first_parameter(self) -> Tensor:
        return next(self.parameters())

    @property
    def device(self) -> torch.device:
        return self._first_parameter.device

    def tensor(self, array: NDArray[np.number]) -> Tensor:
        """`array` on the model's device and, if it holds fractions, in the model's precision."""
        like = self._first_parameter
        dtype = like.dtype if array.dtype.kind == "f" else None
        return torch.as_tensor(array, dtype=dtype, device=like.device)

    @abstractmethod
    def batches(self) -> Iterator[tuple[Any, Tensor]]:
        """One shuffled epoch of (input of `forward`, outcomes) pairs."""

    def loss(self, batch: Any, correct: Tensor) -> Tensor:
        """Override this to add a term of your own."""
        return binary_cross_entropy_with_logits(self(batch), correct)

    def after_step(self) -> None:
        """Runs without gradients after each update: the place to enforce a constraint."""

    def fit(self, validate: Validate, device: str) -> None:
        """Train until validation stops improving, and keep the best epoch's weights."""
        trainer = Trainer(self.to(device))
        best, best_weights = [-math.inf], self.weights()
        for epoch in range(self.config.epochs):
            loss = trainer.epoch()
            if not math.isfinite(loss):
                raise FloatingPointError(f"training diverged in epoch {epoch + 1}; lower lr")
            score = validate(loss)
            if score > best[-1]:
                best_weights = self.weights()
            best.append(max(best[-1], score))
            if best[-1] <= best[max(0, epoch + 1 - self.config.patience)] + self.config.least_gain:
                break
        self.load(best_weights)

    def refit(self, start: Start) -> Weights:
        """A few more epochs from the earlier weights. Students' own parameters need them all."""
        parameters = dict(self.named_parameters())
        earlier = {name: start.state[name] for name in parameters.keys() & start.state.keys()}
        self.load(start.merged(self.weights()) | earlier)
        held = []
        for name, values in earlier.items():
            if not start.free[name].any():
                parameters[name].requires_grad_(False)
            elif not start.free[name].all():
                free = torch.tensor(start.free[name])
                held.append((parameters[name], free, torch.tensor(values)))
        if any(parameter.requires_grad for parameter in parameters.values()):
            trainer = Trainer(self, held)
            for _ in range(
                math.ceil(self.config.epochs * (1 if self.students_own else start.effort))
            ):
                if not math.isfinite(trainer.epoch()):
                    raise FloatingPointError("training diverged")
        return start.merged(self.state())

    def weights(self) -> Weights:
        tensors = {name: value.cpu().numpy().copy() for name, value in self.state_dict().items()}
        return tensors | {COUNTED + name: array for name, array in self.counted.items()}

    def load(self, weights: Weights) -> None:
        self.counted.update({name: weights[COUNTED + name] for name in self.counted})
        self.load_state_dict({name: torch.tensor(weights[name]) for name in self.state_dict()})
        self.eval()

    @cached_property
    def students_own(self) -> Axes:
        return student_axes(lambda *on: built(type(self), self.config, *on).weights(), self.domain)

    def state(self) -> Weights:
        """The students' own parameters give way to their priors."""
        state, parameters = self.weights(), dict(self.named_parameters())
        trained = np.bincount(self.train_answers.student, minlength=self.domain.students) > 0
        for name, axes in self.students_own.items():
            values = state.pop(name)
            if name in parameters:
                state |= prior(name, values, axes, trained)
        return state

    def sample_state(self) -> Weights:
        return self.state()

    def parameter_count(self) -> int:
        return sum(parameter.numel() for parameter in self.parameters() if parameter.requires_grad)

    def constants(self) -> Weights:
        parameters = dict(self.named_parameters(remove_duplicate=False))
        return {name: x for name, x in self.weights().items() if name not in parameters}

    def resume(self, state: Weights, steps: int = STEPS) -> None:
        """With `steps` at 0, every student stays at the prior's mean."""
        own = {n: p for n, p in self.named_parameters() if f"{PRIOR}{n}/mean" in state}
        self.load(self.weights() | state)
        self.requires_grad_(False)
        if own:
            fit_own({n: p.requires_grad_() for n, p in own.items()}, state, self.own_losses, steps)

    def own_losses(self) -> Iterator[Tensor]:
        """The losses of all training answers, summed in parts, to fit the students' parameters."""
        raise UnsuitableError("only a DiagnosisModel can fit parameters to a new student")


class Trainer:
    """Adam's state for one model.

    Gradients go straight from autograd to torch's fused update. For models this small, the
    bookkeeping of `.grad` and `torch.optim.Adam` would take longer than the arithmetic.
    """

    def __init__(
        self, model: GradientModel, held: Sequence[tuple[Tensor, Tensor, Tensor]] = ()
    ) -> None:
        """`held` has parameters, where each is free to change, and its values elsewhere."""
        self.model, self.held = model, held
        self.parameters: list[Tensor] = [p for p in model.parameters() if p.requires_grad]
        self.means = [torch.zeros_like(p) for p in self.parameters]
        self.squares = [torch.zeros_like(p) for p in self.parameters]
        self.steps = [torch.zeros((), device=p.device) for p in self.parameters]

    def epoch(self) -> float:
        """Train on every batch once, and return the mean loss."""
        self.model.train()
        losses = [self.step(batch, correct) for batch, correct in self.model.batches()]
        self.model.eval()
        return torch.stack(losses).mean().item()

    def step(self, batch: Any, correct: Tensor) -> Tensor:
        config = self.model.config
        loss = self.model.loss(batch, correct)
        gradients = torch.autograd.grad(loss, self.parameters, materialize_grads=True)
        with torch.no_grad():
            dense = [gradient.contiguous() for gradient in gradients]
            if config.clip:
                for gradient in dense:
                    gradient.clamp_(-config.clip, config.clip)
            adam(
                self.parameters, dense, self.means, self.squares, [], self.steps,
                fused=True, amsgrad=False, beta1=0.9, beta2=0.999, eps=1e-8, maximize=False,
                lr=config.lr, weight_decay=config.weight_decay,
            )  # fmt: skip
            for parameter, free, values in self.held:
                torch.where(free, parameter, values, out=parameter)
            self.model.after_step()
        return loss.detach()
