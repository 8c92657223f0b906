"""Judges a newly swapped-in policy, first by what it asks of the joints and then by how the robot fares."""

import math

import numpy as np

from rlco_policy import frame, go2
from rlco_policy.kinematics import foot_positions

# Six sound policies on 12 cm stairs overreached by 2.3 rad at most, and shook by 0.44.
MAX_OVERREACH = 4.0
"""rad beyond a joint's range. Policies do aim past the stops, to ask for torque."""
MAX_SHAKE = 0.6
"""rad per step: the mean second difference of the targets, smoothed over about a fifth of a second."""
MAX_ADDED_TILT = math.radians(25)
MIN_HEIGHT = 0.18
"""m of the trunk over the feet. Policies walk at 0.26 to 0.35."""
_MIN_SAG = 0.04
"""A newcomer is not to blame for a crouch that it inherits."""
_SMOOTHING = 0.1


def target_fault(target: np.ndarray) -> str | None:
    """What makes one joint target unfit to send, if anything."""
    overreach = float(np.maximum(go2.JOINT_LOWER - target, target - go2.JOINT_UPPER).max())
    if not math.isfinite(overreach):
        return "its targets are non-finite"
    if overreach > MAX_OVERREACH:
        return f"it aims {overreach:.3g} rad beyond a joint's range"
    return None


class Conduct:
    """Follows one policy from the frame on which it first ran."""

    def __init__(self, first_frame: np.ndarray) -> None:
        self._first_tilt, self._height = _tilt(first_frame), _height(first_frame)
        self._lowest = min(MIN_HEIGHT, self._height - _MIN_SAG)
        self._targets: list[np.ndarray] = []
        self._shake = 0.0

    def judge_target(self, target: np.ndarray) -> str | None:
        if fault := target_fault(target):
            return fault
        self._targets = [*self._targets[-2:], target]
        if len(self._targets) == 3:
            before, middle, after = self._targets
            self._shake += _SMOOTHING * (float(np.abs(before - 2 * middle + after).mean()) - self._shake)
        return "it shakes the joints" if self._shake > MAX_SHAKE else None

    def judge_robot(self, newest_frame: np.ndarray) -> str | None:
        self._height += 3 * _SMOOTHING * (_height(newest_frame) - self._height)
        if _tilt(newest_frame) > self._first_tilt + MAX_ADDED_TILT:
            return "the robot began to tip"
        return "the robot began to sink" if self._height < self._lowest else None


def _tilt(one_frame: np.ndarray) -> float:
    x, y, z = one_frame[frame.GRAVITY]
    return math.atan2(math.hypot(x, y), -z)


def _height(one_frame: np.ndarray) -> float:
    """Of the trunk over the two lowest feet."""
    return -float(np.sort(foot_positions(one_frame[frame.JOINT_POSITION])[:, 2])[:2].mean())
