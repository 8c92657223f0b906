"""Decides when to damp the robot in the bridge's place."""

import math

SINKING = 2.0
"""Seconds of damping in which a standing robot sinks to the ground."""
_GONE = 1.0


class Watchdog:
    """Damps only while the bridge is silent, and a bridge that has been silent only damps. So the two never fight."""

    def __init__(self) -> None:
        self._lease, self._heard_at = 0.0, -math.inf

    def on_heartbeat(self, lease: float, now: float) -> None:
        """`lease` is how long to wait for the next one; 0 says that the robot is not ours."""
        self._lease, self._heard_at = lease, now

    def is_damping(self, now: float) -> bool:
        return self._lease > 0 and now - self._heard_at > self._lease

    def may_exit(self, now: float) -> bool:
        return self._lease == 0 or now - self._heard_at > self._lease + SINKING

    def bridge_is_gone(self, now: float) -> bool:
        return now - self._heard_at > _GONE
