"""Turns a gradient into a change of the weights, by Adam or by Muon."""

from collections.abc import Callable

from torch import Tensor

from rlco_training.hardware import Hardware
from rlco_training.learner.muon import Muon
from rlco_training.learner.ppo import PpoConfig
from rlco_training.learner.weights import Weights

_MOMENTUM, _SQUARE_MOMENTUM = 0.9, 0.999


class Optimiser:
    """Plain arithmetic, which compiles together with the clipping. torch's own take no rate per weight."""

    def __init__(self, weights: Weights, config: PpoConfig, hardware: Hardware) -> None:
        self._vector = vector = weights.vector
        self._muon = Muon(weights, hardware) if config.optimiser == "muon" else None
        self._of_critics = ~weights.of_student
        self._least_rates = config.critic_rate * self._of_critics
        self.learning_rate = vector.new_tensor(config.learning_rate)
        self.state = {"step": vector.new_zeros(()), "exp_avg": vector * 0, "exp_avg_sq": vector * 0}

    def with_student_held(self, learn: Callable[[], object], critic_rate: float) -> None:
        """Sets the rates in place, since a CUDA graph may hold them."""
        rate, least_rates = self.learning_rate.clone(), self._least_rates.clone()
        self.learning_rate.zero_()
        self._least_rates.copy_(critic_rate * self._of_critics)
        learn()
        self.learning_rate.copy_(rate)
        self._least_rates.copy_(least_rates)

    def step(self, gradient: Tensor) -> None:
        count = self.state["step"].add_(1)
        mean = self.state["exp_avg"].lerp_(gradient, 1 - _MOMENTUM)
        square = self.state["exp_avg_sq"].lerp_(gradient.square(), 1 - _SQUARE_MOMENTUM)
        uphill = mean / (1 - _MOMENTUM**count) / ((square / (1 - _SQUARE_MOMENTUM**count)).sqrt() + 1e-8)
        if self._muon is not None:
            uphill = self._muon.direction(gradient.lerp(mean, _MOMENTUM), otherwise=uphill)
        self._vector.sub_(self._least_rates.maximum(self.learning_rate) * uphill)
