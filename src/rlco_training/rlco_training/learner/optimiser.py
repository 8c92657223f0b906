"""Turns a gradient into a change of the weights, by Adam or by Muon (Jordan et al., 2024)."""

import torch
from torch import Tensor

from rlco_training.hardware import Hardware
from rlco_training.learner.ppo import PpoConfig
from rlco_training.learner.weights import Weights

_MOMENTUM = 0.9
_MUON_DECAY = 0.01
_ADAM_STEP_SIZE = 0.2
"""The usual root mean square of Adam's step. Muon's is scaled to it, so that one learning rate suits both."""
_NEWTON_SCHULZ = [(3.4445, -4.775, 2.0315)] * 5


class Optimiser:
    """torch's own Muon takes no rate that a CUDA graph can change, and uses bfloat16 even where that is emulated."""

    def __init__(self, weights: Weights, config: PpoConfig, hardware: Hardware) -> None:
        self._weights, self._config, self._dtype = weights, config, hardware.dtype
        self.learning_rate = torch.tensor(config.learning_rate, device=hardware.device)
        self._least_rates = config.critic_rate * ~weights.of_student
        self._direction = torch.zeros_like(weights.vector)
        self._adam = torch.optim.Adam(
            [self._direction], 1.0, (_MOMENTUM, 0.999), fused=True, capturable=hardware.on_cuda
        )

    @property
    def state(self) -> dict[str, Tensor]:
        return self._adam.state[self._direction]

    def step(self, gradient: Tensor) -> None:
        config, weights, direction = self._config, self._weights, self._direction
        direction.zero_().grad = gradient
        self._adam.step()
        if config.optimiser == "muon":
            momentum = gradient.lerp(self.state["exp_avg"], _MOMENTUM)
            for step, uphill, matrix in zip(*map(weights.matrices, (direction, momentum, weights.vector)), strict=True):
                size = _ADAM_STEP_SIZE * max(matrix.shape) ** 0.5
                step.copy_(-size * orthogonalised(uphill, self._dtype) - _MUON_DECAY * matrix)
        weights.vector.addcmul_(self._least_rates.maximum(self.learning_rate), direction)


def orthogonalised(matrix: Tensor, dtype: torch.dtype) -> Tensor:
    """The same singular vectors, with singular values near 1. Frames are so alike that a few would swamp the rest."""
    if len(matrix) > matrix.shape[1]:
        return orthogonalised(matrix.T, dtype).T
    result = (matrix / (matrix.norm() + 1e-12)).to(dtype)
    for a, b, c in _NEWTON_SCHULZ:
        gram = result @ result.T
        result = torch.addmm(result, torch.addmm(gram, gram, gram, beta=b, alpha=c), result, beta=a)
    return result.float()
