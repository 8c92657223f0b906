"""The whole stack in one thread, without ROS: the simulated Go2 and the robot-side objects, on one clock."""

from collections.abc import Callable
from typing import Any

import numpy as np

from rlco_bringup.simulation.conditions import Conditions
from rlco_bringup.simulation.go2 import STEP_MS, SimulatedGo2
from rlco_policy import messages, unitree_api, wire
from rlco_policy.bridge import link
from rlco_policy.bridge.core import Bridge, Outputs
from rlco_policy.bridge.guards import Guards
from rlco_policy.bridge.handover import Handover
from rlco_policy.command import STILL, CommandShaper, Twist
from rlco_policy.controller import Controller
from rlco_policy.errors import RlcoError
from rlco_policy.estimator import Estimator
from rlco_policy.modes import Mode
from rlco_policy.policy import Policy

_LONGEST_WAIT = 20.0


class Cable:
    """Carries messages between a simulated Go2 and whatever commands it."""

    def __init__(self, conditions: Conditions) -> None:
        self.go2 = SimulatedGo2(conditions)
        self._replies: list[unitree_api.Reply] = []

    def send(self, payload: bytes) -> None:
        self.go2.receive(payload)

    def call(self, call: unitree_api.Call) -> None:
        if call.service == unitree_api.SPORT:
            self.go2.sport(call.api_id, call.parameter)
        elif answer := self.go2.switch(call.api_id, call.parameter):
            self._replies.append(unitree_api.Reply(call.id + answer.id_error, call.api_id, answer.code, answer.data))

    def advance(self, guards: Guards, handover: Handover) -> bytes | None:
        """One step of the robot. Returns its LowState, if it sent one."""
        state, built_in_command = self.go2.step()
        if built_in_command:
            guards.link.hear(built_in_command, self.go2.now)
        while self._replies:
            handover.on_reply(self._replies.pop())
        return state


class Lockstep(Cable):
    """Set `velocity` to drive. It is limited only by what the policy was trained on."""

    def __init__(self, policy: Policy, world: str, listen_only: bool = False, **conditions: Any) -> None:
        super().__init__(Conditions(world=world, **conditions))
        self.bridge = Bridge(Outputs(self.heartbeat, self.send, self.call), listen_only=listen_only)
        self.machine, self.controller = self.bridge.machine, Controller(policy)
        self.velocity: Twist = STILL
        self.target = messages.blank(messages.JOINT_TARGET)
        """The latest."""
        self._estimator, self._shaper = Estimator(), CommandShaper(max_speed=1e3)
        self._bridge_due = 0.0
        self.run(0.05)

    def request(self, name: str) -> tuple[bool, str]:
        return self.bridge.request(name, self.go2.now)

    def start_walking(self) -> None:
        self.request("stand")
        self.run(_LONGEST_WAIT, until=lambda: self.machine.mode is Mode.STAND)
        if not self.request("walk")[0]:
            raise RlcoError(f"the simulated Go2 did not stand up: {self.machine.reason}")

    def run(self, seconds: float, until: Callable[[], bool] = lambda: False) -> None:
        for _ in range(round(1000 * seconds / STEP_MS)):
            self._step()
            if until():
                return

    def heartbeat(self, lease: float) -> None:
        """One thread needs no watchdog."""

    def deliver(self, target: np.void) -> None:
        self.bridge.on_target(target.tobytes(), self.go2.now)

    def _step(self) -> None:
        state = self.advance(self.bridge.guards, self.machine.handover)
        self.bridge.policy_heard_at = now = self.go2.now
        if state:
            self.bridge.on_state(state, now)
            readings = self._estimator.update(wire.read_state(state))
            if readings is not None and self.machine.mode is Mode.WALK:
                self._act(readings, now)
        if now >= self._bridge_due:
            self._bridge_due += link.PERIOD
            self.bridge.step(now)

    def _act(self, readings: np.void, now: float) -> None:
        if self.controller.walk_id != self.machine.walk_id:
            self.controller.start(self.machine.walk_id)
            self._shaper.restart()
        self._shaper.ask(self.velocity, now)
        self.machine.on_velocity_command(moving=any(self.velocity))
        command = self._shaper.step(now, self.controller.swapper.command_limits, self.machine.stopping)
        self.target = self.controller.step(readings, command)
        self.deliver(self.target)
