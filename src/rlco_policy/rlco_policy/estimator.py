"""From the robot's 500 Hz state to the readings that a policy sees at 50 Hz."""

import math

import numpy as np
from numpy.typing import ArrayLike
from transforms3d.quaternions import quat2mat

from rlco_policy import go2, messages, wire

PERIOD_MS = 1000 // go2.CONTROL_RATE_HZ
_QUATERNION_TOLERANCE = 0.1


def proprioception(
    quaternion: ArrayLike, angular_velocity: ArrayLike, joint_position: ArrayLike, joint_speed: ArrayLike
) -> np.void:
    """A `messages.PROPRIOCEPTION` record. The quaternion is w-first; neither its sign nor the heading matters."""
    record = messages.blank(messages.PROPRIOCEPTION)
    record["gravity"] = -quat2mat(quaternion)[2]
    record["angular_velocity"] = angular_velocity
    record["joint_position"] = joint_position
    record["joint_speed"] = joint_speed
    return record


class Estimator:
    """Picks one sound state in every 20 ms of the robot's own clock, so a frozen robot yields nothing."""

    def __init__(self) -> None:
        self._period_start: int | None = None
        self._sequence = 0

    def phase(self, tick: int) -> int:
        """Milliseconds since the latest frame was due; a whole period if the robot's clock has restarted."""
        if self._period_start is None:
            return PERIOD_MS
        elapsed = wire.tick_difference(tick, self._period_start)
        return PERIOD_MS if elapsed < -PERIOD_MS else elapsed

    def update(self, state: np.void) -> np.void | None:
        """The readings in a `wire.LOW_STATE`, or None if no frame is due or they are unsound."""
        tick = int(state["tick"])
        phase = self.phase(tick)
        if phase < PERIOD_MS:
            return None
        imu, motors = state["imu_state"], state["motor_state"]
        readings = [values.tolist() for values in (imu["quaternion"], imu["gyroscope"], motors["q"], motors["dq"])]
        if not math.isfinite(sum(map(sum, readings))) or abs(math.hypot(*readings[0]) - 1) > _QUATERNION_TOLERANCE:
            return None
        # A late state does not shift the beat, unless the next frame would then follow too closely.
        lateness = phase - PERIOD_MS
        self._period_start = tick - (lateness if lateness < PERIOD_MS // 2 else 0)
        self._sequence = (self._sequence + 1) % 2**32
        record = proprioception(*readings)
        record["tick"], record["sequence"] = tick, self._sequence
        record["bit_flag"], record["wireless_remote"] = state["bit_flag"], state["wireless_remote"]
        return record
