"""A command to the motors' PD loops, and the limit on the torque that it may ask for."""

from typing import NamedTuple

import numpy as np

from rlco_policy import go2

_LOOK_AHEAD = 0.007
"""Seconds for which a command stays in force, plus the age of the state that it was limited against."""
_SPRING_CEILING = 0.9 * go2.TORQUE_LIMIT
"""Leaves room for a joint that bounces off its stop."""
_TORQUE_CEILING = 0.999 * go2.TORQUE_LIMIT
"""Leaves room for rounding to float32."""


class MotorCommand(NamedTuple):
    """Each motor applies kp (position - q) - kd dq."""

    position: np.ndarray
    kp: np.ndarray
    kd: np.ndarray


DAMPING = MotorCommand(np.zeros(12), np.zeros(12), np.tile([1.0, 4.0, 1.5], 4))
"""Stiffer hips would vault a robot that moves sideways onto its back, and stiffer knees prop a tall one up. Stiff
thighs spare the head."""
SINKING = 2.5
"""Seconds of damping in which a standing robot sinks to the ground."""


def limit_torque(command: MotorCommand, q: np.ndarray, dq: np.ndarray) -> MotorCommand:
    """Moves only those targets that ask for more than the motor has, now or before the next command.

    Targets are not clipped to the joints' ranges: a policy aims beyond them to get torque, and needs that on stairs.
    """
    position, kp, kd = command
    # The spring alone must fit, since an impact can take the damper's share away at any moment.
    reach, travel = _SPRING_CEILING / kp, _LOOK_AHEAD * dq
    position = _within(_within(position, q + travel, reach), q, reach)
    return MotorCommand(_within(position, q + kd / kp * dq, _TORQUE_CEILING / kp), kp, kd)


def _within(value: np.ndarray, centre: np.ndarray, reach: np.ndarray) -> np.ndarray:
    return np.minimum(np.maximum(value, centre - reach), centre + reach)
