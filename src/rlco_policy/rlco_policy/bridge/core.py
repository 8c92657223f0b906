"""The bridge without ROS: the bytes of `/lowstate` and of joint targets in, the bytes of `/lowcmd` out."""

import math
from collections.abc import Callable
from typing import NamedTuple

from rlco_policy import messages, wire
from rlco_policy.bridge import health
from rlco_policy.bridge.guards import Guards
from rlco_policy.bridge.machine import ModeMachine
from rlco_policy.errors import RlcoError
from rlco_policy.modes import Mode
from rlco_policy.unitree_api import Call

REQUESTS = ("stand", "walk", "lie_down", "damp", "return_control")
TIMEOUT = 0.08
"""Seconds without a state or a target. With one command period on top, damping still starts within 100 ms."""
_LEASE_IN_TIMEOUTS = 1.5
"""The watchdog waits longer than the bridge, so a bridge that wakes from a stall knows by itself to yield."""
_HEARTBEAT_PERIOD = 0.018
_POLICY_SILENCE = 1.5
_NO_POLICY = "the policy node is not running"


class Outputs(NamedTuple):
    heartbeat: Callable[[float], None]
    """Takes the seconds of silence after which the watchdog is to take over; 0 while the robot is not ours."""
    command: Callable[[bytes], None] = lambda payload: None
    call: Callable[[Call], None] = lambda call: None


class Bridge:
    def __init__(self, outputs: Outputs, timeout: float = TIMEOUT, listen_only: bool = False) -> None:
        self.guards = Guards(timeout, listen_only)
        self.machine = ModeMachine(self.guards, outputs.call)
        self.policy_heard_at = -math.inf
        self.finished = False
        self.worst_state_age = self.worst_command_gap = 0.0
        self._outputs = outputs
        self._lease, self._beat_at = 0.0, -math.inf

    @property
    def in_control(self) -> bool:
        return self.machine.mode is not Mode.PASSIVE and not self.guards.listen_only and not self.finished

    def request(self, name: str, now: float) -> tuple[bool, str]:
        """Success, and the mode's reason or the refusal. `name` is one of `REQUESTS`."""
        self._notice_stall(now)
        try:
            if name == "walk" and now - self.policy_heard_at > _POLICY_SILENCE:
                raise RlcoError(_NO_POLICY)
            getattr(self.machine, name)(now)
        except RlcoError as error:
            self.machine.refusal = f"{name} refused: {error}"
            return False, self.machine.refusal
        self.machine.refusal = ""
        self.step(now)
        return True, f"{self.machine.mode.value}: {self.machine.reason}"

    def shut_down(self, urgent: bool, now: float) -> None:
        """Ends in `finished`."""
        self.machine.shut_down(urgent, now)

    def warnings(self, now: float) -> list[str]:
        found = []
        if self.machine.mode in (Mode.PASSIVE, Mode.DAMP) and (obstacle := self.guards.obstacle_to_standing(now)):
            found.append(obstacle)
        if not self.guards.states.fault(now):
            found += [concern.text for concern in health.concerns(self.guards.state) if concern.text not in found]
        if _POLICY_SILENCE < now - self.policy_heard_at < math.inf:
            found.append(_NO_POLICY)
        return found

    def on_state(self, payload: bytes, now: float) -> None:
        self._measure_state_age(now)
        self.guards.states.update(wire.read_state(payload), now)

    def on_target(self, payload: bytes, now: float) -> None:
        """Answers at once. The guards on the robot's state have run within the last period."""
        self._notice_stall(now)
        if self.machine.on_target(messages.decode(messages.JOINT_TARGET, payload), now):
            self._send(now)

    def step(self, now: float) -> None:
        """Call every `link.PERIOD`."""
        self._notice_stall(now)
        self._measure_state_age(now)
        self.machine.step(now)
        self._beat(now)
        self._send(now)
        # Only after sending: a stall can use up the whole wait, and the last word must still be damping.
        self.finished |= self.machine.has_shut_down(now)
        self._beat(now)

    def _notice_stall(self, now: float) -> None:
        gap = self.guards.link.silence(now) if self._lease else 0.0
        self.worst_command_gap = max(self.worst_command_gap, gap)
        if gap > self.guards.timeout:
            self.machine.trip(f"the bridge stalled for {1000 * gap:.0f} ms", now)

    def _measure_state_age(self, now: float) -> None:
        if self._lease:
            self.worst_state_age = max(self.worst_state_age, now - self.guards.states.heard_at)

    def _beat(self, now: float) -> None:
        lease = _LEASE_IN_TIMEOUTS * self.guards.timeout if self.in_control else 0.0
        if lease != self._lease or now - self._beat_at > _HEARTBEAT_PERIOD:
            self._lease, self._beat_at = lease, now
            self._outputs.heartbeat(lease)

    def _send(self, now: float) -> None:
        if self.in_control and (command := self.machine.command(now)):
            self._outputs.command(self.guards.link.encode(command, now))
