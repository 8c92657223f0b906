"""Our end of `/lowcmd`: the bytes that we send, and whether anyone else sends too."""

import math
from collections import deque

from rlco_policy import wire
from rlco_policy.bridge.motors import DAMPING, MotorCommand

PERIOD = 0.005
"""Seconds between commands, as in Unitree's ROS 2 example."""
DAMPING_PAYLOAD = wire.CommandEncoder().encode(*DAMPING)
QUIET = 0.3
"""Seconds without a foreign command that show that there is no rival."""

_CRC = slice(wire.LOW_CMD.itemsize - 4, wire.LOW_CMD.itemsize)
_SPIN_UP = 0.5
"""Seconds of commands by which every motor must be running."""


class CommandLink:
    """Rivals are known by their traffic, since a released controller may keep its publisher."""

    def __init__(self) -> None:
        self._encoder = wire.CommandEncoder()
        self._recent: deque[bytes] = deque(maxlen=64)
        self._streaming_since = self._sent_at = self._rival_at = -math.inf
        self._rival = ""

    def encode(self, command: MotorCommand, now: float) -> bytes:
        """The payload, which the caller must send."""
        if self.silence(now) > _SPIN_UP:
            self._streaming_since = now
        self._sent_at = now
        payload = self._encoder.encode(*command)
        self._recent.appendleft(payload[_CRC])
        return payload

    def hear(self, payload: bytes, now: float) -> None:
        """Takes every message on the topic. Our own come back too."""
        if payload[_CRC] in self._recent:
            return
        self._rival_at = now
        if payload[_CRC] == DAMPING_PAYLOAD[_CRC]:
            self._rival = "a watchdog is streaming damping on /lowcmd"
        else:
            self._rival = "a rival controller is publishing on /lowcmd"

    def rival(self, now: float) -> str:
        return self._rival if now - self._rival_at < QUIET else ""

    def silence(self, now: float) -> float:
        """Seconds since our last command."""
        return now - self._sent_at

    def has_driven_motors(self, now: float) -> bool:
        return self.silence(now) <= _SPIN_UP < now - self._streaming_since
