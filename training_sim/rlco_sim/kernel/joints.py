"""What acts on a joint: the delayed PD motor, friction, and the stops."""

import numpy as np

from rlco_policy import go2
from rlco_sim.kernel.lanes import Lane, clip, maximum, where
from rlco_sim.table import PHYSICS_DT, Robots

_STOP_STIFFNESS = 2000.0
_STOP_DAMPING = 20.0
_STICKING_SPEED = 0.1
"""Below this, in rad/s, dry friction acts as a damper."""


def arrived_target(robots: Robots, elapsed: Lane) -> np.ndarray:
    """The mean target over the substep that starts `elapsed` seconds into the step."""
    last, before = robots.delayed_targets.reshape(2, 12)
    newest_share, last_share = (
        clip((elapsed + PHYSICS_DT + age - robots.latency) / PHYSICS_DT, 0.0, 1.0) for age in (0.0, go2.CONTROL_DT)
    )
    return before + (last - before) * last_share + (robots.target - last) * newest_share


def motor_torque(robots: Robots, target: np.ndarray) -> np.ndarray:
    """The curve of `go2.available_torque`."""
    wanted = robots.kp * (target - robots.joint_position) - robots.kd * robots.joint_speed
    delivered = [
        clip(torque, clip(2 + 2 * speed, 0.0, 1.0) * -limit, clip(2 - 2 * speed, 0.0, 1.0) * limit)
        for torque, speed, limit in zip(wanted, robots.joint_speed / go2.SPEED_LIMIT, go2.TORQUE_LIMIT, strict=True)
    ]
    return np.array(delivered) * robots.strength


def passive_torque(robots: Robots) -> tuple[np.ndarray, np.ndarray]:
    """The torque now, and the damping by which it changes with speed over the substep."""
    torques, dampings = [], []
    limits = zip(go2.JOINT_LOWER, go2.JOINT_UPPER, strict=True)
    for position, speed, (lower, upper) in zip(robots.joint_position, robots.joint_speed, limits, strict=True):
        reach = position + speed * PHYSICS_DT
        overshoot = reach - clip(reach, lower, upper)
        damping = go2.JOINT_DAMPING + robots.joint_friction / maximum(abs(speed), _STICKING_SPEED)
        damping = damping + where(overshoot * (position - clip(position, lower, upper)) > 0, _STOP_DAMPING, 0.0)
        torques.append(-_STOP_STIFFNESS * overshoot - damping * speed)
        dampings.append(damping + where(abs(overshoot) > 0, _STOP_STIFFNESS * PHYSICS_DT, 0.0))
    return np.array(torques), np.array(dampings)
