"""The watchdog node: silent, unless the bridge dies or stalls while it has the robot. Then it streams damping."""

import contextlib
import os
import sys
import time

from std_msgs.msg import Float32

from rlco_policy.bridge import link
from rlco_policy.bridge.watchdog import Watchdog
from rlco_policy.nodes import robot_link
from rlco_policy.nodes.qos import RELIABLE
from rlco_policy.nodes.runner import Guardian, run, steady_timer

HEARTBEAT = "/rlco/heartbeat"
_PERIOD = 0.01
"""The longest command period that Unitree allows."""


class WatchdogNode(Guardian):
    def __init__(self, parent: int) -> None:
        super().__init__("watchdog")
        self._watchdog, self._parent = Watchdog(), parent
        self._shutting_down = self._was_damping = False
        self._send = robot_link.command_sender(self)
        self.create_subscription(Float32, HEARTBEAT, self._on_heartbeat, RELIABLE)
        steady_timer(self, _PERIOD, self._step)

    def shut_down(self, urgent: bool) -> None:
        self._shutting_down = True

    def _on_heartbeat(self, lease: Float32) -> None:
        self._watchdog.on_heartbeat(lease.data, time.monotonic())

    def _step(self) -> None:
        now = time.monotonic()
        if damping := self._watchdog.is_damping(now):
            self._send(link.DAMPING_PAYLOAD)
            if not self._was_damping:
                self.get_logger().error("the bridge has fallen silent: damping the robot")
        self._was_damping = damping
        abandoned = self._watchdog.bridge_is_gone(now) and os.getppid() != self._parent
        if (self._shutting_down or abandoned) and self._watchdog.may_exit(now):
            self.finish()


def main() -> int:
    parent = os.getppid()
    # In a session of its own, it is out of reach of Ctrl-Z and of whatever kills the terminal's process group.
    with contextlib.suppress(PermissionError):  # It already leads a group.
        os.setsid()
    return run(lambda: WatchdogNode(parent))


if __name__ == "__main__":
    sys.exit(main())
