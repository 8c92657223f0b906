"""What the signals that a node receives mean."""

import math
import signal

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
PATIENCE = 4.6
"""Seconds to wait for the robot to lie down. `ros2 launch` escalates after five."""
_ECHO = 0.15
"""A launcher may pass on a Ctrl-C that the terminal has already delivered. No finger repeats one this fast."""


class StopRequest:
    """Any stop signal asks for a gentle stop. Only a second Ctrl-C makes it urgent: a hang-up often comes twice."""

    def __init__(self) -> None:
        self.requested = self.urgent = False
        self._since = math.inf

    def on_signal(self, number: int, now: float) -> None:
        self.urgent |= number == signal.SIGINT and now - self._since > _ECHO
        self.requested, self._since = True, min(self._since, now)

    def overdue(self, now: float) -> bool:
        return now - self._since > PATIENCE
