"""The watchdog node: silent, unless the bridge dies or stalls while it has the robot. Then it streams damping."""

import contextlib
import math
import os
import sys
import time

from rclpy.serialization import deserialize_message
from std_msgs.msg import Float32

from rlco_msgs.msg import Status
from rlco_policy.bridge import link
from rlco_policy.bridge.watchdog import Watchdog
from rlco_policy.modes import Mode
from rlco_policy.nodes import robot_link
from rlco_policy.nodes.qos import LATCHED, RELIABLE
from rlco_policy.nodes.runner import Guardian, run, steady_timer
from rlco_policy.nodes.status_topics import STATUS, STATUS_PERIOD, StatusTopics

HEARTBEAT = "/rlco/heartbeat"
_REASON = "the bridge has died or stalled, so the watchdog is damping"
_PERIOD = 0.01
"""The longest command period that Unitree allows."""


class WatchdogNode(Guardian):
    def __init__(self, parent: int) -> None:
        super().__init__("watchdog")
        self._watchdog, self._parent = Watchdog(), parent
        self._shutting_down = False
        self._topics: StatusTopics | None = None
        self._last_status, self._reported_at = b"", -math.inf
        self._send = robot_link.command_sender(self)
        self.create_subscription(Float32, HEARTBEAT, self._on_heartbeat, RELIABLE)
        self.create_subscription(Status, STATUS, self._on_status, LATCHED, raw=True)
        steady_timer(self, _PERIOD, self._step)

    def shut_down(self, urgent: bool) -> None:
        self._shutting_down = True

    def _on_heartbeat(self, lease: Float32) -> None:
        self._watchdog.on_heartbeat(lease.data, time.monotonic())

    def _on_status(self, payload: bytes) -> None:
        self._last_status = payload

    def _step(self) -> None:
        now = time.monotonic()
        if self._watchdog.step(now):
            self._send(link.DAMPING_PAYLOAD)
            self._report(now)
        elif self._topics:
            self._topics.close()
            self._topics = None
        abandoned = self._watchdog.bridge_is_gone(now) and os.getppid() != self._parent
        if (self._shutting_down or abandoned) and self._watchdog.may_exit(now):
            self.finish()

    def _report(self, now: float) -> None:
        """Speaks for the bridge, whose last word may have been `walk`."""
        if now - self._reported_at >= STATUS_PERIOD:
            status = deserialize_message(self._last_status, Status) if self._last_status else Status()
            status.mode, status.reason, status.fault, status.stopping = Mode.DAMP.value, _REASON, _REASON, False
            self._topics, self._reported_at = self._topics or StatusTopics(self), now
            self._topics.publish(status, now)


def main() -> int:
    parent = os.getppid()
    # In a session of its own, it is out of reach of Ctrl-Z and of whatever kills the terminal's process group.
    with contextlib.suppress(PermissionError):  # It already leads a group.
        os.setsid()
    return run(lambda: WatchdogNode(parent))


if __name__ == "__main__":
    sys.exit(main())
