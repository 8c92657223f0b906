"""Where neighbouring calves, as segments from knee to foot, come nearest to each other."""

from typing import NamedTuple

import numpy as np

from rlco_sim.kernel.kinematics import Leg
from rlco_sim.kernel.lanes import clip

_NEIGHBOURING_LEGS = ((0, 1), (2, 3), (0, 2), (1, 3))


class Approach(NamedTuple):
    legs: tuple[int, int]
    point_b: np.ndarray
    """On the first calf."""
    apart_b: np.ndarray
    """To that point, from the second calf."""


def approaches(legs: list[Leg]) -> list[Approach]:
    return [Approach((a, b), *_nearest(legs[a], legs[b])) for a, b in _NEIGHBOURING_LEGS]


def _nearest(a: Leg, b: Leg) -> tuple[np.ndarray, np.ndarray]:
    knee_a, knee_b = a.poses[-1].origin, b.poses[-1].origin
    along_a, along_b, apart = a.foot - knee_a, b.foot - knee_b, knee_a - knee_b
    length2, overlap, on_a, on_b = along_a @ along_a, along_a @ along_b, along_a @ apart, along_b @ apart
    share_a = clip((overlap * on_b - length2 * on_a) / (length2 * length2 - overlap * overlap + 1e-8), 0.0, 1.0)
    share_b = clip((overlap * share_a + on_b) / length2, 0.0, 1.0)
    share_a = clip((overlap * share_b - on_a) / length2, 0.0, 1.0)
    return knee_a + along_a * share_a, apart + along_a * share_a - along_b * share_b
