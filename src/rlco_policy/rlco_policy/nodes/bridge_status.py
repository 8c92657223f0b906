"""Gathers the bridge's view of the whole stack into a `Status`."""

import math
import time

from rclpy.node import Node
from rclpy.publisher import Publisher

from rlco_msgs.msg import Command, PolicyStatus, RecorderStatus, Status
from rlco_policy.bridge import health
from rlco_policy.bridge.core import Bridge
from rlco_policy.nodes.qos import LATCHED, RELIABLE
from rlco_policy.nodes.status_topics import STATUS_PERIOD, StatusTopics

_RECORDER_SILENCE = 2.0


class StatusReporter:
    def __init__(self, node: Node, bridge: Bridge, heartbeat: Publisher, simulated: bool, recording: bool) -> None:
        self._bridge, self._heartbeat, self._simulated = bridge, heartbeat, simulated
        self._topics = StatusTopics(node)
        self._command, self._command_at = Command(source="none"), time.monotonic()
        self._policy = PolicyStatus()
        self._recorder, self._recorder_at = "the recorder has not started" if recording else "", math.inf
        self._headline: tuple[object, ...] = ()
        self._status_at = -math.inf
        node.create_subscription(Command, "/rlco/command", self._on_command, RELIABLE)
        node.create_subscription(PolicyStatus, "/rlco/policy_status", self._on_policy, LATCHED)
        node.create_subscription(RecorderStatus, "/rlco/recorder_status", self._on_recorder, RELIABLE)

    def update(self, now: float) -> None:
        """Publishes at once if the mode machine has news, and otherwise now and then."""
        machine = self._bridge.machine
        headline = (machine.mode, machine.reason, machine.walk_id, machine.stopping, machine.refusal)
        if headline == self._headline and now - self._status_at < STATUS_PERIOD:
            return
        self._headline, self._status_at = headline, now
        self._topics.publish(self._describe(now), now)

    def _on_command(self, command: Command) -> None:
        self._command, self._command_at = command, time.monotonic()
        self._bridge.machine.on_velocity_command(moving=any((command.vx, command.vy, command.wz)))

    def _on_policy(self, policy: PolicyStatus) -> None:
        self._policy, self._bridge.policy_heard_at = policy, time.monotonic()

    def _on_recorder(self, recorder: RecorderStatus) -> None:
        self._recorder, self._recorder_at = recorder.problem or "recording", time.monotonic()

    def _describe(self, now: float) -> Status:
        bridge, machine, state = self._bridge, self._bridge.machine, self._bridge.guards.state
        recorder = "the recorder is dead" if now - self._recorder_at > _RECORDER_SILENCE else self._recorder
        warnings = bridge.warnings(now)
        if recorder not in ("", "recording"):
            warnings.append(recorder)
        if bridge.in_control and not self._heartbeat.get_subscription_count():
            warnings.append("the watchdog is not running")
        battery = health.battery_percent(state)
        return Status(
            mode=machine.mode.value,
            reason=machine.reason,
            simulated=self._simulated,
            listen_only=bridge.guards.listen_only,
            in_control=bridge.in_control,
            walk_id=machine.walk_id,
            stopping=machine.stopping,
            fault=machine.fault,
            warnings=warnings,
            refusal=machine.refusal,
            command_source=self._command.source,
            command_age=self._command.age + now - self._command_at,
            policy_name=self._policy.name,
            policy_id=self._policy.id,
            recorder=recorder,
            battery=math.nan if battery is None else float(battery),
            motor_temperature=float(state["motor_state"]["temperature"].max()),
            worst_state_age=bridge.worst_state_age,
            worst_command_gap=bridge.worst_command_gap,
        )
