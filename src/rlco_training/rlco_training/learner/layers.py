"""Layers that know how their weights mirror, as the NET method needs, each in its fastest form for the device."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from rlco_training.mirror import Mirror, paired

_ALIGNMENT = 8
_LEAST_BATCH = 256


def padding(width: int) -> tuple[int, int]:
    """Zeros to put before and after a width, without which tensor cores run at a fraction of their rate."""
    return 0, -width % _ALIGNMENT


class MirroredLinear(nn.Linear):
    """Equivariant, f(mirror x) = mirror f(x), exactly when its parameters equal their mirror images."""

    def __init__(self, inputs: Mirror, outputs: Mirror) -> None:
        super().__init__(len(inputs), len(outputs))
        self.inputs, self.outputs = inputs, outputs

    def forward(self, values: Tensor) -> Tensor:
        if values.is_cuda:
            return self.aligned(values)
        # MKL adds to a matrix of biases more slowly than it fills an empty one.
        return (values @ self.weight.T).add_(self.bias) if _is_cpu_batch(values) else super().forward(values)

    def aligned(self, values: Tensor) -> Tensor:
        """The same result from padded widths."""
        inputs, outputs = padding(self.in_features), padding(self.out_features)
        weight, bias = functional.pad(self.weight, inputs + outputs), functional.pad(self.bias, outputs)
        return functional.linear(functional.pad(values, inputs), weight, bias)[:, : self.out_features]


class Elu(nn.Module):
    """In place."""

    def forward(self, values: Tensor) -> Tensor:
        return _EluByExp2.apply(values) if _is_cpu_batch(values) else functional.elu_(values)


def mlp(inputs: Mirror, hidden: Sequence[int], outputs: Mirror | None = None) -> nn.Sequential:
    """Without `outputs`, it ends on the last hidden layer. Hidden units mirror by swapping, which commutes with ELU."""
    spaces = [inputs, *map(paired, hidden)]
    layers = [layer for pair in pairwise(spaces) for layer in (MirroredLinear(*pair), Elu())]
    return nn.Sequential(*layers, *([MirroredLinear(spaces[-1], outputs)] if outputs else []))


def _is_cpu_batch(values: Tensor) -> bool:
    """Whether extra calls can pay for themselves. An export has one row, and so keeps ONNX's Gemm and Elu."""
    if not values.is_cpu or torch.compiler.is_compiling() or torch.is_autocast_enabled("cpu"):
        return False
    return values.shape[0] >= _LEAST_BATCH


class _EluByExp2(torch.autograd.Function):
    """torch's own spends its time in `expm1`, which is far slower than `exp2`."""

    @staticmethod
    def forward(context: Any, values: Tensor) -> Tensor:
        values.clamp_(min=values.clamp(max=0).mul_(math.log2(math.e)).exp2_().sub_(1))
        context.mark_dirty(values)
        context.save_for_backward(values)
        return values

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> Tensor:
        return torch.ops.aten.elu_backward(gradient, 1, 1, 1, True, *context.saved_tensors)
