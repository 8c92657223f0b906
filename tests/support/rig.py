"""The simulated Go2 and the robot-side objects in lockstep, on the simulation's clock and without ROS."""

import dataclasses
import functools

import numpy as np

from rlco_bringup.resources import DEFAULT_POLICY
from rlco_bringup.simulation.conditions import Conditions
from rlco_bringup.simulation.go2 import SimulatedGo2
from rlco_policy import unitree_api as api
from rlco_policy import wire
from rlco_policy.bridge import link
from rlco_policy.bridge.core import Bridge, Outputs
from rlco_policy.command import STILL, CommandShaper
from rlco_policy.controller import Controller
from rlco_policy.estimator import Estimator
from rlco_policy.policy import Policy

_COMMAND_LIMITS = np.array([[-1.0, 1.0]] * 3)


@functools.cache
def shipped_policy():
    return Policy.load(DEFAULT_POLICY)


class Wiring:
    """Carries messages between the simulated Go2 and whatever commands it, and keeps what was sent."""

    def __init__(self, **conditions):
        self.go2 = SimulatedGo2(Conditions(**conditions))
        self.sent, self.calls = [], []
        self._replies = []

    @property
    def now(self):
        return self.go2.now

    def inject(self, **conditions):
        self.go2.conditions = dataclasses.replace(self.go2.conditions, **conditions)

    def send(self, payload):
        self.sent.append((self.now, payload))
        self.go2.receive(payload)

    def call(self, call):
        self.calls.append(call)
        if call.service == api.SPORT:
            self.go2.sport(call.api_id, call.parameter)
        elif answer := self.go2.switch(call.api_id, call.parameter):
            self._replies.append(api.Reply(call.id + answer.id_error, call.api_id, answer.code, answer.data))

    def advance(self, guards, handover):
        """One 2 ms step. Returns the LowState, if there is one."""
        if self.sent and self.sent[-1][0] == self.now:
            guards.link.hear(self.sent[-1][1], self.now)
        state, foreign_command = self.go2.step()
        if foreign_command:
            guards.link.hear(foreign_command, self.now)
        while self._replies:
            handover.on_reply(self._replies.pop())
        return state


class Rig(Wiring):
    """`tamper` may change each joint target on its way to the bridge, or drop it by returning None."""

    def __init__(self, listen_only=False, policy=None, **conditions):
        super().__init__(**conditions)
        self.leases = []
        self.bridge = Bridge(Outputs(self.leases.append, self.send, self.call), listen_only=listen_only)
        self.machine = self.bridge.machine
        self.velocity, self.tamper = STILL, lambda target: target
        self._estimator, self._shaper = Estimator(), CommandShaper()
        self._controller = Controller(policy or shipped_policy())
        self._step_due = 0.0
        self.run(0.05)

    @property
    def mode(self):
        return self.machine.mode.value

    def request(self, name):
        return self.bridge.request(name, self.now)

    def stand_up(self):
        assert self.request("stand")[0], self.machine.refusal
        self.run_until(lambda: self.mode == "stand")
        return self

    def start_walking(self, vx=0.5, seconds=0.6):
        self.stand_up()
        assert self.request("walk")[0], self.machine.refusal
        self.velocity = (vx, 0.0, 0.0)
        self.run(seconds)
        return self

    def run(self, seconds):
        for _ in range(round(500 * seconds)):
            self._step()

    def run_until(self, condition, limit=15.0):
        """Returns the seconds that it took."""
        began = self.now
        while not condition():
            assert self.now - began < limit, f"{self.mode}: {self.machine.reason}; {self.machine.refusal}"
            self._step()
        return self.now - began

    def _step(self):
        self.bridge.policy_heard_at = self.now
        if payload := self.advance(self.bridge.guards, self.machine.handover):
            self.bridge.on_state(payload, self.now)
            if (readings := self._estimator.update(wire.read_state(payload))) is not None and self.mode == "walk":
                self._act(readings)
        if self.now >= self._step_due:
            self._step_due += link.PERIOD
            self.bridge.step(self.now)

    def _act(self, readings):
        if self._controller.walk_id != self.machine.walk_id:
            self._controller.start(self.machine.walk_id)
            self._shaper.restart()
        self._shaper.ask(self.velocity, self.now)
        self.machine.on_velocity_command(moving=any(self.velocity))
        command = self._shaper.step(self.now, _COMMAND_LIMITS, self.machine.stopping)
        if (target := self.tamper(self._controller.step(readings, command))) is not None:
            self.bridge.on_target(target.tobytes(), self.now)
