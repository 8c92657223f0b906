"""Dead reckoning: the IMU gives the attitude, and the legs give the motion, checked against the policy's estimate."""

import numpy as np
from transforms3d.euler import euler2quat, quat2euler
from transforms3d.quaternions import qmult, quat2mat

from rlco_policy import go2
from rlco_policy.kinematics import foot_positions

_SWING_TORQUE = 2.0
"""N m at the knee. Less than this only moves the calf; more bears weight."""
_COASTING_WEIGHT = 3.0
"""Of the expected velocity, which carries the estimate through flight. A foot in a trot weighs about 80."""
_SLIP_SPEED = 0.3
_RESTING_SPEED = 0.1
_LONGEST_STEP = 0.2


class Odometry:
    """The pose of `base_link` in `odom`, whose origin and heading are those of the first update."""

    def __init__(self) -> None:
        self.position_w = np.zeros(3)
        self.quaternion = np.array([1.0, 0.0, 0.0, 0.0])
        self.velocity_b = np.zeros(3)
        self._unturn: np.ndarray | None = None
        self._legs: _Legs | None = None

    def update(
        self,
        dt: float,
        quaternion: np.ndarray,
        joint_position: np.ndarray,
        joint_torque: np.ndarray,
        estimate_b: np.ndarray,
    ) -> None:
        """`quaternion` is w-first. `estimate_b` is the policy's velocity estimate, NaN if it makes none."""
        if self._unturn is None:
            self._unturn = euler2quat(0, 0, -quat2euler(quaternion.astype(float))[2])
        self.quaternion = qmult(self._unturn, quaternion / np.linalg.norm(quaternion))
        rotation = quat2mat(self.quaternion)
        before, self._legs = self._legs, _Legs(rotation, joint_position, joint_torque)
        if before is None or not 0 < dt <= _LONGEST_STEP:
            return
        # A policy's estimate leans towards the mean of its training, so taken alone it comes up short.
        expected_b = estimate_b if np.isfinite(estimate_b).all() else self.velocity_b
        self.velocity_b = self._legs.trunk_velocity(before, dt, rotation @ expected_b) @ rotation
        self.position_w += rotation @ self.velocity_b * dt


class _Legs:
    """The legs at one instant, along the axes of `odom`."""

    def __init__(self, rotation: np.ndarray, joint_position: np.ndarray, joint_torque: np.ndarray) -> None:
        hip, thigh, calf = joint_position.reshape(4, 3).T
        pitch = thigh + calf
        calf_up_b = np.array([np.sin(pitch), -np.sin(hip) * np.cos(pitch), np.cos(hip) * np.cos(pitch)])
        self.calf_up = (rotation @ calf_up_b).T
        self.feet = foot_positions(joint_position) @ rotation.T
        self.load = np.fmin(np.fmax(joint_torque[2::3] - _SWING_TORQUE, 0), go2.TORQUE_LIMIT[2::3])

    def trunk_velocity(self, before: "_Legs", dt: float, expected_w: np.ndarray) -> np.ndarray:
        """Takes the loaded feet to roll without slipping, and distrusts a foot that contradicts `expected_w`."""
        # The turn from one unit vector to another is their cross product, and (a x b) x z = b a_z - a b_z.
        rolled = self.calf_up * before.calf_up[:, 2:] - before.calf_up * self.calf_up[:, 2:]
        per_foot = (before.feet - self.feet + go2.FOOT.radius * rolled) / dt
        if np.abs(per_foot).max() < _RESTING_SPEED:  # also when lying down, where no foot bears weight
            return per_foot.mean(axis=0)
        weight = before.load * self.load / (1 + ((per_foot - expected_w) ** 2).sum(axis=1) / _SLIP_SPEED**2)
        return (weight @ per_foot + _COASTING_WEIGHT * expected_w) / (weight.sum() + _COASTING_WEIGHT)
