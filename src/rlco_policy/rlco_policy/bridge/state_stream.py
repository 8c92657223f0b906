"""Whether `/lowstate` can be believed."""

import math

import numpy as np

from rlco_policy import wire

_ABSURD = 1e3
"""No angle or speed of a Go2 comes near this."""
_MOVING = 1e-3


class _FreezeDetector:
    """Readings that repeat to the bit while they report movement are a stuck buffer. A robot at rest may repeat."""

    def __init__(self) -> None:
        self._values: list[float] = []
        self.alive_at = -math.inf

    def update(self, angles: list[float], speeds: list[float], now: float) -> None:
        values = angles + speeds
        if values != self._values or max(map(abs, speeds)) < _MOVING:
            self._values, self.alive_at = values, now


class StateStream:
    def __init__(self, timeout: float) -> None:
        self.latest = wire.blank_state()
        """The newest state with sound readings."""
        self.heard_at = -math.inf
        self._timeout = timeout
        self._ticked_at = self._unsound_at = -math.inf
        self._unsound = ""
        self._imu, self._joints = _FreezeDetector(), _FreezeDetector()

    def update(self, state: np.void, now: float) -> None:
        self.heard_at = now
        imu, motors = state["imu_state"], state["motor_state"]
        quaternion, gyro = imu["quaternion"].tolist(), imu["gyroscope"].tolist()
        q, dq = motors["q"].tolist(), motors["dq"].tolist()
        if unsound := _unsoundness(quaternion, gyro + q + dq):
            self._unsound, self._unsound_at = unsound, now
            return
        if state["tick"] != self.latest["tick"]:
            self._ticked_at = now
        self._imu.update(quaternion, gyro, now)
        self._joints.update(q, dq, now)
        self.latest = state

    def fault(self, now: float) -> str:
        """Empty if `latest` is the robot as it is now."""
        since = now - self._timeout
        if self.heard_at == -math.inf:
            return "no /lowstate has arrived; run `rlco doctor`"
        if self.heard_at < since:
            return "/lowstate is stale: the robot has fallen silent"
        if self._unsound_at >= since:
            return f"/lowstate has {self._unsound}"
        for part, alive_at in (
            ("tick", self._ticked_at),
            ("IMU", self._imu.alive_at),
            ("joint data", self._joints.alive_at),
        ):
            if alive_at < since:
                return f"/lowstate is frozen: its {part} has stopped changing"
        return ""


def _unsoundness(quaternion: list[float], readings: list[float]) -> str:
    size = math.hypot(*quaternion, *readings)
    if not math.isfinite(size):
        return "non-finite readings"
    if size > _ABSURD or abs(math.hypot(*quaternion) - 1) > 0.1:
        return "impossible readings"
    return ""
