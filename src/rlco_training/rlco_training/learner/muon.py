"""Muon (Jordan et al., 2024): each layer's step keeps its gradient's singular vectors, at even singular values."""

from collections import defaultdict

import torch
from torch import Tensor
from torch.nn import functional

from rlco_training.hardware import Hardware
from rlco_training.learner.layers import padding
from rlco_training.learner.weights import Weights

_DECAY = 0.01
_ADAM_STEP_SIZE = 0.2
"""The usual root mean square of Adam's step. Muon's is scaled to it, so that one learning rate suits both."""
_NEWTON_SCHULZ = [(3.4445, -4.775, 2.0315)] * 5


class Muon:
    """Works on stacks of matrices. A GPU pays by the launch, so there all layers are padded into one stack."""

    def __init__(self, weights: Weights, hardware: Hardware) -> None:
        self._vector, self._dtype = weights.vector, hardware.dtype
        count = len(weights.vector)
        places = torch.arange(count, device=hardware.device)
        self._sizes, self._decays = torch.ones_like(weights.vector), torch.zeros_like(weights.vector)
        groups = defaultdict(list)
        for matrix in weights.matrices(places):
            wide = matrix.T if len(matrix) > matrix.shape[1] else matrix
            groups[() if hardware.on_cuda else _size_class(*wide.shape)].append(wide)
            self._sizes[matrix], self._decays[matrix] = _ADAM_STEP_SIZE * wide.shape[1] ** 0.5, _DECAY
        self._stacks = [_stacked(group, filler=count).int() for group in groups.values()]

        flat = torch.cat([stack.flatten() for stack in self._stacks])
        (used,) = (flat < count).nonzero(as_tuple=True)
        self._sources = places.index_put((flat[used],), count + used).int()

    def direction(self, momentum: Tensor, otherwise: Tensor) -> Tensor:
        """Uphill, laid out as the weights are. Biases and the like take their entries from `otherwise`."""
        padded = functional.pad(momentum, (0, 1))
        stacks = (padded.index_select(0, stack.flatten()).view(stack.shape) for stack in self._stacks)
        choices = torch.cat([otherwise, *(orthogonalised(stack, self._dtype).flatten() for stack in stacks)])
        return choices.index_select(0, self._sources) * self._sizes + self._decays * self._vector


def orthogonalised(stack: Tensor, dtype: torch.dtype) -> Tensor:
    """The same singular vectors, with singular values near 1. Frames are so alike that a few would swamp the rest."""
    result = (stack / (stack.square().sum((1, 2), keepdim=True).sqrt() + 1e-12)).to(dtype)
    for a, b, c in _NEWTON_SCHULZ:
        gram = result @ result.mT
        result = torch.baddbmm(result, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), result, beta=a)
    return result.float()


def _size_class(rows: int, columns: int) -> tuple[int, int]:
    """Within one, padding costs a CPU less than separate calls would."""
    return -(-rows // 32), -(-columns // 192)


def _stacked(matrices: list[Tensor], filler: int) -> Tensor:
    rows, columns = (max(m.shape[axis] for m in matrices) for axis in (0, 1))
    alike = [functional.pad(m, (0, columns - m.shape[1], 0, rows - len(m)), value=filler) for m in matrices]
    return functional.pad(torch.stack(alike), padding(columns) + padding(rows), value=filler)
