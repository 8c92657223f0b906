"""Turns the velocity that was asked for into one that a policy may be given."""

import math

import numpy as np

from rlco_policy import go2

STALE_AFTER = 0.5
DEFAULT_MAX_SPEED = 1.0
MAX_ACCELERATION = 2.0
MAX_TURN_ACCELERATION = 4.0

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
        self._shaped = STILL

    def ask(self, twist: Twist, at: float) -> None:
        self._asked, self._asked_at = finite_or_still(twist), at

    def restart(self) -> None:
        """The next step accelerates from rest."""
        self._shaped = STILL

    def step(self, now: float, limits: np.ndarray, stopping: bool = False) -> Twist:
        """The command for one control step. `limits` is [3, 2]: the low and high of vx, vy and wz."""
        wanted = STILL if stopping or now - self._asked_at > STALE_AFTER else self._within(limits)
        (vx, vy, wz), turn_step = self._shaped, MAX_TURN_ACCELERATION * go2.CONTROL_DT
        dx, dy = _shortened(wanted[0] - vx, wanted[1] - vy, MAX_ACCELERATION * go2.CONTROL_DT)
        self._shaped = vx + dx, vy + dy, _clamp(wanted[2], wz - turn_step, wz + turn_step)
        return self._shaped

    def _within(self, limits: np.ndarray) -> Twist:
        vx, vy, wz = (_clamp(value, *ends) for value, ends in zip(self._asked, limits.tolist(), strict=True))
        return *_shortened(vx, vy, self._max_speed), wz


def _shortened(x: float, y: float, length: float) -> tuple[float, float]:
    scale = length / max(math.hypot(x, y), length)
    return x * scale, y * scale


def _clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)
