"""The scripted motions: standing up, settling after a walk, and lying down."""

import numpy as np

from rlco_policy import go2
from rlco_policy.bridge.motors import MotorCommand

KP, KD = np.full(12, 60.0), np.full(12, 5.0)
"""Unitree's gains for a held pose."""
_FOLDING_SPEED = 1.5
"""Mean rad/s of the joint that has furthest to go."""


class Motion:
    """Eases from pose to pose, with no jump in position or speed, and then holds the last."""

    def __init__(self, now: float, start: np.ndarray, *stages: tuple[np.ndarray, float]) -> None:
        """Each stage is a pose and the seconds to reach it."""
        self._start, self._stages, self._began = np.array(start, float), stages, now
        self.ends = now + sum(duration for _, duration in stages)

    def position(self, now: float) -> np.ndarray:
        origin, elapsed = self._start, now - self._began
        for pose, duration in self._stages:
            if elapsed < duration:
                done = elapsed / duration
                return origin + done * done * (3 - 2 * done) * (pose - origin)
            origin, elapsed = pose, elapsed - duration
        return origin

    def command(self, now: float) -> MotorCommand:
        return MotorCommand(self.position(now), KP, KD)


def stand_up(now: float, q: np.ndarray) -> Motion:
    """Folds first, which brings the feet under the hips from wherever the legs have sprawled."""
    folding = max(0.3, np.abs(q - go2.FOLDED_POSE).max() / _FOLDING_SPEED)
    return Motion(now, q, (go2.FOLDED_POSE, folding), (go2.STANDING_POSE, 1.2))


def settle(now: float, q: np.ndarray, previous: MotorCommand) -> Motion:
    return Motion(now, _same_torque(q, previous), (go2.STANDING_POSE, 0.8))


def lie_down(now: float, q: np.ndarray, previous: MotorCommand) -> Motion:
    return Motion(now, _same_torque(q, previous), (go2.FOLDED_POSE, 1.4))


def _same_torque(q: np.ndarray, previous: MotorCommand) -> np.ndarray:
    """The target that, with our gains, carries the load that `previous` carries. So the robot neither sags nor hops."""
    return q + previous.kp / KP * (previous.position - q)
