"""Turns the velocity that was asked for into one that a policy may be given."""

import math
from collections.abc import Sequence

import numpy as np

from rlco_policy import go2

STALE_AFTER = 0.5
DEFAULT_MAX_SPEED = 1.0
MAX_ACCELERATION = (2.0, 2.0, 4.0)
"""m/s2 along x and y, and rad/s2 about z."""

Twist = tuple[float, float, float]
"""vx, vy, wz."""
STILL: Twist = (0.0, 0.0, 0.0)


def finite_or_still(twist: Twist) -> Twist:
    return twist if all(map(math.isfinite, twist)) else STILL


class CommandShaper:
    """Zeroes what is stale or non-finite, clamps what is out of range, and limits acceleration."""

    def __init__(self, max_speed: float = DEFAULT_MAX_SPEED) -> None:
        self._max_speed = max_speed
        self._asked, self._asked_at = STILL, -math.inf
        self._shaped: Sequence[float] = STILL

    def ask(self, twist: Twist, at: float) -> None:
        self._asked, self._asked_at = finite_or_still(twist), at

    def restart(self) -> None:
        """The next step accelerates from rest."""
        self._shaped = STILL

    def step(self, now: float, limits: np.ndarray, stopping: bool = False) -> Sequence[float]:
        """The command for one control step. `limits` is [3, 2]: the low and high of vx, vy and wz."""
        wanted = STILL if stopping or now - self._asked_at > STALE_AFTER else self._within(limits)
        self._shaped = [
            _clamp(goal, last - rate * go2.CONTROL_DT, last + rate * go2.CONTROL_DT)
            for goal, last, rate in zip(wanted, self._shaped, MAX_ACCELERATION, strict=True)
        ]
        self._shaped = self._capped(*self._shaped)  # x and y ramp apart, which can cut outside the circle
        return self._shaped

    def _within(self, limits: np.ndarray) -> Twist:
        ranges = zip(self._asked, limits.tolist(), strict=True)
        return self._capped(*(_clamp(value, low, high) for value, (low, high) in ranges))

    def _capped(self, vx: float, vy: float, wz: float) -> Twist:
        scale = self._max_speed / max(math.hypot(vx, vy), self._max_speed)
        return vx * scale, vy * scale, wz


def _clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)
