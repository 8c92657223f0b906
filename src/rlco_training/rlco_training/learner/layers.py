"""Layers that know how their weights mirror, which is all that the NET method needs."""

from collections.abc import Sequence
from itertools import pairwise

from torch import nn

from rlco_training.mirror import Mirror, paired


class MirroredLinear(nn.Linear):
    """Equivariant, f(mirror x) = mirror f(x), exactly when its parameters equal their mirror images."""

    def __init__(self, inputs: Mirror, outputs: Mirror) -> None:
        super().__init__(len(inputs), len(outputs))
        self.mirrors = {self.weight: outputs.outer(inputs), self.bias: outputs}


def mlp(inputs: Mirror, hidden: Sequence[int], outputs: Mirror | None = None) -> nn.Sequential:
    """Without `outputs`, it ends on the last hidden layer. Hidden units mirror by swapping, which commutes with ELU."""
    spaces = [inputs, *map(paired, hidden)]
    layers = [layer for pair in pairwise(spaces) for layer in (MirroredLinear(*pair), nn.ELU(inplace=True))]
    return nn.Sequential(*layers, *([MirroredLinear(spaces[-1], outputs)] if outputs else []))
