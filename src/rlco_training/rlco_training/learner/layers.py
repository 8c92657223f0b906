"""Layers that know how their weights mirror, which is all that the NET method needs."""

from collections.abc import Sequence
from itertools import pairwise

from torch import Tensor, nn
from torch.nn import functional

from rlco_training.mirror import Mirror, paired

_ALIGNMENT = 8


def padding(width: int) -> tuple[int, int]:
    """Zeros to put before and after a width, without which tensor cores run at a fraction of their rate."""
    return 0, -width % _ALIGNMENT


class MirroredLinear(nn.Linear):
    """Equivariant, f(mirror x) = mirror f(x), exactly when its parameters equal their mirror images."""

    def __init__(self, inputs: Mirror, outputs: Mirror) -> None:
        super().__init__(len(inputs), len(outputs))
        self.inputs, self.outputs = inputs, outputs

    def forward(self, values: Tensor) -> Tensor:
        return self.aligned(values) if values.is_cuda else super().forward(values)

    def aligned(self, values: Tensor) -> Tensor:
        """The same result from padded widths."""
        inputs, outputs = padding(self.in_features), padding(self.out_features)
        weight, bias = functional.pad(self.weight, inputs + outputs), functional.pad(self.bias, outputs)
        return functional.linear(functional.pad(values, inputs), weight, bias)[:, : self.out_features]


def mlp(inputs: Mirror, hidden: Sequence[int], outputs: Mirror | None = None) -> nn.Sequential:
    """Without `outputs`, it ends on the last hidden layer. Hidden units mirror by swapping, which commutes with ELU."""
    spaces = [inputs, *map(paired, hidden)]
    layers = [layer for pair in pairwise(spaces) for layer in (MirroredLinear(*pair), nn.ELU(inplace=True))]
    return nn.Sequential(*layers, *([MirroredLinear(spaces[-1], outputs)] if outputs else []))
