"""A command to the motors' PD loops, and the limit on the torque that it may ask for."""

from typing import NamedTuple

import numpy as np

from rlco_policy import go2

_LOOK_AHEAD = 0.007
"""Seconds for which a command stays in force, plus the age of the state that it was limited against."""
_TORQUE_CEILING = 0.999 * go2.TORQUE_LIMIT
"""Leaves room for rounding to float32."""


class MotorCommand(NamedTuple):
    """Each motor applies kp (position - q) - kd dq."""

    position: np.ndarray
    kp: np.ndarray
    kd: np.ndarray


DAMPING = MotorCommand(np.zeros(12), np.zeros(12), np.full(12, 3.0))


def limit_torque(command: MotorCommand, q: np.ndarray, dq: np.ndarray) -> MotorCommand:
    """Moves only those targets that ask for more than the motor has, now or before the next command.

    Targets are not clipped to the joints' ranges: a policy aims beyond them to get torque, and needs that on stairs.
    """
    position, kp, kd = command
    idle = q + kd / kp * dq
    reach = _TORQUE_CEILING / kp
    for centre in (idle + _LOOK_AHEAD * dq, idle):
        position = np.minimum(np.maximum(position, centre - reach), centre + reach)
    return MotorCommand(position, kp, kd)
