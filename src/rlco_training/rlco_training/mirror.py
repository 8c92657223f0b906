"""Left and right swapped: the one definition that frames, actions, privileged state, scans and weights all use."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn


@dataclass(frozen=True)
class Mirror:
    """A signed permutation that is its own inverse: mirrored[i] = sign[i] * original[source[i]]."""

    source: np.ndarray
    sign: np.ndarray
    parts: tuple["Mirror", ...] = ()
    """What it was joined from."""

    def __len__(self) -> int:
        return len(self.source)

    @property
    def part_sizes(self) -> list[int]:
        return [size for part in self.parts for size in part.part_sizes] or [len(self)]

    def outer(self, inner: "Mirror") -> "Mirror":
        """For a flattened matrix whose rows mirror as this and whose columns mirror as `inner`."""
        source = self.source[:, None] * len(inner) + inner.source
        return Mirror(source.ravel(), np.outer(self.sign, inner.sign).ravel())


def signs(*sign: int) -> Mirror:
    return Mirror(np.arange(len(sign)), np.array(sign))


def unchanged(size: int) -> Mirror:
    return signs(*[1] * size)


def paired(size: int) -> Mirror:
    """For hidden units, and for anything listed from right to left."""
    return Mirror(np.arange(size)[::-1], np.ones(size))


def joined(*parts: Mirror) -> Mirror:
    starts = np.cumsum([0, *map(len, parts)])
    sources = [part.source + start for part, start in zip(parts, starts, strict=False)]
    return Mirror(np.concatenate(sources).astype(int), np.concatenate([part.sign for part in parts]), parts)


SCALAR = unchanged(1)
VECTOR = signs(1, -1, 1)
ROTATION = signs(-1, 1, -1)
COMMAND = signs(1, -1, -1)
LEGS = unchanged(2).outer(paired(2))
JOINTS = LEGS.outer(signs(-1, 1, 1))
FRAME = joined(ROTATION, VECTOR, COMMAND, JOINTS, JOINTS, JOINTS)


class Reflection(nn.Module):
    """Applies a mirror along the last axis."""

    def __init__(self, mirror: Mirror) -> None:
        super().__init__()
        self.source = nn.Buffer(torch.tensor(mirror.source.copy()), persistent=False)
        self.sign = nn.Buffer(torch.tensor(mirror.sign, dtype=torch.float32), persistent=False)

    def forward(self, values: Tensor) -> Tensor:
        return values.index_select(-1, self.source) * self.sign.to(values.dtype)

    def where(self, flipped: Tensor, values: Tensor) -> Tensor:
        """Mirrors the rows for which `flipped` [batch, 1] holds."""
        return torch.where(flipped, self(values), values)
