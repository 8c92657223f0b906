"""Says a `Status` three ways: on `/rlco/status`, on `/diagnostics` and in the log."""

import math
import time

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from rlco_msgs.msg import Status
from rlco_policy.nodes.qos import LATCHED, RELIABLE

STATUS = "/rlco/status"
STATUS_PERIOD = 0.1
_DIAGNOSTICS_PERIOD = 1.0
_DISCOVERY = 5.0


class StatusTopics:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._status = node.create_publisher(Status, STATUS, LATCHED)
        self._diagnostics = node.create_publisher(DiagnosticArray, "/diagnostics", RELIABLE)
        self._notes: list[str] = []
        self._logged: list[str] = []
        self._diagnosed_at, self._discovered_at = -math.inf, time.monotonic() + _DISCOVERY

    def publish(self, status: Status, now: float) -> None:
        status.stamp = self._node.get_clock().now().to_msg()
        self._status.publish(status)
        notes = _notes(status)
        if notes != self._notes or now - self._diagnosed_at > _DIAGNOSTICS_PERIOD:
            self._diagnostics.publish(_diagnose(status, notes))
            self._notes, self._diagnosed_at = notes, now
        # Until DDS has found the robot, a warning that it is missing would only alarm.
        self._log([note for note in notes if now > self._discovered_at or note not in status.warnings])

    def close(self) -> None:
        """Withdraws the latest status, which a late joiner would otherwise still be given."""
        self._node.destroy_publisher(self._status)
        self._node.destroy_publisher(self._diagnostics)

    def _log(self, notes: list[str]) -> None:
        for note in notes:
            if note not in self._logged:
                self._node.get_logger().info(note)
        self._logged = notes


def _notes(status: Status) -> list[str]:
    others = dict.fromkeys([status.fault, status.refusal, *status.warnings])
    return [f"{status.mode}: {status.reason}", *(note for note in others if note not in status.reason)]


def _diagnose(status: Status, notes: list[str]) -> DiagnosticArray:
    level = DiagnosticStatus.WARN if status.warnings or status.refusal else DiagnosticStatus.OK
    names = [name for name in Status.get_fields_and_field_types() if name not in ("stamp", "warnings")]
    entry = DiagnosticStatus(
        level=DiagnosticStatus.ERROR if status.fault else level,
        name="rlco: bridge",
        message="; ".join(notes),
        hardware_id="simulated Go2" if status.simulated else "Go2",
        values=[KeyValue(key=name, value=str(getattr(status, name))) for name in names],
    )
    array = DiagnosticArray(status=[entry])
    array.header.stamp = status.stamp
    return array
