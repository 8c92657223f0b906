"""The ground, as both back ends take it: slabs with upright sides, so that stairs have true risers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np


class Slab(NamedTuple):
    """Solid from far below up to a planar top. Where slabs overlap, the highest is the ground."""

    x: tuple[float, float]
    y: tuple[float, float]
    height: float
    """Of the top at the corner (x[0], y[0])."""
    slope: tuple[float, float] = (0.0, 0.0)
    """Rise per metre along x and y."""

    def top(self, x: np.ndarray | float, y: np.ndarray | float) -> np.ndarray | float:
        return self.height + self.slope[0] * (x - self.x[0]) + self.slope[1] * (y - self.y[0])


Ground = Sequence[Slab]
FLAT = (Slab((-200.0, 200.0), (-200.0, 200.0), 0.0),)


def height_at(ground: Ground, x: float, y: float) -> float:
    """Minus infinity where there is no slab."""
    tops = [slab.top(x, y) for slab in ground if slab.x[0] <= x < slab.x[1] and slab.y[0] <= y < slab.y[1]]
    return float(max(tops, default=-np.inf))


def steepest_grade(ground: Ground) -> float:
    return max(float(np.hypot(*slab.slope)) for slab in ground)


def corners(slab: Slab, bottom: float) -> np.ndarray:
    """[8, 3]: the top four, then the four beneath them."""
    top = np.array([(x, y, slab.top(x, y)) for x in slab.x for y in slab.y])
    return np.vstack([top, np.column_stack([top[:, :2], np.full(4, bottom)])])


def floor_of(ground: Ground) -> float:
    """A height safely below every top."""
    return min((float(corners(slab, 0.0)[:4, 2].min()) for slab in ground), default=0.0) - 1.0
