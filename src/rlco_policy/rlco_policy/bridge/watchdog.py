"""Decides when to damp the robot in the bridge's place."""

import math

from rlco_policy.bridge.motors import SINKING

_GONE = 1.0
_OWN_STALL, _CATCH_UP = 0.05, 0.03


class Watchdog:
    """Damps only while the bridge is silent, and a bridge that has been silent only damps. So the two never fight."""

    def __init__(self) -> None:
        self._lease, self._heard_at = 0.0, -math.inf
        self._stepped_at = self._caught_up_at = -math.inf

    def on_heartbeat(self, lease: float, now: float) -> None:
        """`lease` is how long to wait for the next one; 0 says that the robot is not ours."""
        self._lease, self._heard_at = lease, now

    def step(self, now: float) -> bool:
        """Whether to damp. After a stall of its own, it first waits for heartbeats that may be queued."""
        if now - self._stepped_at > _OWN_STALL and not self.is_overdue(self._stepped_at):
            self._caught_up_at = now + _CATCH_UP
        self._stepped_at = now
        return self.is_overdue(now) and now >= self._caught_up_at

    def is_overdue(self, now: float) -> bool:
        return self._lease > 0 and now - self._heard_at > self._lease

    def may_exit(self, now: float) -> bool:
        return self._lease == 0 or now - self._heard_at > self._lease + SINKING

    def bridge_is_gone(self, now: float) -> bool:
        return now - self._heard_at > _GONE
