"""How the robot stands, read from a sound `wire.LOW_STATE`."""

import math

import numpy as np
from transforms3d.quaternions import quat2mat

from rlco_policy.kinematics import foot_positions

_FOLDED_CALF = -2.4
_CALM_JOINT_SPEED = 1.0
_SAME_ANGLE = 0.03


def tilt_degrees(state: np.void) -> float:
    """Between the trunk's up and the world's."""
    w, x, y, z = state["imu_state"]["quaternion"].tolist()
    return math.degrees(2 * math.atan2(math.hypot(x, y), math.hypot(w, z)))


def incline_degrees(state: np.void) -> float:
    """Of the trunk, or of the ground if that is steeper: on stairs a policy may keep the trunk level."""
    front_right, front_left, rear_right, rear_left = foot_positions(state["motor_state"]["q"])
    normal_b = np.cross(front_right - rear_left, front_left - rear_right)
    x, y, z = quat2mat(state["imu_state"]["quaternion"]) @ normal_b
    return max(math.degrees(math.atan2(math.hypot(x, y), z)), tilt_degrees(state))


def same_pose(state: np.void, other: np.void) -> bool:
    return bool(np.abs(state["motor_state"]["q"] - other["motor_state"]["q"]).max() < _SAME_ANGLE)


def is_lying(state: np.void) -> bool:
    """With every leg folded and still, the robot has nowhere to fall."""
    motors = state["motor_state"]
    return bool(motors["q"][2::3].max() < _FOLDED_CALF and np.abs(motors["dq"]).max() < _CALM_JOINT_SPEED)
